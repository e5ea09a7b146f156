/* Which of Hopper's kernels suits a product. */
#include "experiments/matmul/hopper/launch.h"

#include <algorithm>

#include "experiments/matmul/hopper/doubles.h"
#include "experiments/matmul/hopper/halves.h"

namespace hopper
{
namespace
{

template <typename T>
using choice = candidate<bool(const aligned_product<T> &, cudaStream_t)>;

template <typename S, typename Worker>
choice<typename S::element> weigh(const product<typename S::element> &p, const device *card, double speed)
{
    return {launch_shape<S, Worker>,
            duration(p, S::rows * S::cluster, S::columns, card->processors / S::cluster, speed)};
}

template <typename S, int Late>
choice<typename S::element> weigh_halves(const product<typename S::element> &p, const device *card,
                                         double speed)
{
    /* Stores by the threads themselves need more registers. */
    return p.n % 4 ? weigh<S, half_worker<S, false, std::min(Late, 3)>>(p, card, speed)
                   : weigh<S, half_worker<S, true, Late>>(p, card, speed);
}

template <typename S>
choice<double> weigh_doubles(const product<double> &p, const device *card, double speed)
{
    return weigh<S, double_worker<S>>(p, card, speed);
}

/* The speeds are TFLOP/s on a full H200. */
template <typename T>
choice<T> choose(const product<T> &p, const device *card)
{
    return std::min({weigh_halves<shape<T, 128, 256, 2, 4>, 4>(p, card, 800),
                     weigh_halves<shape<T, 128, 192, 1, 4>, 4>(p, card, 740),
                     weigh_halves<shape<T, 128, 128, 1, 6>, 2>(p, card, 700),
                     weigh_halves<shape<T, 128, 64, 1, 8>, 0>(p, card, 450),
                     weigh_halves<shape<T, 64, 64, 1, 8>, 0>(p, card, 330)});
}

choice<double> choose(const product<double> &p, const device *card)
{
    return std::min({weigh_doubles<shape<double, 128, 128, 1, 6>>(p, card, 63.8),
                     weigh_doubles<shape<double, 128, 64, 1, 8>>(p, card, 62.4),
                     weigh_doubles<shape<double, 64, 64, 1, 6>>(p, card, 60.4)});
}

} // namespace

template <typename T>
bool launch(const aligned_product<T> &p, const device *card, cudaStream_t stream)
{
    return card->capability == 90 && choose((const product<T> &)p, card).launch(p, stream);
}

template bool launch(const aligned_product<bf16> &, const device *, cudaStream_t);
template bool launch(const aligned_product<f16> &, const device *, cudaStream_t);
template bool launch(const aligned_product<double> &, const device *, cudaStream_t);

} // namespace hopper
