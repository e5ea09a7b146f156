/* From the trace in a point's end line to /launches and /timeline. */
#ifndef RESULTS_TRACE_H
#define RESULTS_TRACE_H

#include "results/writer.h"

/* `row` is the point's in /points. */
int trace_write(struct writer *writer, size_t row, const json_t *end, struct error *error);
/* The median time of the launches after the first; NaN if there are none. `end` may be NULL. */
double trace_later_launches(const json_t *end);

#endif
