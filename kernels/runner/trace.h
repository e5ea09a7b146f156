/* What one would read from a profiler: each launch's time, the streams' timeline, and paging. They come from
 * one more sample, after the timed ones, whose own time is thrown away. */
#ifndef RUNNER_TRACE_H
#define RUNNER_TRACE_H

#include "runner/pipeline.h"
#include "util/json.h"

/* These bound an end line, and the events that the sample takes. */
enum { MOST_TRACED_SPANS = 512, MOST_TRACED_LAUNCHES = 256, MOST_TRACED_MARKS = 4096 };

/* Adds the members of an end line. Fails only if the sample does. */
int trace_run(struct arrays *arrays, struct timeline *timeline, json_t *facts, struct error *error);

#endif
