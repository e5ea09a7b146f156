/* cmocka, and an empty run folder for the length of one test. */
#ifndef UNIT_SCRATCH_RUN_H
#define UNIT_SCRATCH_RUN_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* util/error.h has its own */

#include "util/error.h"

/* The test's state is the folder's path. It has a journal/ and nothing else. */
#define scratch_run_test(test) cmocka_unit_test_setup_teardown(test, scratch_run_create, scratch_run_remove)

int scratch_run_create(void **state);
int scratch_run_remove(void **state);
void scratch_run_append(const char *dir, const char *name, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
