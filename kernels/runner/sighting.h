/* What `runner gpus` answers: this machine's GPUs and who uses them, without disturbing any. */
#ifndef RUNNER_SIGHTING_H
#define RUNNER_SIGHTING_H

#include "util/json.h"

/* A new reference. docs/formats.md has the members. */
json_t *sighting_report(void);

#endif
