/* A point from start to end: place, warm up, poison, sample until the rule says stop, check, trace. */
#ifndef RUNNER_SAMPLING_H
#define RUNNER_SAMPLING_H

#include "record/measure.h"
#include "runner/conditions.h"
#include "runner/pipeline.h"

struct sampling {
    struct arrays *arrays;
    struct timeline *timeline;
    struct conditions *conditions;
    const struct measure *measure;
    bool profiled; /* a profiler is watching: launches are neither held nor batched */
};

struct findings {
    double metrics[MOST_METRICS];
    double setup, sampling, check, trace; /* seconds spent */
    json_t *facts;                        /* set by the caller; gets further members of the end line */
};

/* Succeeds only if the answer was right. Leaves the samples taken so far in either case. */
int sampling_run(const struct sampling *sampling, struct samples *samples, struct findings *findings,
                 struct error *error);

#endif
