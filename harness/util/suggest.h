#ifndef UTIL_SUGGEST_H
#define UTIL_SUGGEST_H

#include "util/error.h"
#include "util/text.h"

/* The word that `typed` is most likely a slip for, or NULL if none is close. */
const char *suggest_nearest(const char *typed, const struct words *known);
/* Ends the message with "; did you mean ...?", or with the whole list when nothing is close. Gives -1. */
int suggest(struct error *error, const char *typed, const struct words *known);

#endif
