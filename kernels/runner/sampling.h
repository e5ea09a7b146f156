/* A point from start to end: place, warm up, poison, sample until the rule says stop, check. */
#ifndef RUNNER_SAMPLING_H
#define RUNNER_SAMPLING_H

#include "record/measure.h"
#include "runner/pipeline.h"

struct findings {
    double metrics[MOST_METRICS];
    double setup, sampling, check; /* seconds spent */
};

/* Succeeds only if the answer was right. Leaves the samples taken so far in either case. */
int sampling_run(struct arrays *arrays, struct timeline *timeline, const struct measure *measure,
                 struct samples *samples, struct findings *findings, struct error *error);

#endif
