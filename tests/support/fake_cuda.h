/* A double of the CUDA runtime. Memory is the host's, work happens as it is queued, and calls are logged. */
#ifndef TESTS_RUNNER_FAKE_CUDA_H
#define TESTS_RUNNER_FAKE_CUDA_H

#include <cuda_runtime_api.h>

#include "experiment.h"
#include "instruments.h"
#include "util/text.h"

struct fake_cuda {
    /* The card, and how it misbehaves. */
    size_t memory, taken_by_others;
    bool pages_on_demand, fills_nothing;
    bool hides_paging; /* from CUPTI, for a test that makes its own records */
    bool recycles;     /* new managed memory starts with the first 4 KiB of what was freed before */
    int driver;
    int wiping; /* this many trial uploads are still to be slow */
    float tick; /* milliseconds from one event to the next */
    cudaError_t opening;
    const char *failing_call; /* the first word of its line in the log */
    cudaError_t failure;

    /* A line a call. Blocks are named by kind and by place among the live ones of that kind (device0,
     * pinned1, managed2), with "+OFFSET" inside one; streams are s0, s1, ... */
    struct words log;
    size_t most_device_bytes, free_at_managed_allocation;
    int live_objects;       /* blocks, streams and events */
    struct paging profiled; /* faults, and bytes copied or migrated, while the profiler was last on */
};

extern struct fake_cuda fake;

void fake_reset(void);
/* The card's memory that is left for managed pages. */
size_t fake_unallocated(void);
/* Logs a launch, with the first array that it was given. */
cudaError_t fake_kernel(const struct chunk *chunk);
/* The logged calls whose first word is among `words`, joined by "; ". Valid until the next call. */
const char *fake_calls(const char *words);

#endif
