/* An upload beside work that does not need it, on the host or in a kernel. Overlapped, the two take as long
 * as the longer; but a copy from pageable memory holds up the host, so there is little to gain. */
#include "experiments/churn.h"
#include "experiments/own_block.h"
#include "experiments/support.h"

namespace
{

enum { WORDS, WORKED };
enum { BESIDE, STEPS, MEMORY };
enum { HOST, KERNEL };
enum { SERIAL, OVERLAPPED, COMPARED };
enum { HIDDEN };

void lay_out(problem *p)
{
    /* On current links and clocks, this makes work and copy about as long as each other. */
    if (p->own[STEPS] == UNSET)
        p->own[STEPS] = divide_up(p->n, 16);
    p->items = p->n;
    p->buffers[WORDS] = {SLICED, OUTPUT, 4, {1, 1, 1 << 30}};
    p->buffers[WORKED] = {PARTIAL, OUTPUT, 4};
    p->bytes = p->own_memory.host = 4 * p->n;
    p->seconds = p->bytes / 10e9 + p->own[STEPS] * 3e-9;
}

uint32_t start_of_work(const problem *p)
{
    return p->buffers[WORKED].pattern.seed;
}

int check(answer *got, error *why)
{
    const problem *p = got->problem;
    if (expect_each("worked", (const uint32_t *)got->data[WORKED], 0, 1, why,
                    [=](int64_t) { return churn_expected(start_of_work(p), p->own[STEPS]); }) < 0)
        return -1;
    return expect_output(got, WORDS, "uploaded", why, [=](int64_t i) { return input_at(p, WORDS, i); });
}

#ifdef __CUDACC__

own_block source;
void *work_stream;

__global__ void keep_busy(uint32_t *worked, uint32_t start, uint32_t factor, int64_t steps)
{
    *worked = churn(start, factor, steps);
}

void release()
{
    source.release();
    if (work_stream)
        backend.stream_destroy(work_stream);
    work_stream = nullptr;
}

int prepare(const chunk *all, error *why)
{
    const problem *p = all->problem;
    release();
    work_stream = backend.stream_create();
    if (source.allocate(p->own[MEMORY], 4 * p->n, why) < 0)
        return -1;
    host_fill(source.data, TYPE_I32, p->n, &p->buffers[WORDS].pattern);
    return 0;
}

void start_copy(const chunk *all)
{
    backend.copy(all->data[WORDS], source.data, 4 * all->problem->n, TO_DEVICE, all->stream);
}

/* Gives the answer, if the host works it out. */
uint32_t start_work(const chunk *all)
{
    const problem *p = all->problem;
    if (p->own[BESIDE] == HOST)
        return churn(start_of_work(p), churn_factor, p->own[STEPS]);
    keep_busy<<<1, 1, 0, (cudaStream_t)work_stream>>>((uint32_t *)all->data[WORKED], start_of_work(p),
                                                      churn_factor, p->own[STEPS]);
    return 0;
}

/* Leaves no answer behind. */
int time_apart(const chunk *all, double *copy, double *work, error *why)
{
    stopwatch watch;
    start_copy(all);
    if (backend.finish(why) < 0)
        return -1;
    *copy = watch.seconds();
    start_work(all);
    if (backend.finish(why) < 0)
        return -1;
    *work = watch.seconds() - *copy;
    backend.stamp(all->data[WORDS], 4 * all->problem->n, 0, all->stream);
    backend.stamp(all->data[WORKED], 4, 0, all->stream);
    return backend.finish(why);
}

int sample(const chunk *all, reading *result, error *why)
{
    const problem *p = all->problem;
    double copy = 0, work = 0;
    if (p->variant == COMPARED && time_apart(all, &copy, &work, why) < 0)
        return -1;
    stopwatch watch;
    start_copy(all);
    if (p->variant == SERIAL && backend.finish(why) < 0)
        return -1;
    uint32_t on_host = start_work(all);
    if (backend.finish(why) < 0)
        return -1;
    result->time = watch.seconds();
    if (p->variant == COMPARED)
        result->metrics[HIDDEN] = (copy + work - result->time) / std::min(copy, work);
    if (p->own[BESIDE] == HOST)
        backend.copy(all->data[WORKED], &on_host, sizeof on_host, TO_DEVICE, all->stream);
    return backend.finish(why);
}

#endif

const experiment overlap = {
    .name = "overlap",
    .summary = "an asynchronous copy beside work on the host, or beside a kernel",
    .n = {.help = "4-byte words to upload", .min = 1, .max = INT64_C(1) << 40, .preset = 1 << 24},
    .own_axes =
        {{.name = "beside", .help = "where the work is done", .choices = "host kernel"},
         {.name = "steps",
          .help = "dependent multiply-adds in the work",
          .min = 1,
          .max = INT64_C(1) << 36,
          .unset = "n / 16"},
         {.name = "memory", .help = "the source of the copy", .choices = HOST_KINDS, .preset = KIND_PINNED}},
    .metrics = {{"hidden", "", "with compared: the share of the shorter of the two that cost no time"}},
    .variants = {{"serial"}, {"overlapped"}, {"compared"}},
    .default_variant = "overlapped",
    .lay_out = lay_out,
    .prepare = DEVICE_ONLY(prepare),
    .sample = DEVICE_ONLY(sample),
    .check = check,
    .release = DEVICE_ONLY(release),
};

} // namespace

REGISTER_EXPERIMENT(overlap)
