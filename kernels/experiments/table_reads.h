/* The frame of an experiment in which each of n threads sums many words of one small table. */
#ifndef EXPERIMENTS_TABLE_READS_H
#define EXPERIMENTS_TABLE_READS_H

#include "experiments/support.h"

namespace table_reads
{

enum { TABLE, SUMS };

/* A thread reads `rounds` x `unrolled` words: so many that filling the table and the loop hardly count. */
constexpr int rounds = 64, unrolled = 64;

inline void lay_out(problem *p, int64_t table_words)
{
    p->items = p->n;
    p->buffers[TABLE] = {WHOLE, INPUT, 4 * table_words, {1, 1, 1 << 18}};
    p->buffers[SUMS] = {SLICED, OUTPUT, 4};
    p->bytes = 4.0 * rounds * unrolled * p->n;
}

/* word(lane, round, k) is the place of a thread's k-th read in that round. */
template <typename Word>
int check(const answer *got, error *why, Word word)
{
    const problem *p = got->problem;
    int64_t of_lane[32] = {};
    for (int lane = 0; lane < 32; lane++)
        for (int read = 0; read < rounds * unrolled; read++)
            of_lane[lane] += input_at(p, TABLE, word(lane, read / unrolled, read % unrolled));
    return expect_output(got, SUMS, "sums", why,
                         [&](int64_t thread) { return of_lane[thread % p->block % 32]; });
}

} // namespace table_reads

#endif
