/* Work that takes time and nothing else, and whose answer shows that all of it was done. */
#ifndef EXPERIMENTS_CHURN_H
#define EXPERIMENTS_CHURN_H

#include "experiment.h"

constexpr uint32_t churn_factor = 1664525;

/* x = factor x + 1, `steps` times. Each step waits for the last, and no compiler may merge two. */
inline HOST_DEVICE uint32_t churn(uint32_t x, uint32_t factor, int64_t steps)
{
    for (int64_t i = 0; i < steps; i++) {
#ifdef __CUDA_ARCH__
        asm volatile("mad.lo.u32 %0, %0, %1, 1;" : "+r"(x) : "r"(factor));
#else
        x = x * factor + 1;
        asm volatile("" : "+r"(x));
#endif
    }
    return x;
}

/* The same answer, by squaring the step. */
inline uint32_t churn_expected(uint32_t x, int64_t steps)
{
    for (uint32_t times = churn_factor, plus = 1; steps; steps /= 2, plus *= times + 1, times *= times)
        if (steps % 2)
            x = x * times + plus;
    return x;
}

#endif
