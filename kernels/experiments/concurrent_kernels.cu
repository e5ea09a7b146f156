/* Kernels too small to fill the GPU, dealt to several streams. They run side by side, unless something is
 * launched between them on the legacy default stream, which waits for all the others and holds them up. */
#include <vector>

#include "backend.h"
#include "experiments/churn.h"
#include "experiments/support.h"

namespace
{

enum { RECORDS };
enum { STREAMS, STEPS, PRIORITY, DEFAULT_STREAM };
enum { EQUAL, LAST_HIGH };
enum { UNUSED, LEGACY, PER_THREAD };
enum { CONCURRENCY, LAST_DONE };

/* What a kernel leaves. All start at 0, so the earliest time is kept as the greatest complement. */
struct record {
    unsigned long long not_start, end;
    uint32_t sum, interruptions;
};

int64_t blocks_of(const problem *p)
{
    return p->grid == UNSET ? 1 : p->grid;
}

uint32_t start_of(const problem *p, int64_t kernel)
{
    return scramble(p->buffers[RECORDS].pattern.seed, kernel);
}

void lay_out(problem *p)
{
    p->items = p->n;
    p->buffers[RECORDS] = {SLICED, OUTPUT, sizeof(record)};
    p->flops = 2.0 * p->n * blocks_of(p) * p->block * p->own[STEPS];
    p->seconds = p->n * (p->own[STEPS] * 3e-9 + 1e-5);
}

int check(answer *got, error *why)
{
    const problem *p = got->problem;
    for (int64_t i = 0; i < got->count; i++) {
        const record &left = ((const record *)got->data[RECORDS])[i];
        uint32_t sum = 0, interruptions = p->own[DEFAULT_STREAM] != UNUSED;
        for (int64_t thread = 0; thread < blocks_of(p) * p->block; thread++)
            sum += churn_expected(start_of(p, got->first + i) + thread, p->own[STEPS]) >> 1;
        if (left.sum != sum || left.interruptions != interruptions)
            return experiment_fail(why, "kernel %" PRId64 " left %u and %u, not %u and %u", got->first + i,
                                   left.sum, left.interruptions, sum, interruptions);
    }
    return 0;
}

#ifdef __CUDACC__

std::vector<cudaStream_t> streams;

__global__ void keep_busy(record *left, uint32_t start, uint32_t factor, int64_t steps)
{
    if (threadIdx.x == 0)
        atomicMax(&left->not_start, ~(unsigned long long)device_nanoseconds());
    /* Halved, since a plain sum of consecutive starts loses its low bits' dependence on the steps. */
    atomicAdd(&left->sum, churn(start + thread_index(), factor, steps) >> 1);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicMax(&left->end, (unsigned long long)device_nanoseconds());
}

__global__ void interrupt(record *left)
{
    left->interruptions++;
}

void release()
{
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    streams.clear();
}

/* Unlike the runner's streams, these are of the ordinary kind, which the legacy default stream blocks. */
int prepare(const chunk *all, error *why)
{
    const problem *p = all->problem;
    int lowest, highest;
    release();
    if (!succeeded(cudaDeviceGetStreamPriorityRange(&lowest, &highest), why))
        return -1;
    for (int64_t s = 0; s < p->own[STREAMS]; s++) {
        bool favoured = p->own[PRIORITY] == LAST_HIGH && s == (p->n - 1) % p->own[STREAMS];
        cudaStream_t stream;
        if (!succeeded(cudaStreamCreateWithPriority(&stream, cudaStreamDefault, favoured ? highest : lowest),
                       why))
            return -1;
        streams.push_back(stream);
    }
    return 0;
}

void read_clocks(const std::vector<record> &records, reading *result)
{
    unsigned long long first = ~0ULL, last = 0, busy = 0;
    for (const record &one : records) {
        first = std::min(first, ~one.not_start), last = std::max(last, one.end);
        busy += one.end - ~one.not_start;
    }
    if (last > first)
        result->metrics[CONCURRENCY] = (double)busy / (last - first);
    result->metrics[LAST_DONE] = (records.back().end - first) * 1e-9;
}

int sample(const chunk *all, reading *result, error *why)
{
    const problem *p = all->problem;
    auto left = (record *)all->data[RECORDS];
    cudaStream_t default_stream = p->own[DEFAULT_STREAM] == LEGACY ? cudaStreamLegacy : cudaStreamPerThread;
    backend.stamp(left, p->n * sizeof *left, 0, all->stream);
    if (backend.finish(why) < 0)
        return -1;
    stopwatch watch;
    for (int64_t k = 0; k < p->n; k++) {
        keep_busy<<<blocks_of(p), p->block, 0, streams[k % streams.size()]>>>(left + k, start_of(p, k),
                                                                              churn_factor, p->own[STEPS]);
        if (p->own[DEFAULT_STREAM] != UNUSED)
            interrupt<<<1, 1, 0, default_stream>>>(left + k);
    }
    if (backend.finish(why) < 0)
        return -1;
    result->time = watch.seconds();
    std::vector<record> records(p->n);
    backend.copy(records.data(), left, p->n * sizeof *left, TO_HOST, all->stream);
    if (backend.finish(why) < 0)
        return -1;
    read_clocks(records, result);
    return 0;
}

#endif

const experiment concurrent_kernels = {
    .name = "concurrent_kernels",
    .summary = "small kernels on several streams",
    .common_axes = HAS_BLOCK | HAS_GRID,
    .n = {.help = "kernels", .min = 1, .max = 4096, .preset = 8},
    .own_axes = {{.name = "streams",
                  .help = "streams that the kernels are dealt to",
                  .min = 1,
                  .max = 128,
                  .preset = 8},
                 {.name = "steps",
                  .help = "dependent multiply-adds in each thread",
                  .min = 1,
                  .max = 1 << 30,
                  .preset = 200000},
                 {.name = "priority",
                  .help = "whether the last kernel's stream has the highest priority",
                  .choices = "equal last_high"},
                 {.name = "default_stream",
                  .help = "which default stream gets a tiny kernel after each of the others",
                  .choices = "unused legacy per_thread"}},
    .metrics = {{"concurrency", "", "kernels running at once, on average"},
                {"last_done", "s", "from the first kernel's start to the end of the one launched last"}},
    .variants = {{"busy", nullptr, ANY_GRID, 128}},
    .lay_out = lay_out,
    .prepare = DEVICE_ONLY(prepare),
    .sample = DEVICE_ONLY(sample),
    .check = check,
    .release = DEVICE_ONLY(release),
};

} // namespace

REGISTER_EXPERIMENT(concurrent_kernels)
