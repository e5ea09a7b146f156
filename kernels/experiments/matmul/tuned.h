/* Which tuned kernel, with which tile, suits a product. */
#ifndef EXPERIMENTS_MATMUL_TUNED_H
#define EXPERIMENTS_MATMUL_TUNED_H

#include <algorithm>

#include "experiments/matmul/registers.h"
#include "experiments/matmul/tensor.h"

namespace tuned
{

using large_tile = registers::shape<128, 128, 8, 16, 8, 2>;
using medium_tile = registers::shape<64, 128, 16, 8, 8, 3>;
using small_tile = registers::shape<64, 64, 16, 4, 8, 2>;
using tensor_tile = tensor::shape<128, 64, 32, 32, 3, 2>;

struct candidate {
    void (*launch)(const product<float> &, cudaStream_t);
    double time; /* in arbitrary units */
};

/* A product lasts as long as its busiest multiprocessor, which works at `speed` on `together` tiles. */
template <typename S>
candidate weigh(const product<float> &p, const device *card, double speed, int together)
{
    int64_t rounds = divide_up(p.tiles(S::rows, S::columns), card->processors * together);
    return {registers::launch<S, float>, rounds * together * S::rows * S::columns / speed};
}

/* Larger tiles are faster, but leave more of the card idle in the last round. The speeds are TFLOP/s on
 * a full H100; only their ratios matter. */
inline void launch(const product<float> &p, const device *card, cudaStream_t stream)
{
    candidate best = std::min({weigh<large_tile>(p, card, p.packed() ? 51.6 : 44, 2),
                               weigh<medium_tile>(p, card, 50.6, 1), weigh<small_tile>(p, card, 44, 1)},
                              [](candidate a, candidate b) { return a.time < b.time; });
    best.launch(p, stream);
}

inline void launch(const product<double> &p, const device *, cudaStream_t stream)
{
    if (!tensor::launch<tensor_tile>(p, stream))
        registers::launch<small_tile>(p, stream);
}

inline void launch(const product<int32_t> &p, const device *, cudaStream_t stream)
{
    registers::launch<small_tile>(p, stream);
}

} // namespace tuned

#endif
