/* The host as a device. Everything runs at once, in the order it is queued; every space is plain memory. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend.h"
#include "util/clock.h"
#include "util/fs.h"
#include "util/mem.h"

static void read_model(struct device *device)
{
    char line[512], model[200] = "unknown model";
    AUTO_CLOSE FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %199[^\n]", model) == 1)
            break;
    snprintf(device->name, sizeof device->name, "CPU (%s)", model);
}

static int cpu_open(struct device *device, struct error *error)
{
    (void)error;
    *device = (struct device){.processors = omp_get_max_threads(),
                              .threads_per_processor = 1,
                              .cache = 32 * MIB,
                              .pages_on_demand = true};
#ifdef _SC_LEVEL3_CACHE_SIZE
    long cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (cache > 0)
        device->cache = cache;
#endif
    read_model(device);
    return 0;
}

static void nothing(void)
{
}

static int no_failure(struct error *error)
{
    (void)error;
    return 0;
}

/* The limits on host memory apply instead. */
static int64_t cpu_free_memory(void)
{
    return INT64_MAX / 2;
}

static void *cpu_allocate(enum space space, size_t bytes)
{
    (void)space;
    return host_allocate(bytes);
}

static void cpu_release(enum space space, void *data)
{
    (void)space;
    free(data);
}

static void *cpu_stream_create(void)
{
    return NULL;
}

static void ignore_stream(void *stream)
{
    (void)stream;
}

static void *cpu_event_create(void)
{
    return xcalloc(1, sizeof(double));
}

static double cpu_seconds_between(void *earlier, void *later)
{
    return *(double *)later - *(double *)earlier;
}

static void cpu_record(void *event, void *stream)
{
    (void)stream;
    *(double *)event = clock_now();
}

static void cpu_await(void *event, void *stream)
{
    (void)event, (void)stream;
}

static void cpu_copy(void *to, const void *from, size_t bytes, enum direction direction, void *stream)
{
    (void)direction, (void)stream;
#pragma omp parallel for if (bytes > MIB)
    for (size_t at = 0; at < bytes; at += MIB)
        memcpy((char *)to + at, (const char *)from + at, MIN(MIB, bytes - at));
}

static void cpu_fill(void *data, enum type type, int64_t count, const struct pattern *pattern, void *stream)
{
    (void)stream;
    host_fill(data, type, count, pattern);
}

static void cpu_stamp(void *data, size_t bytes, uint32_t word, void *stream)
{
    (void)stream;
    host_stamp(data, bytes, word);
}

const struct backend backend = {
    .name = "cpu",
    .build = "cpu",
    .is_host = true,
    .pace = {.memory = 15e9,
             .flops = 40e9,
             .link = 8e9,
             .allocation = {2e9, 2e9, 2e9, 2e9},
             .launch = 2e-6,
             .own_memory = 32 * MIB},
    .open = cpu_open,
    .close = nothing,
    .check = no_failure,
    .finish = no_failure,
    .free_memory = cpu_free_memory,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .settle = nothing,
    .stream_create = cpu_stream_create,
    .stream_destroy = ignore_stream,
    .event_create = cpu_event_create,
    .event_destroy = free,
    .seconds_between = cpu_seconds_between,
    .record = cpu_record,
    .await = cpu_await,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .stamp = cpu_stamp,
    .hold = ignore_stream,
    .let_go = nothing,
};

static void cpu_prefetch(void *data, size_t bytes, enum direction direction, void *stream)
{
    (void)data, (void)bytes, (void)direction, (void)stream;
}

static void cpu_advise(void *data, size_t bytes, enum advice advice)
{
    (void)data, (void)bytes, (void)advice;
}

static void cpu_attach(void *data, void *stream)
{
    (void)data, (void)stream;
}

/* With one memory, pages have nowhere to move. */
const struct managed_backend managed_backend = {.allocate = host_allocate,
                                                .release = free,
                                                .prefetch = cpu_prefetch,
                                                .advise = cpu_advise,
                                                .attach = cpu_attach};
