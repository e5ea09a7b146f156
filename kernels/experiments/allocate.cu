/* The time to allocate a block, to write it for the first time, and to free it. Kinds of memory pay at
 * different moments: pinned memory at once, pageable and managed memory page by page as they are touched. */
#include "experiments/own_block.h"
#include "experiments/support.h"

namespace
{

enum { MEMORY, TOUCH };
enum { BY_HOST, BY_DEVICE };
enum { ALLOCATING, TOUCHING, FREEING };

constexpr int probe_count = 16;

/* Each sample writes a word of its own, since a new block is often the last one again. */
uint32_t samples_taken, probes[probe_count];

uint32_t word_of_sample(const problem *p)
{
    return (uint32_t)scramble(p->buffers[0].pattern.seed, samples_taken) | 1;
}

void lay_out(problem *p)
{
    int64_t kind = p->own[MEMORY];
    if (p->own[TOUCH] == UNSET)
        p->own[TOUCH] = kind == KIND_DEVICE ? BY_DEVICE : BY_HOST;
    p->items = 1;
    p->bytes = p->size = 4 * p->n;
    auto &own = p->own_memory;
    (kind == KIND_DEVICE ? own.device : kind == KIND_MANAGED ? own.managed : own.host) = p->size;
    p->seconds = 1e-3 + (kind == KIND_DEVICE ? 0 : p->size / 2e9);
}

int admit(const problem *p, error *why)
{
    if (backend.is_host && p->own[MEMORY] != KIND_PAGEABLE)
        return experiment_fail(why, "the cpu back end has only memory \"pageable\"");
    if (p->own[MEMORY] == KIND_PAGEABLE && p->own[TOUCH] == BY_DEVICE)
        return experiment_fail(why, "a kernel may not touch pageable memory");
    if (p->own[MEMORY] == KIND_DEVICE && p->own[TOUCH] == BY_HOST)
        return experiment_fail(why, "the host cannot touch device memory");
    return 0;
}

int allocate_block(const chunk *all, own_block *block, double *seconds, error *why)
{
    const problem *p = all->problem;
    if (p->own[MEMORY] == KIND_MANAGED) {
        *block = {experiment_allocate_managed(all, seconds, why), SPACE_MANAGED};
        return block->data ? 0 : -1;
    }
    stopwatch watch;
    int result = block->allocate(p->own[MEMORY], p->size, why);
    *seconds = watch.seconds();
    return result;
}

int touch(const chunk *all, void *data, double *seconds, error *why)
{
    const problem *p = all->problem;
    stopwatch watch;
    if (p->own[TOUCH] == BY_HOST)
        host_stamp(data, p->size, word_of_sample(p));
    else
        backend.stamp(data, p->size, word_of_sample(p), all->stream);
    int result = p->own[TOUCH] == BY_HOST ? 0 : backend.finish(why);
    *seconds = watch.seconds();
    return result;
}

/* From the first word to the last. Reading them all would move managed pages, and change what freeing costs.
 */
int probe(const chunk *all, const own_block &block, error *why)
{
    for (int i = 0; i < probe_count; i++) {
        const uint32_t *word = (const uint32_t *)block.data + (all->problem->n - 1) * i / (probe_count - 1);
        if (block.space == SPACE_DEVICE)
            backend.copy(&probes[i], word, sizeof *word, TO_HOST, all->stream);
        else
            probes[i] = *word;
    }
    return backend.finish(why);
}

int sample(const chunk *all, reading *result, error *why)
{
    double *seconds = result->metrics;
    own_block block;
    samples_taken++;
    bool done = allocate_block(all, &block, &seconds[ALLOCATING], why) == 0 &&
                touch(all, block.data, &seconds[TOUCHING], why) == 0 && probe(all, block, why) == 0;
    stopwatch watch;
    block.release();
    seconds[FREEING] = watch.seconds();
    result->time = seconds[ALLOCATING] + seconds[TOUCHING] + seconds[FREEING];
    return done ? 0 : -1;
}

int check(answer *got, error *why)
{
    return expect_each("probes", probes, 0, probe_count, why,
                       [&](int64_t) { return word_of_sample(got->problem); });
}

const experiment allocate = {
    .name = "allocate",
    .summary = "the time to allocate memory, touch it for the first time, and free it",
    .n = {.help = "4-byte words in the block", .min = 1, .max = INT64_C(1) << 44, .preset = 1 << 24},
    .own_axes = {{.name = "memory", .help = "the kind of memory", .choices = HOST_KINDS " device managed"},
                 {.name = "touch",
                  .help = "who first writes the block",
                  .choices = "host device",
                  .unset = "the device for its own memory, else the host"}},
    .metrics = {{"allocate_time", "s", "the call that allocates"},
                {"touch_time", "s", "writing every word for the first time"},
                {"free_time", "s", "the call that frees"}},
    .lay_out = lay_out,
    .admit = admit,
    .sample = sample,
    .check = check,
};

} // namespace

REGISTER_EXPERIMENT(allocate)
