#ifndef UTIL_SUGGEST_H
#define UTIL_SUGGEST_H

#include "util/error.h"
#include "util/text.h"

/* Ends the message with "; did you mean ...?", or with the whole list when nothing is close. Gives -1. */
int suggest(struct error *error, const char *typed, const struct words *known);

#endif
