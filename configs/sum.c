/* The program that command-build.cfg sweeps: `sum COUNT PASSES` adds COUNT ones, PASSES times over. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef UNROLL
#define UNROLL 1
#endif

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    const long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    /* The zeros at the end fill the last round of the unrolled loop. */
    double *values = count > 0 ? calloc((size_t)count + UNROLL, sizeof *values) : NULL;
    if (!values) {
        fputs("usage: sum COUNT PASSES\n", stderr);
        return 2;
    }
    for (long i = 0; i < count; i++)
        values[i] = 1;

    double partial[UNROLL] = {0}, sum = 0;
    const double start = milliseconds();
    for (long pass = strtol(argv[2], NULL, 10); pass > 0; pass--)
        for (long i = 0; i < count; i += UNROLL)
            for (int lane = 0; lane < UNROLL; lane++)
                partial[lane] += values[i + lane];
    for (int lane = 0; lane < UNROLL; lane++)
        sum += partial[lane];
    printf("sum %.0f took %.4f ms\n", sum, milliseconds() - start);
    free(values);
    return 0;
}
