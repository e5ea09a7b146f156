/* A sweep of one of the runner's experiments. */
#ifndef SWEEP_EXPERIMENT_H
#define SWEEP_EXPERIMENT_H

#include "sweep/sweep.h"

/* Gives the sweep its axes, its identity and its members of the header. */
int experiment_read(struct sweep *sweep, struct sweep_context *context, struct error *error);
/* `size` and `n` say the same thing in two ways, so a point has one of them. */
bool experiment_is_extent(const char *axis);

#endif
