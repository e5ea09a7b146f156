/* Lets the managed modes run with real kernels on a GPU where managed memory is forbidden. It hands out
 * mapped pinned memory, and only counts prefetches, advice and attachments. Such times would mislead, so
 * this runner reports none. */
#include "stand_in.h"

#include <string.h>

#include "runner/session.h"

static json_int_t allocations, frees, prefetches, advices, attachments;

cudaError_t stand_in_allocate(void **devPtr, size_t size, unsigned flags)
{
    (void)flags;
    cudaError_t status = cudaHostAlloc(devPtr, size, cudaHostAllocMapped);
    if (status == cudaSuccess) {
        memset(*devPtr, 0, size); /* as new pages are */
        allocations++;
    }
    return status;
}

cudaError_t stand_in_free(void *devPtr)
{
    frees++;
    return cudaFreeHost(devPtr);
}

#if CUDART_VERSION >= 13000
typedef struct cudaMemLocation place;

cudaError_t stand_in_prefetch(const void *devPtr, size_t count, place location, unsigned flags,
                              cudaStream_t stream)
{
    (void)flags;
#else
typedef int place;

cudaError_t stand_in_prefetch(const void *devPtr, size_t count, place location, cudaStream_t stream)
{
#endif
    (void)devPtr, (void)count, (void)location, (void)stream;
    prefetches++;
    return cudaSuccess;
}

cudaError_t stand_in_advise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice, place location)
{
    (void)devPtr, (void)count, (void)advice, (void)location;
    advices++;
    return cudaSuccess;
}

cudaError_t stand_in_attach(cudaStream_t stream, void *devPtr, size_t length, unsigned flags)
{
    (void)stream, (void)devPtr, (void)length, (void)flags;
    attachments++;
    return cudaSuccess;
}

/* The linker's --wrap sends the runner's calls to these. */
int __real_policy_apply_environment(struct policy *policy, struct error *error);
json_t *__real_session_measure(struct session *session, const struct request *request,
                               struct samples *samples);

/* GPUSWEEP_MANAGED limits managed memory, of which there is none here. The limit on host memory stays. */
int __wrap_policy_apply_environment(struct policy *policy, struct error *error)
{
    enum managed_level before = policy->environment;
    int result = __real_policy_apply_environment(policy, error);
    policy->environment = before;
    return result;
}

json_t *__wrap_session_measure(struct session *session, const struct request *request,
                               struct samples *samples)
{
    allocations = frees = prefetches = advices = attachments = 0;
    /* There is no paging to count. */
    struct request untraced = *request;
    untraced.measure.trace = false;
    json_t *line = __real_session_measure(session, &untraced, samples);
    samples_free(samples);
    json_object_del(line, "spent");
    json_object_del(line, "precise");
    json_object_set_new(line, "stand_in",
                        json_pack("{sI sI sI sI sI}", "allocate", allocations, "free", frees, "prefetch",
                                  prefetches, "advise", advices, "attach", attachments));
    return line;
}
