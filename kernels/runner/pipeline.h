/* One sample: every chunk sent, worked on and fetched, over the streams. */
#ifndef RUNNER_PIPELINE_H
#define RUNNER_PIPELINE_H

#include "runner/arrays.h"
#include "runner/timeline.h"

struct sample {
    double series[SERIES_COUNT];
    double metrics[MOST_METRICS];
};

/* `warm` says that the kernels have run before: loading one behind a held stream would wait for the hold. */
int pipeline_sample(struct arrays *arrays, struct timeline *timeline, bool warm, struct sample *sample,
                    struct error *error);

#endif
