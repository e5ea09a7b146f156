#ifndef UTIL_CLOCK_H
#define UTIL_CLOCK_H

#include "util/units.h"

/* Seconds on a clock that never jumps; only differences mean anything. */
double clock_now(void);
/* Seconds since 1970. */
double clock_wall(void);
/* Returns early on a signal. */
void clock_sleep(double seconds);
/* ISO 8601, in UTC. */
struct label label_date(double wall);

#endif
