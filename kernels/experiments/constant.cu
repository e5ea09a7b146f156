/* Reads of constant memory, at several `addresses` in each warp. It serves one address at a time, so it is
 * fast only where a whole warp wants the same word. */
#include "experiments/table_reads.h"

namespace
{

using namespace table_reads;

enum { ADDRESSES };

/* Neighbouring words could be fetched by one wider load. The table is under 2 KiB: the nearest cache holds
 * it. */
constexpr int spacing = 4, table_words = spacing * (32 + unrolled) + rounds;

#ifdef __CUDACC__
__constant__ int32_t table[table_words];

__global__ void read_constant(int addresses, int32_t *sums, int64_t threads)
{
    if (thread_index() >= threads)
        return;
    int32_t sum = 0, first = threadIdx.x % 32 % addresses * spacing;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int k = 0; k < unrolled; k++)
            sum += table[first + round + k * spacing];
    sums[thread_index()] = sum;
}

int prepare(const chunk *all, error *why)
{
    cudaError_t status =
        cudaMemcpyToSymbolAsync(table, all->data[TABLE], sizeof table, 0, cudaMemcpyDefault, stream_of(all));
    return succeeded(status, why) ? 0 : -1;
}

int run(const chunk *work, error *)
{
    return launch_thread_each(read_constant, work, (int)work->problem->own[ADDRESSES],
                              (int32_t *)work->data[SUMS], work->count);
}
#endif

int check_sums(answer *got, error *why)
{
    return check(got, why, [&](int lane, int round, int k) {
        return spacing * (lane % got->problem->own[ADDRESSES] + k) + round;
    });
}

const experiment constant = {
    .name = "constant",
    .summary = "reads of constant memory at several addresses a warp",
    .common_axes = HAS_LAUNCHES | HAS_BLOCK,
    .n = {.help = "threads, of 4096 reads each", .min = 1, .max = 1 << 30, .preset = 1 << 19},
    .own_axes = {{.name = "addresses",
                  .help = "distinct addresses in a warp's read",
                  .min = 1,
                  .max = 32,
                  .preset = 1}},
    .variants = {{"simple", DEVICE_ONLY(run), 0, 256, 2}},
    .lay_out = [](problem *p) { lay_out(p, table_words); },
    .prepare = DEVICE_ONLY(prepare),
    .check = check_sums,
};

} // namespace

REGISTER_EXPERIMENT(constant)
