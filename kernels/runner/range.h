/* Named ranges, which a profiler shows above its timeline. */
#ifndef RUNNER_RANGE_H
#define RUNNER_RANGE_H

#include "instruments.h"

static inline bool range_open(const char *name)
{
    if (!instruments.absence)
        instruments.push_range(name);
    return !instruments.absence;
}

static inline void range_close(const bool *opened)
{
    if (*opened)
        instruments.pop_range();
}

/* Lasts to the end of the block. */
#define RANGE(name) __attribute__((cleanup(range_close), unused)) const bool range = range_open(name)

#endif
