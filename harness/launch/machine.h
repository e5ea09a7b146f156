/* What this machine has: a GPU, and modules. */
#ifndef LAUNCH_MACHINE_H
#define LAUNCH_MACHINE_H

#include "util/json.h"
#include "util/process.h"

/* Has the installed runner prove the GPU. Gives a device line's members, or NULL with the cause. */
json_t *machine_probe_gpu(struct error *error);
/* Runs slurm.setup and then `lines` in a shell that has `module`, as a job would. */
int machine_module_shell(const json_t *settings, const char *lines, struct captured *answer,
                         struct error *error);
/* The module that provides CUDA, as a new string; NULL if there is none. */
char *machine_cuda_module(const json_t *settings);

#endif
