/* The numbers below `count` in a random order: a keyed permutation, which needs no table. */
#ifndef EXPERIMENTS_SHUFFLE_H
#define EXPERIMENTS_SHUFFLE_H

#include "experiment.h"

struct shuffle {
    int64_t count;
    uint64_t key;
    int bits;

    shuffle(int64_t numbers, uint64_t seed)
        : count(numbers), key(seed), bits(64 - __builtin_clzll((numbers - 1) | 1))
    {
    }

    /* Each round permutes the numbers of `bits` bits; repeating until one is in range permutes the rest. */
    HOST_DEVICE int64_t at(int64_t position) const
    {
        uint64_t x = position, mask = (UINT64_C(1) << bits) - 1;
        do {
            for (int round = 0; round < 3; round++) {
                x = (x * UINT64_C(0x9e3779b97f4a7c15) + (key >> 16 * round)) & mask;
                x ^= x >> (bits + 1) / 2;
            }
        } while (x >= (uint64_t)count);
        return x;
    }
};

#endif
