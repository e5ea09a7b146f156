/* Reads of shared memory, `stride` words apart from lane to lane. There are 32 banks of a word each, so a
 * warp's read takes gcd(stride, 32) turns; but stride 0 is one word for all, which is broadcast. */
#include "experiments/table_reads.h"

namespace
{

using namespace table_reads;

enum { STRIDE };

constexpr int longest_stride = 64, table_words = 31 * longest_stride + rounds + unrolled;

#ifdef __CUDACC__
__global__ void read_shared(const int32_t *words, int stride, int32_t *sums, int64_t threads)
{
    /* Volatile, so that each read is one load of one word. */
    __shared__ volatile int32_t table[table_words];
    for (int i = threadIdx.x; i < table_words; i += blockDim.x)
        table[i] = words[i];
    __syncthreads();
    if (thread_index() >= threads)
        return;
    int32_t sum = 0, first = threadIdx.x % 32 * stride;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int k = 0; k < unrolled; k++)
            sum += table[first + round + k];
    sums[thread_index()] = sum;
}

int run(const chunk *work, error *)
{
    return launch_thread_each(read_shared, work, (const int32_t *)work->data[TABLE],
                              (int)work->problem->own[STRIDE], (int32_t *)work->data[SUMS], work->count);
}
#endif

int check_sums(answer *got, error *why)
{
    return check(got, why,
                 [&](int lane, int round, int k) { return lane * got->problem->own[STRIDE] + round + k; });
}

const experiment bank_conflicts = {
    .name = "bank_conflicts",
    .summary = "strided reads of shared memory",
    .common_axes = HAS_LAUNCHES | HAS_BLOCK,
    .n = {.help = "threads, of 4096 reads each", .min = 1, .max = 1 << 30, .preset = 1 << 19},
    .own_axes = {{.name = "stride",
                  .help = "words between neighbouring lanes' reads; 0 is a broadcast",
                  .max = longest_stride,
                  .preset = 1}},
    .variants = {{"simple", DEVICE_ONLY(run), 0, 256}},
    .lay_out = [](problem *p) { lay_out(p, table_words); },
    .check = check_sums,
};

} // namespace

REGISTER_EXPERIMENT(bank_conflicts)
