/* The back end's own kernels. */
#include <algorithm>
#include <chrono>

#include "backends/cuda/shared.h"
#include "halves.h"

namespace
{

constexpr int block = 256;

/* A few elements a thread, and neighbouring blocks on neighbouring pages. */
unsigned grid_for(int64_t count)
{
    return std::clamp<int64_t>(divide_up(count, 4 * block), 1, 1 << 20);
}

template <typename T>
__global__ void fill(T *data, int64_t count, pattern values)
{
    for (int64_t i = thread_index(); i < count; i += thread_count())
        data[i] = pattern_value(&values, i);
}

template <enum type Type>
__global__ void fill(half_of<Type> *data, int64_t count, pattern values)
{
    for (int64_t i = thread_index(); i < count; i += thread_count())
        data[i].bits = half_bits(Type, pattern_value(&values, i));
}

__global__ void stamp(uint32_t *words, int64_t bytes, uint32_t word)
{
    int64_t count = bytes / 4;
    for (int64_t i = thread_index(); i < count; i += thread_count())
        words[i] = word;
    if (thread_index() < bytes % 4)
        ((uint8_t *)(words + count))[threadIdx.x] = word >> 8 * threadIdx.x;
}

__global__ void fill_numbers(void *data, int64_t first, int64_t count, filling values)
{
    for (int64_t i = thread_index(); i < count; i += thread_count())
        number_store(data, values.type.size, i, filling_bits(&values, first + i));
}

__global__ void compare(const void *got, const void *wanted, int64_t first, int64_t count, tolerance rule,
                        mismatches *found)
{
    unsigned long long own_first = 0, own_count = 0;
    for (int64_t i = thread_index(); i < count; i += thread_count()) {
        const int size = rule.type.size;
        if (!numbers_agree(&rule, number_load(got, size, i), number_load(wanted, size, i)) && !own_count++)
            own_first = first + i;
    }
    if (own_count) {
        atomicMin(&found->first, own_first);
        atomicAdd(&found->count, own_count);
    }
}

__device__ char landing[TRIAL_UPLOAD_BYTES];

__global__ void spin(const volatile uint64_t *gate, uint64_t ticket, uint64_t timeout)
{
    uint64_t start = device_nanoseconds();
    while (*gate < ticket && device_nanoseconds() - start < timeout)
        continue;
}

} // namespace

void cuda_launch_fill(void *data, enum type type, int64_t count, const pattern *values, void *stream)
{
    with_any_type(type, [&](auto zero) {
        fill<<<grid_for(count), block, 0, (cudaStream_t)stream>>>((decltype(zero) *)data, count, *values);
    });
    cuda_note(cudaGetLastError(), "filling an array");
}

void cuda_launch_stamp(void *data, size_t bytes, uint32_t word, void *stream)
{
    stamp<<<grid_for(bytes / 4), block, 0, (cudaStream_t)stream>>>((uint32_t *)data, bytes, word);
    cuda_note(cudaGetLastError(), "overwriting an array");
}

void cuda_launch_filling(void *data, int64_t first, int64_t count, const filling *values, void *stream)
{
    fill_numbers<<<grid_for(count), block, 0, (cudaStream_t)stream>>>(data, first, count, *values);
    cuda_note(cudaGetLastError(), "filling an array");
}

void cuda_launch_compare(const void *got, const void *wanted, int64_t first, int64_t count,
                         const tolerance *rule, mismatches *found, void *stream)
{
    compare<<<grid_for(count), block, 0, (cudaStream_t)stream>>>(got, wanted, first, count, *rule, found);
    cuda_note(cudaGetLastError(), "comparing arrays");
}

double cuda_trial_upload(const void *from)
{
    const auto start = std::chrono::steady_clock::now();
    cuda_note(cudaMemcpyToSymbol(landing, from, sizeof landing), "copying");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void cuda_launch_spin(const volatile uint64_t *gate, uint64_t ticket, double timeout, void *stream)
{
    spin<<<1, 1, 0, (cudaStream_t)stream>>>(gate, ticket, timeout * 1e9);
    cuda_note(cudaGetLastError(), "holding a stream");
}
