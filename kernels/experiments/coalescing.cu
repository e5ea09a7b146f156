/* Reads of global memory, `stride` words apart from thread to thread and `offset` words off a boundary.
 * `bytes` counts the words asked for, so bandwidth falls as more of each transaction is wasted. */
#include "experiments/support.h"

namespace
{

enum { WORDS, SUMS };
enum { STRIDE, OFFSET };

/* Enough that the one write of a thread hardly counts. */
constexpr int reads_a_thread = 16;

void lay_out(problem *p)
{
    /* Whole warps, so that every round of reads has the alignment of the first. */
    p->items = divide_up(p->n, 32 * reads_a_thread) * 32;
    int64_t words = p->own[OFFSET] + (p->n - 1) * p->own[STRIDE] + 1;
    p->buffers[WORDS] = {WHOLE, INPUT, words * 4, {1, 1, 1 << 26}};
    p->buffers[SUMS] = {SLICED, OUTPUT, 4};
    p->bytes = 4.0 * p->n;
}

int check(answer *got, error *why)
{
    const problem *p = got->problem;
    return expect_output(got, SUMS, "sums", why, [=](int64_t thread) {
        int64_t sum = 0;
        for (int64_t read = thread; read < p->n; read += p->items)
            sum += input_at(p, WORDS, p->own[OFFSET] + read * p->own[STRIDE]);
        return sum;
    });
}

#ifdef __CUDACC__
__global__ void read_global(const int32_t *words, int64_t stride, int64_t reads, int32_t *sums,
                            int64_t threads)
{
    int64_t thread = thread_index();
    if (thread >= threads)
        return;
    /* All loads come before the first use, so that they are in flight together. */
    int32_t loaded[reads_a_thread], sum = 0;
#pragma unroll
    for (int k = 0; k < reads_a_thread; k++) {
        int64_t read = thread + k * threads;
        loaded[k] = read < reads ? words[read * stride] : 0;
    }
    for (int32_t word : loaded)
        sum += word;
    sums[thread] = sum;
}

int run(const chunk *work, error *)
{
    const problem *p = work->problem;
    return launch_thread_each(read_global, work, (const int32_t *)work->data[WORDS] + p->own[OFFSET],
                              p->own[STRIDE], p->n, (int32_t *)work->data[SUMS], work->count);
}
#endif

const experiment coalescing = {
    .name = "coalescing",
    .summary = "strided and misaligned reads of global memory",
    .common_axes = HAS_LAUNCHES | HAS_BLOCK,
    .memories = 1 << MEMORY_DEVICE | 1 << MEMORY_MAPPED,
    .n = {.help = "4-byte words read", .min = 1, .max = INT64_C(1) << 34, .preset = 1 << 24},
    .own_axes = {{.name = "stride",
                  .help = "words between neighbouring threads' reads",
                  .min = 1,
                  .max = 4096,
                  .preset = 1},
                 {.name = "offset", .help = "words from an aligned address to the first read", .max = 4096}},
    .variants = {{"simple", DEVICE_ONLY(run), 0, 256, 8}},
    .lay_out = lay_out,
    .check = check,
};

} // namespace

REGISTER_EXPERIMENT(coalescing)
