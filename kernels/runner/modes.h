/* The memory modes: where each keeps the arrays, and how it brings them to the device and back. */
#ifndef RUNNER_MODES_H
#define RUNNER_MODES_H

#include "backend.h"

/* One buffer's part of one chunk. */
struct transfer {
    void *home, *device; /* the same address, unless the mode is staged */
    size_t bytes;
    enum direction direction;
    void *stream;
};

struct mode {
    const char *name;
    enum space home;
    bool staged;       /* kernels work on copies in device memory */
    bool advised;      /* the `advice` axis applies */
    enum access sends; /* the buffers that `move` takes to the device; outputs come back */
    void (*move)(const struct transfer *transfer);
};

extern const struct mode modes[MEMORY_COUNT];

#endif
