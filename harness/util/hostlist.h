#ifndef UTIL_HOSTLIST_H
#define UTIL_HOSTLIST_H

#include "util/error.h"
#include "util/text.h"

enum { HOSTLIST_LIMIT = 20000 };

/* Adds the names in a SLURM host list, such as "gpu[01-04,7],login", each once. */
int hostlist_expand(const char *list, struct words *names, struct error *error);
/* The reverse, in natural order, as a new string. */
char *hostlist_fold(const struct words *names);

#endif
