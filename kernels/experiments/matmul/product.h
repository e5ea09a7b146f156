#ifndef EXPERIMENTS_MATMUL_PRODUCT_H
#define EXPERIMENTS_MATMUL_PRODUCT_H

#include "experiment.h"

/* C = A B. All three are row-major with no padding: A is m x k, B is k x n. */
template <typename T>
struct product {
    const T *a, *b;
    T *c;
    int64_t m, k, n;

    /* Whether every row of every matrix starts on a 16-byte boundary. */
    bool packed() const
    {
        return ((uintptr_t)a | (uintptr_t)b | (uintptr_t)c | k * sizeof(T) | n * sizeof(T)) % 16 == 0;
    }

    int64_t tiles(int64_t rows, int64_t columns) const
    {
        return divide_up(m, rows) * divide_up(n, columns);
    }
};

#ifdef __CUDACC__
struct corner {
    int64_t row, column;
};

/* Where this block's tile of C starts. Blocks run down bands of eight tiles, so that those resident at
 * once share their rows of A and columns of B in L2. */
template <typename T>
__device__ corner tile_corner(const product<T> &p, int rows, int columns)
{
    constexpr unsigned band = 8;
    unsigned down = ((unsigned)p.m + rows - 1) / rows, across = ((unsigned)p.n + columns - 1) / columns;
    unsigned top = blockIdx.x / (band * across) * band, within = blockIdx.x % (band * across);
    unsigned height = min(band, down - top);
    return {(int64_t)(top + within % height) * rows, (int64_t)(within / height) * columns};
}
#endif

#endif
