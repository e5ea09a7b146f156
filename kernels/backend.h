/* What the runner needs of a device. A runner links exactly one back end. */
#ifndef GPUSWEEP_BACKEND_H
#define GPUSWEEP_BACKEND_H

#include "experiment.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Kernels can address all but pageable memory; the host, all but device memory. */
enum space { SPACE_DEVICE, SPACE_PAGEABLE, SPACE_PINNED, SPACE_MANAGED, SPACE_COUNT };
enum direction { TO_DEVICE, TO_HOST };
enum advice { ADVICE_PREFERRED_DEVICE, ADVICE_PREFERRED_HOST, ADVICE_ACCESSED_BY, ADVICE_READ_MOSTLY };

/* What to expect of a typical device, for estimates made without one. Rates are per second. */
struct pace {
    double memory, flops, link;
    double allocation[SPACE_COUNT]; /* bytes allocated, touched and freed */
    double launch;                  /* seconds */
    int64_t own_memory;             /* the host memory that a runner needs with no buffers */
};

/* A function without an error argument keeps its failure for the next `check` or `finish` to report. */
struct backend {
    const char *name, *build;
    bool is_host; /* "device" memory is host memory, and launch shapes mean nothing */
    struct pace pace;

    int (*open)(struct device *device, struct error *error);
    void (*close)(void);
    /* Fails if anything so far has, launches included. Does not wait. */
    int (*check)(struct error *error);
    /* Waits for every stream, then checks. */
    int (*finish)(struct error *error);

    int64_t (*free_memory)(void);
    /* NULL on failure; it was for want of memory if `check` then passes. Not for managed memory. */
    void *(*allocate)(enum space space, size_t bytes);
    void (*release)(enum space space, void *data);
    /* Waits for what the driver does with freed memory in the background, which `finish` does not. */
    void (*settle)(void);

    void *(*stream_create)(void);
    void (*stream_destroy)(void *stream);
    void *(*event_create)(void);
    void (*event_destroy)(void *event);
    /* Both events must have happened. */
    double (*seconds_between)(void *earlier, void *later);

    /* These queue work on a stream. */
    void (*record)(void *event, void *stream);
    void (*await)(void *event, void *stream);
    void (*copy)(void *to, const void *from, size_t bytes, enum direction direction, void *stream);
    void (*fill)(void *data, enum type type, int64_t count, const struct pattern *pattern, void *stream);
    /* Repeats a 32-bit word over `bytes`. */
    void (*stamp)(void *data, size_t bytes, uint32_t word, void *stream);
    /* Stalls the stream until `let_go`, or a short timeout, so that what follows runs without a pause. */
    void (*hold)(void *stream);
    void (*let_go)(void);

    bool simulated; /* a test's, whose figures are made up */
};

/* Apart from the rest, so that a build can leave it out. Only runner/managed.c may call `allocate`. */
struct managed_backend {
    const char *absence; /* if set, why there is none; the functions are then NULL */
    void *(*allocate)(size_t bytes);
    void (*release)(void *data);
    void (*prefetch)(void *data, size_t bytes, enum direction direction, void *stream);
    void (*advise)(void *data, size_t bytes, enum advice advice);
    /* Promises that only this stream's kernels use the allocation. */
    void (*attach)(void *data, void *stream);
};

extern const struct backend backend;
extern const struct managed_backend managed_backend;

/* Has `run` queue a launch, and fails if either it or the launch did. */
int backend_launch(int (*run)(const struct chunk *, struct error *), const struct chunk *chunk,
                   struct error *error);

/* `fill` and `stamp` for memory that the host can write, on all its threads. */
void host_fill(void *data, enum type type, int64_t count, const struct pattern *pattern);
void host_stamp(void *data, size_t bytes, uint32_t word);
/* Ordinary memory, aligned to a page; free() takes it. NULL if there is none. */
void *host_allocate(size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
