/* Experiments with planted bugs. Each is a real experiment, with its own inputs and check, whose variants are
 * replaced: so what catches a bug here is what would catch it in earnest. Link this after the real ones. */
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "backend.h"
#include "halves.h"

extern "C" const experiment *registered_experiment(const char *name, error *why);

namespace
{

#ifdef __CUDACC__
#define ANYWHERE __device__

template <typename Body>
__global__ void each(int64_t count, Body body)
{
    for (int64_t i = thread_index(); i < count; i += thread_count())
        body(i);
}

template <typename Body>
int for_each(const chunk *work, int64_t count, Body body)
{
    each<<<4096, 256, 0, stream_of(work)>>>(count, body);
    return 0;
}

__global__ void trap()
{
    __trap();
}

int kills_context(const chunk *work, error *)
{
    trap<<<1, 1, 0, stream_of(work)>>>();
    return 0;
}

int never_launches(const chunk *work, error *)
{
    trap<<<1, 2048, 0, stream_of(work)>>>();
    return 0;
}
#else
#define ANYWHERE

template <typename Body>
int for_each(const chunk *, int64_t count, Body body)
{
    for (int64_t i = 0; i < count; i++)
        body(i);
    return 0;
}

int kills_context(const chunk *, error *why)
{
    return experiment_fail(why, "the planted fault happened");
}
#endif

enum { VECTOR_ADD, MATMUL, REDUCE };
experiment planted[3];
int (*tuned[3])(const chunk *, error *);

template <int Which>
int correct(const chunk *work, error *why)
{
    return tuned[Which](work, why);
}

bool is_last(const chunk *work)
{
    return work->first + work->count == work->problem->items;
}

template <int Which>
int drops_last(const chunk *work, error *why)
{
    chunk shorter = *work;
    shorter.count -= is_last(work);
    return shorter.count ? tuned[Which](&shorter, why) : 0;
}

int writes_nothing(const chunk *, error *)
{
    return 0;
}

/* Right in the warm-up only, as if the answer were left over. */
int64_t items_written;

int forget_writes(const chunk *, error *)
{
    items_written = 0;
    return 0;
}

int writes_once(const chunk *work, error *why)
{
    items_written += work->count;
    return items_written <= work->problem->items ? tuned[VECTOR_ADD](work, why) : 0;
}

int writes_nan(const chunk *work, error *why)
{
    int64_t element = type_size(work->problem->type);
    int result = tuned[VECTOR_ADD](work, why);
    backend.stamp((char *)work->data[2] + work->count / 2 * element, element, 0x7fffffff, work->stream);
    return result;
}

/* Writes every element, but reads through an index that wraps. */
template <typename T, typename Index>
struct narrow_add {
    const T *a, *b;
    T *c;

    ANYWHERE void operator()(int64_t i) const
    {
        c[i] = a[(Index)i] + b[(Index)i];
    }
};

template <typename Index>
int narrow_index(const chunk *work, error *)
{
    return with_type(work->problem->type, [&](auto zero) {
        using T = decltype(zero);
        return for_each(work, work->count,
                        narrow_add<T, Index>{(T *)work->data[0], (T *)work->data[1], (T *)work->data[2]});
    });
}

int crashes(const chunk *, error *)
{
    abort();
}

/* On the host: a kernel that never ended would hold the GPU against everyone. */
int hangs(const chunk *, error *)
{
    for (;;)
        pause();
}

/* Keeps the ten bits of the fraction that TF32 has. */
struct cut_to_tf32 {
    uint32_t *bits;

    ANYWHERE void operator()(int64_t i) const
    {
        bits[i] &= ~UINT32_C(0x1fff);
    }
};

int uses_tf32(const chunk *work, error *why)
{
    for_each(work, work->count * work->problem->buffers[0].bytes / 4, cut_to_tf32{(uint32_t *)work->data[0]});
    return tuned[MATMUL](work, why);
}

template <typename T>
struct swap_pair {
    T *pair;

    ANYWHERE void operator()(int64_t) const
    {
        T first = pair[0];
        pair[0] = pair[1], pair[1] = first;
    }
};

/* Leaves the sum of every row as it should be. */
int swaps_columns(const chunk *work, error *why)
{
    int result = tuned[MATMUL](work, why);
    with_any_type(work->problem->type, [&](auto zero) {
        using Sum = decltype(zero * zero);
        for_each(work, 1, swap_pair<Sum>{(Sum *)work->data[2]});
    });
    return result;
}

/* The last 8 x 8 elements of C each lack one of their k products. It is that of the depth at which the
 * corner's is greatest, since at a fixed depth the random inputs are sometimes so small that rounding could
 * explain it. */
template <typename T>
struct undo_product {
    const T *a, *b;
    decltype(T() * T()) *c;
    int64_t m, k, n;

    ANYWHERE void operator()(int64_t i) const
    {
        const int64_t row = m - 1 - i / 8, column = n - 1 - i % 8;
        auto size_at = [&](int64_t d) { return fabs((double)(a[(m - 1) * k + d] * b[d * n + n - 1])); };
        int64_t depth = 0;
        for (int64_t d = 1; d < k; d++)
            depth = size_at(d) > size_at(depth) ? d : depth;
        c[row * n + column] -= a[row * k + depth] * b[depth * n + column];
    }
};

int spoils_tile(const chunk *work, error *why)
{
    const problem *p = work->problem;
    int result = tuned[MATMUL](work, why);
    with_any_type(p->type, [&](auto zero) {
        using T = decltype(zero);
        for_each(work, 64,
                 undo_product<T>{(T *)work->data[0], (T *)work->data[1],
                                 (decltype(zero * zero) *)work->data[2], work->count, p->own[1], p->n});
    });
    return result;
}

void lay_out_for_tuned(problem *p)
{
    const experiment *real = registered_experiment("matmul", nullptr);
    const int64_t planted_variant = p->variant;
    for (p->variant = 0; real->variants[p->variant].run != tuned[MATMUL];)
        p->variant++;
    real->lay_out(p);
    p->variant = planted_variant;
}

void plant(int which, const char *real, const char *name, std::initializer_list<variant> variants)
{
    experiment &copy = planted[which] = *registered_experiment(real, nullptr);
    int block = 0;
    for (variant &original : copy.variants) {
        if (original.name && strcmp(original.name, "tuned") == 0)
            tuned[which] = original.run, block = original.block;
        original = {};
    }
    std::copy(variants.begin(), variants.end(), copy.variants);
    for (variant &replacement : copy.variants)
        replacement.block = block;
    copy.name = name;
    copy.summary = "planted bugs, for tests";
    copy.default_variant = nullptr;
    copy.admit = nullptr;
    /* The real experiment lays out for the variant by its number. */
    if (which == MATMUL)
        copy.lay_out = lay_out_for_tuned;
    experiment_register(&copy, EXPERIMENT_VERSION);
}

__attribute__((constructor)) void plant_all()
{
    plant(VECTOR_ADD, "vector_add", "faulty",
          {{"correct", correct<VECTOR_ADD>},
           {"drops_last", drops_last<VECTOR_ADD>},
           {"index_32", narrow_index<uint32_t>},
           {"index_16", narrow_index<uint16_t>},
           {"writes_nothing", writes_nothing},
           {"writes_once", writes_once},
           {"writes_nan", writes_nan},
           {"crashes", crashes},
           {"hangs", hangs},
           {"kills_context", kills_context},
           {"never_launches", DEVICE_ONLY(never_launches)}});
    planted[VECTOR_ADD].prepare = forget_writes;
    plant(MATMUL, "matmul", "faulty_matmul",
          {{"correct", correct<MATMUL>},
           {"drops_last", drops_last<MATMUL>},
           {"writes_nothing", writes_nothing},
           {"uses_tf32", uses_tf32},
           {"swaps_columns", swaps_columns},
           {"spoils_tile", spoils_tile}});
    plant(REDUCE, "reduce", "faulty_reduce",
          {{"correct", correct<REDUCE>},
           {"drops_last", drops_last<REDUCE>},
           {"writes_nothing", writes_nothing}});
}

} // namespace
