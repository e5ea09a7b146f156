/* Bare CUDA copies as experiments, so that a yardstick is timed and checked as the kernels are. */
#include <chrono>

#include "backend.h"

namespace
{

enum { FROM, TO, LANDING, SOURCE };

int copied(const answer *got, const pattern *values, error *why)
{
    auto to = (const int32_t *)got->data[TO];
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t i = 0; i < got->count; i++)
        wrong += to[i] != pattern_value(values, got->first + i);
    return wrong ? experiment_fail(why, "%lld elements were not copied", (long long)wrong) : 0;
}

void lay_out_copy(problem *p)
{
    p->items = p->n;
    p->buffers[FROM] = {SLICED, INPUT, 4, {1, 1, 1 << 30}};
    p->buffers[TO] = {SLICED, OUTPUT, 4};
    p->bytes = 8.0 * p->n;
}

int run_copy(const chunk *work, error *)
{
    cudaMemcpyAsync(work->data[TO], work->data[FROM], 4 * work->count, cudaMemcpyDeviceToDevice,
                    stream_of(work));
    return 0;
}

int check_copy(answer *got, error *why)
{
    return copied(got, &got->problem->buffers[FROM].pattern, why);
}

const experiment device_copy = {
    .name = "device_copy",
    .summary = "cudaMemcpy on the device",
    .n = {.help = "4-byte elements", .min = 1, .max = INT64_C(1) << 40, .preset = 1 << 28},
    .variants = {{"memcpy", run_copy}},
    .lay_out = lay_out_copy,
    .check = check_copy,
};

/* The traffic of vector_add, two arrays up and one down, at once and with no kernel. */
void lay_out_duplex(problem *p)
{
    lay_out_copy(p);
    p->buffers[FROM].bytes = 8;
    p->buffers[LANDING] = {SLICED, WORKSPACE, 8};
    p->buffers[SOURCE] = {SLICED, WORKSPACE, 4, p->buffers[FROM].pattern};
    p->bytes = 12.0 * p->n;
}

int prepare_duplex(const chunk *all, error *)
{
    backend.fill(all->data[SOURCE], TYPE_I32, all->count, &all->problem->buffers[SOURCE].pattern,
                 all->stream);
    return 0;
}

int sample_duplex(const chunk *all, reading *result, error *why)
{
    static void *other = backend.stream_create();
    auto start = std::chrono::steady_clock::now();
    backend.copy(all->data[LANDING], all->data[FROM], 8 * all->count, TO_DEVICE, all->stream);
    backend.copy(all->data[TO], all->data[SOURCE], 4 * all->count, TO_HOST, other);
    int status = backend.finish(why);
    result->time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return status;
}

int check_duplex(answer *got, error *why)
{
    return copied(got, &got->problem->buffers[SOURCE].pattern, why);
}

const experiment duplex_copy = {
    .name = "duplex_copy",
    .summary = "pinned copies both ways at once",
    .memories = 1 << MEMORY_MAPPED,
    .n = {.help = "4-byte elements down; twice as many go up",
          .min = 1,
          .max = INT64_C(1) << 40,
          .preset = 1 << 28},
    .lay_out = lay_out_duplex,
    .prepare = prepare_duplex,
    .sample = sample_duplex,
    .check = check_duplex,
};

/* One cudaMemcpyAsync between two events, as bandwidth testers do it. The other direction, untimed, closes
 * the loop so that the words can be checked. */
void lay_out_link(problem *p)
{
    lay_out_copy(p);
    p->buffers[LANDING] = {SLICED, WORKSPACE, 4};
    p->bytes = 4.0 * p->n;
}

int sample_link(const chunk *all, reading *result, error *why)
{
    static void *marks[] = {backend.event_create(), backend.event_create(), backend.event_create()};
    backend.record(marks[0], all->stream);
    cudaMemcpyAsync(all->data[LANDING], all->data[FROM], 4 * all->count, cudaMemcpyHostToDevice,
                    stream_of(all));
    backend.record(marks[1], all->stream);
    cudaMemcpyAsync(all->data[TO], all->data[LANDING], 4 * all->count, cudaMemcpyDeviceToHost,
                    stream_of(all));
    backend.record(marks[2], all->stream);
    if (backend.finish(why) < 0)
        return -1;
    int64_t direction = all->problem->own[0];
    result->time = backend.seconds_between(marks[direction], marks[direction + 1]);
    return 0;
}

const experiment link_copy = {
    .name = "link_copy",
    .summary = "a bare cudaMemcpyAsync of pinned memory",
    .memories = 1 << MEMORY_MAPPED,
    .n = {.help = "4-byte elements", .min = 1, .max = INT64_C(1) << 40, .preset = 1 << 28},
    .own_axes = {{.name = "direction", .help = "which copy is timed", .choices = "to_device to_host"}},
    .lay_out = lay_out_link,
    .sample = sample_link,
    .check = check_copy,
};

} // namespace

REGISTER_EXPERIMENT(device_copy)
REGISTER_EXPERIMENT(duplex_copy)
REGISTER_EXPERIMENT(link_copy)
