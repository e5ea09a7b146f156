/* How much host memory this process may fill with buffers. */
#ifndef RUNNER_HOST_LIMIT_H
#define RUNNER_HOST_LIMIT_H

#include <stdint.h>

struct host_limit {
    int64_t bytes;
    const char *source; /* completes "... only 2 GiB: " */
};

struct host_use {
    int64_t ceiling; /* GPUSWEEP_HOST_MEMORY; 0 for none */
    int64_t held;    /* buffers that we have, and can free */
    int64_t own;     /* what the process needs besides buffers */
};

/* The tightest of the ceiling, the job's request, the control groups and what is available.
 * `root` is put before /proc and /sys: "" but in tests. */
struct host_limit host_limit_find(const char *root, struct host_use use);

#endif
