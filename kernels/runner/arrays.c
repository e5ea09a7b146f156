#include "runner/arrays.h"

#include <math.h>
#include <sys/param.h>

#include "runner/modes.h"

enum { FLUSH_BLOCK = 2 * MOST_ARRAYS, PAGE_BYTES = 4096, LINE_BYTES = 64 };

static const struct buffer *declared(const struct arrays *arrays, int buffer)
{
    return trial_buffer(arrays->trial, buffer);
}

static bool is_managed(const struct arrays *arrays)
{
    return arrays->trial->mode->home == SPACE_MANAGED;
}

static struct block *second_block(const struct arrays *arrays, int buffer)
{
    return &arrays->pool->blocks[MOST_ARRAYS + buffer];
}

static char *after_guard(const struct arrays *arrays, char *block)
{
    return block ? block + arrays->trial->guard : NULL;
}

static char *home_of(const struct arrays *arrays, int buffer)
{
    return after_guard(arrays,
                       arrays->managed[buffer] ? arrays->managed[buffer] : arrays->pool->blocks[buffer].data);
}

struct region arrays_home(const struct arrays *arrays, int buffer)
{
    char *data = home_of(arrays, buffer);
    return data ? (struct region){data, trial_home(arrays->trial, buffer)} : (struct region){0};
}

struct region arrays_second(const struct arrays *arrays, int buffer)
{
    return (struct region){after_guard(arrays, second_block(arrays, buffer)->data),
                           trial_second(arrays->trial, buffer)};
}

static bool in_ring(const struct arrays *arrays, int buffer)
{
    return arrays->trial->staged && declared(arrays, buffer)->access != WORKSPACE;
}

static char *device_base(const struct arrays *arrays, int buffer)
{
    return in_ring(arrays, buffer) ? arrays_second(arrays, buffer).data : home_of(arrays, buffer);
}

static int64_t items_in_chunk(const struct problem *problem, int64_t chunk)
{
    return MIN(problem->chunk, problem->items - chunk * problem->chunk);
}

struct portion arrays_portion(const struct arrays *arrays, int buffer, int64_t chunk)
{
    const struct trial *trial = arrays->trial;
    const struct problem *problem = &trial->problem;
    const struct buffer *it = declared(arrays, buffer);
    if (!it->bytes)
        return (struct portion){0};
    int64_t lane = chunk % trial->lanes;
    const int64_t places[] = {
        [SLICED] = chunk * problem->chunk, [WHOLE] = 0, [PARTIAL] = chunk, [SCRATCH] = lane};
    int64_t place = places[it->scope];
    int64_t device_place = trial->staged && it->scope == SLICED ? lane * problem->chunk : place;
    return (struct portion){
        .home = home_of(arrays, buffer) + (it->access == WORKSPACE ? device_place : place) * it->bytes,
        .device = device_base(arrays, buffer) + device_place * it->bytes,
        .bytes = (size_t)(it->bytes * (it->scope == SLICED ? items_in_chunk(problem, chunk) : 1)),
    };
}

struct chunk arrays_chunk(const struct arrays *arrays, int64_t chunk)
{
    const struct problem *problem = &arrays->trial->problem;
    struct chunk view = {problem, .first = chunk * problem->chunk, .count = items_in_chunk(problem, chunk)};
    view.arrays = arrays;
    for (int b = 0; b < MIN(trial_buffer_count(arrays->trial), MOST_BUFFERS); b++)
        view.data[b] = arrays_portion(arrays, b, chunk).device;
    return view;
}

struct chunk arrays_all(const struct arrays *arrays)
{
    struct chunk view = arrays_chunk(arrays, 0);
    view.count = trial_items_on_device(arrays->trial);
    view.stream = arrays->stream;
    return view;
}

void *experiment_allocate_managed(const struct chunk *all, double *seconds, struct error *error)
{
    return managed_allocate_own(all->arrays->limits, all->arrays->trial, seconds, error);
}

void arrays_stamp(const struct arrays *arrays, struct region region, uint32_t word)
{
    if (region.extent.bytes && region.extent.space == SPACE_DEVICE)
        backend.stamp(region.data, (size_t)region.extent.bytes, word, arrays->stream);
    else if (region.extent.bytes)
        host_stamp(region.data, (size_t)region.extent.bytes, word);
}

void arrays_poison(const struct arrays *arrays, struct region region, uint32_t word)
{
    if (region.extent.bytes && region.extent.space == SPACE_PINNED &&
        !(arrays->trial->variant->flags & ON_HOST))
        backend.stamp(region.data, (size_t)region.extent.bytes, word, arrays->stream);
    else
        arrays_stamp(arrays, region, word);
}

void arrays_flush_cache(const struct arrays *arrays)
{
    const struct block *block = &arrays->pool->blocks[FLUSH_BLOCK];
    arrays_stamp(arrays, (struct region){block->data, block->extent}, 0);
}

static int prepare(const struct arrays *arrays, struct error *error)
{
    const struct experiment *experiment = arrays->trial->experiment;
    struct chunk all = arrays_all(arrays);
    if (experiment->prepare && experiment->prepare(&all, error) < 0)
        return -1;
    return backend.finish(error);
}

/* A fault of the device, if there was one, is the better explanation. */
static int allocation_failed(struct arrays *arrays, struct error *error)
{
    arrays->memory_refused = backend.check(error) == 0 || error->code == CAUSE_UNSUPPORTED;
    return -1;
}

/* A kernel that streams through its arrays is the same for any count, so a part of them warms it up. */
static bool streams_through_device(const struct trial *trial)
{
    for (int b = 0; b < trial_buffer_count(trial); b++)
        if (trial_buffer(trial, b)->bytes && trial_buffer(trial, b)->scope != SLICED)
            return false;
    return trial->checked_on_device && trial->experiment->common_axes & HAS_STREAMS &&
           !trial->experiment->sample && !(trial->variant->flags & LIBRARY);
}

static void note_use(struct arrays *arrays)
{
    const bool resident = streams_through_device(arrays->trial);
    arrays->still_warm = arrays->trial->staged || resident;
    for (int b = 0; b < trial_buffer_count(arrays->trial); b++) {
        struct block *home = &arrays->pool->blocks[b];
        const bool used = home->data && (resident || in_ring(arrays, b));
        arrays->still_warm &= home->warm || !used;
        home->warm = used;
    }
}

int arrays_place(struct arrays *arrays, struct error *error)
{
    const struct trial *trial = arrays->trial;
    struct extent wanted[POOL_BLOCKS] = {[FLUSH_BLOCK] = {SPACE_DEVICE, arrays->flush_bytes}};
    for (int b = 0; b < trial_buffer_count(trial); b++) {
        if (trial_home(trial, b).space != SPACE_MANAGED)
            wanted[b] = trial_guarded(trial, trial_home(trial, b));
        wanted[MOST_ARRAYS + b] = trial_guarded(trial, trial_second(trial, b));
    }
    if (pool_arrange(arrays->pool, wanted, trial_may_shrink(trial), error) < 0)
        return allocation_failed(arrays, error);

    note_use(arrays);
    for (int i = trial_buffer_count(trial); i < POOL_BLOCKS; i++)
        arrays->pool->blocks[i].content = 0;
    if (arrays->contents->fill(arrays, error) < 0)
        return -1;
    return is_managed(arrays) ? backend.finish(error) : prepare(arrays, error);
}

bool arrays_clear_on_host(const struct arrays *arrays)
{
    const struct trial *trial = arrays->trial;
    return trial->clear_output == CLEARED_ON_HOST || trial->variant->flags & ON_HOST ||
           !trial->problem.device->pages_on_demand;
}

/* CUDA may hand the memory out again as it is, and no later sample must find an answer there. */
static void release_managed(struct arrays *arrays)
{
    for (int b = 0; arrays->collected && b < trial_buffer_count(arrays->trial); b++)
        if (arrays->managed[b] && declared(arrays, b)->access == OUTPUT)
            arrays_stamp(arrays, arrays_home(arrays, b), POISON);
    arrays->collected = false;
    managed_release(arrays->managed);
}

/* Only a new allocation is sure to have no pages on the device, no copies of them, and no history in the
 * driver. */
static int renew_managed(struct arrays *arrays, struct error *error)
{
    const struct trial *trial = arrays->trial;
    release_managed(arrays);
    if (managed_allocate(arrays->limits, trial, arrays->managed, error) < 0)
        return allocation_failed(arrays, error);
    /* Advice belongs to no stream, so it would overtake what is queued. */
    if (arrays->contents->fill_managed(arrays, error) < 0 || backend.finish(error) < 0)
        return -1;
    backend.settle();
    for (int b = 0; trial->mode->advised && b < trial_buffer_count(trial); b++) {
        /* Writing to read-mostly pages is slow by design; no program would advise it for its outputs. */
        bool suits = trial->advice != ADVICE_READ_MOSTLY || declared(arrays, b)->access == INPUT;
        if (arrays->managed[b] && suits)
            managed_backend.advise(home_of(arrays, b), (size_t)trial_home(trial, b).bytes,
                                   (enum advice)trial->advice);
    }
    return prepare(arrays, error);
}

int arrays_reset(struct arrays *arrays, struct error *error)
{
    if (is_managed(arrays))
        return renew_managed(arrays, error);
    return arrays->contents->refill(arrays, error) < 0 ? -1 : backend.finish(error);
}

struct answer arrays_answer(const struct arrays *arrays)
{
    const struct problem *problem = &arrays->trial->problem;
    struct answer answer = {problem, .count = problem->items, .combined = NAN};
    for (int b = 0; b < MOST_BUFFERS; b++)
        if (problem->buffers[b].access & OUTPUT)
            answer.data[b] = home_of(arrays, b);
    for (int m = 0; m < MOST_METRICS; m++)
        answer.metrics[m] = NAN;
    return answer;
}

/* A host that can map the card's memory, as on GH200, leaves pages that prefer the card where they are. The
 * answer then crosses the link only as it is read. */
static int64_t reading_step(const struct trial *trial)
{
    const struct device *device = trial->problem.device;
    const bool stays = device->coherent && !device->integrated && trial->mode->advised &&
                       trial->advice == ADVICE_PREFERRED_DEVICE;
    return stays ? LINE_BYTES : PAGE_BYTES;
}

static void touch(const volatile char *data, int64_t bytes, int64_t step)
{
    for (int64_t at = 0; at < bytes; at += step)
        (void)data[at];
    (void)data[bytes - 1];
}

void arrays_collect(struct arrays *arrays)
{
    arrays->collected = true;
    for (int b = 0; b < trial_buffer_count(arrays->trial); b++)
        if (arrays->managed[b] && declared(arrays, b)->access & OUTPUT)
            touch(home_of(arrays, b), trial_home(arrays->trial, b).bytes, reading_step(arrays->trial));
    if (arrays->trial->experiment->combine) {
        const struct answer answer = arrays_answer(arrays);
        arrays->trial->experiment->combine(&answer);
    }
}

void arrays_release(struct arrays *arrays)
{
    if (arrays->trial->experiment->release)
        arrays->trial->experiment->release();
    release_managed(arrays);
}
