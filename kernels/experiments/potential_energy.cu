/* The potential energy of n particles, the sum of m g z, with m and g in constant memory. Heights have the
 * point's type; energies are doubles, so that the check can notice one particle among billions. */
#include <cmath>

#include "experiments/support.h"
#ifdef __CUDACC__
#include "experiments/tree.h"
#endif

namespace
{

enum { HEIGHTS, ENERGY, OF_BLOCKS };
enum { JOULES };

constexpr double kilograms = 0.2, metres_per_second_squared = 9.81;
constexpr int64_t most_blocks = 4096;

void lay_out(problem *p)
{
    p->items = p->n;
    p->buffers[HEIGHTS] = {SLICED, INPUT, type_size(p->type), {0, 1, 101}};
    p->buffers[ENERGY] = {PARTIAL, OUTPUT, sizeof(double)};
    p->buffers[OF_BLOCKS] = {SCRATCH, WORKSPACE, most_blocks * (int64_t)sizeof(double)};
    p->bytes = (double)type_size(p->type) * p->n;
    p->flops = 2.0 * p->n;
}

double combine(const answer *got)
{
    long double total = 0;
    for (int64_t i = 0; i < got->problem->chunks; i++)
        total += ((const double *)got->data[ENERGY])[i];
    return total;
}

/* Heights are whole metres, so anything lost or counted twice moves the total by a metre's worth or more. */
int check(answer *got, error *why)
{
    const problem *p = got->problem;
    int64_t metres = 0;
#pragma omp parallel for reduction(+ : metres) if (p->n >= WORTH_THREADS)
    for (int64_t i = 0; i < p->n; i++)
        metres += input_at(p, HEIGHTS, i);
    const double joules_a_metre = 1.962, expected = joules_a_metre * metres;
    if (!(std::fabs(got->combined - expected) < joules_a_metre / 2))
        return experiment_fail(why, "the energy is %.17g J, not %.17g", got->combined, expected);
    got->metrics[JOULES] = got->combined;
    return 0;
}

#ifdef __CUDACC__

/* Every thread reads the same address, which constant memory broadcasts. */
__constant__ double mass = kilograms, gravity = metres_per_second_squared;

struct plus {
    __device__ double operator()(double a, double b) const
    {
        return a + b;
    }
};

template <typename T>
__global__ void energy_of_blocks(const T *z, int64_t n, double *of_blocks)
{
    double energy = 0;
    for (int64_t i = thread_index(); i < n; i += thread_count())
        energy += mass * gravity * z[i];
    energy = reduce_block(plus(), energy);
    if (threadIdx.x == 0)
        of_blocks[blockIdx.x] = energy;
}

__global__ void add_up(const double *of_blocks, unsigned blocks, double *total)
{
    double energy = 0;
    for (unsigned i = threadIdx.x; i < blocks; i += blockDim.x)
        energy += of_blocks[i];
    energy = reduce_block(plus(), energy);
    if (threadIdx.x == 0)
        *total = energy;
}

template <typename T>
void sum_energy(const chunk *work, const T *z, double *total)
{
    unsigned block = work->problem->block, grid = std::min(divide_up(work->count, block), most_blocks);
    auto of_blocks = (double *)work->data[OF_BLOCKS];
    energy_of_blocks<<<grid, block, 0, stream_of(work)>>>(z, work->count, of_blocks);
    add_up<<<1, 256, 0, stream_of(work)>>>(of_blocks, grid, total);
}

#else

/* In stretches, like the blocks: rounding would build up in one long sum. */
template <typename T>
void sum_energy(const chunk *work, const T *z, double *total)
{
    long double sum = 0;
#pragma omp parallel for reduction(+ : sum) if (work->count >= WORTH_THREADS)
    for (int64_t begin = 0; begin < work->count; begin += most_blocks) {
        double energy = 0;
        for (int64_t i = begin; i < std::min(begin + most_blocks, work->count); i++)
            energy += kilograms * metres_per_second_squared * z[i];
        sum += energy;
    }
    *total = sum;
}

#endif

int run(const chunk *work, error *)
{
    with_type(work->problem->type, [&](auto zero) {
        sum_energy(work, (const decltype(zero) *)work->data[HEIGHTS], (double *)work->data[ENERGY]);
    });
    return 0;
}

const experiment potential_energy = {
    .name = "potential_energy",
    .summary = "the sum of m g z, with m and g in constant memory",
    .common_axes = HAS_ARRAY_AXES | HAS_BLOCK,
    .memories = ALL_MEMORIES,
    .n = {.help = "particles", .min = 1, .max = INT64_C(1) << 36, .preset = 2048},
    .metrics = {{"energy", "J", "the total, for the heights that were drawn"}},
    .variants = {{"shared", run, 0, 256, 2}},
    .lay_out = lay_out,
    .combine = combine,
    .check = check,
};

} // namespace

REGISTER_EXPERIMENT(potential_energy)
