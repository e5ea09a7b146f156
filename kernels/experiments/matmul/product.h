#ifndef EXPERIMENTS_MATMUL_PRODUCT_H
#define EXPERIMENTS_MATMUL_PRODUCT_H

#include "halves.h"

/* The type of the sums, and of C: T itself, or float for the 16-bit types. */
template <typename T>
using sum_of = decltype(T() * T());

/* C = A B. All three are row-major with no padding: A is m x k, B is k x n. */
template <typename T>
struct product {
    const T *a, *b;
    sum_of<T> *c;
    int64_t m, k, n;

    /* Whether every row of every matrix starts on a 16-byte boundary. */
    bool packed() const
    {
        return ((uintptr_t)a | (uintptr_t)b | (uintptr_t)c | k * sizeof(T) | n * sizeof(T)) % 16 == 0;
    }

    HOST_DEVICE int64_t tiles(int64_t rows, int64_t columns) const
    {
        return divide_up(m, rows) * divide_up(n, columns);
    }
};

/* The rows of A and B start on 16-byte boundaries, this many elements apart, and end in zeros. */
template <typename T>
struct aligned_product : product<T> {
    int64_t a_pitch, b_pitch;
};

#ifdef __CUDACC__
/* A kernel, and how long it would take in arbitrary units. */
template <typename Launch>
struct candidate {
    Launch *launch;
    double time;

    bool operator<(const candidate &other) const
    {
        return time < other.time;
    }
};

/* On a card that works on `together` tiles at once. Larger tiles have a higher speed, but leave more of the
 * card idle in the last round. */
template <typename T>
double duration(const product<T> &p, int rows, int columns, int together, double speed)
{
    return (double)divide_up(p.tiles(rows, columns), together) * together * rows * columns / speed;
}

struct corner {
    int64_t row, column;
};

/* Where a tile of C starts. They are numbered down bands of eight, so that those in progress at
 * once share their rows of A and columns of B in L2. Every other band runs from right to left, and so starts
 * with the columns that the last one ended with. */
template <typename T>
__device__ corner tile_corner(const product<T> &p, int rows, int columns, unsigned tile)
{
    constexpr unsigned band = 8;
    unsigned down = ((unsigned)p.m + rows - 1) / rows, across = ((unsigned)p.n + columns - 1) / columns;
    unsigned top = tile / (band * across) * band, within = tile % (band * across);
    unsigned height = min(band, down - top), step = within / height;
    return {(int64_t)(top + within % height) * rows,
            (int64_t)(top / band % 2 ? across - 1 - step : step) * columns};
}

/* Stores 16 x 8 elements of C as tensor instructions leave them: lane 4 g + t has columns 2 t and 2 t + 1 of
 * rows g and g + 8. */
template <typename T>
__device__ void store_patch(const product<T> &p, int top, int left, const float *sums)
{
    const int m = p.m, n = p.n, column = left + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const int row = top + threadIdx.x % 32 / 4 + 8 * i;
        float *to = p.c + (int64_t)row * n + column;
        if (row < m && column < n && n % 2 == 0)
            *(float2 *)to = {sums[2 * i], sums[2 * i + 1]};
        for (int e = 0; e < 2; e++)
            if (row < m && column + e < n && n % 2)
                to[e] = sums[2 * i + e];
    }
}

/* False, with nothing launched, if the code on this card lacks the instructions or the shared memory. */
template <typename Product>
bool launch_from_sm80(void (*kernel)(Product), const Product &p, unsigned blocks, unsigned threads, int bytes,
                      cudaStream_t stream)
{
    cudaFuncAttributes code;
    if (cudaFuncGetAttributes(&code, kernel) != cudaSuccess || code.ptxVersion < 80 ||
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) != cudaSuccess) {
        cudaGetLastError();
        return false;
    }
    kernel<<<blocks, threads, bytes, stream>>>(p);
    return true;
}
#endif

#endif
