/* From what a user names as RESULTS, a run folder or a results file, to tables in memory. */
#ifndef RESULTS_LOAD_H
#define RESULTS_LOAD_H

#include "results/reader.h"

/* A run folder is collected first if its file is stale; into a temporary file, if it cannot be written. */
struct results *results_load(const char *path, struct error *error);
/* Fills an empty frame with the points of each in turn. With several, a `run` column comes first. */
int results_load_points(const struct words *paths, struct frame *points, struct error *error);
/* The same for results that are loaded already, one for each path. It always adds the `run` column. */
void results_join(struct results *const *runs, const struct words *paths, struct frame *points);

#endif
