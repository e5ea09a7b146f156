/* The experiments linked into this runner, and their axes. */
#ifndef RUNNER_CATALOG_H
#define RUNNER_CATALOG_H

#include "runner/trial.h"
#include "util/json.h"

/* Fails if an experiment was built against another experiment.h, or two share a name. */
int catalog_check(struct error *error);
const struct experiment *catalog_find(const char *name, struct error *error);
/* What `describe` prints. A new reference. */
json_t *catalog_describe(void);
/* Sets the trial's experiment, variant, mode and every axis, from what was asked or by default. */
int catalog_read_axes(const char *experiment, const json_t *axes, struct trial *trial, struct error *error);

#endif
