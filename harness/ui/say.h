#ifndef UI_SAY_H
#define UI_SAY_H

#include "util/error.h"

/* A message and a newline on stderr, with control characters made harmless. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same on stdout, for what a command was asked for. */
void print_line(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
