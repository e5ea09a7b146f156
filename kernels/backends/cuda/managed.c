/* Every managed-memory call there is. A build with GPUSWEEP_MANAGED=off links managed_off.c instead. */
#include "backends/cuda/shared.h"

/* CUDA 13 names a place with a struct, where CUDA 12 takes a device's number. */
#if CUDART_VERSION >= 13000
static struct cudaMemLocation place(enum direction direction)
{
    return (struct cudaMemLocation){
        direction == TO_HOST ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, THE_DEVICE};
}

static cudaError_t start_prefetch(void *data, size_t bytes, enum direction direction, void *stream)
{
    return cudaMemPrefetchAsync(data, bytes, place(direction), 0, stream);
}
#else
static int place(enum direction direction)
{
    return direction == TO_HOST ? cudaCpuDeviceId : THE_DEVICE;
}

static cudaError_t start_prefetch(void *data, size_t bytes, enum direction direction, void *stream)
{
    return cudaMemPrefetchAsync(data, bytes, place(direction), stream);
}
#endif

static void *allocate(size_t bytes)
{
    void *data = NULL;
    cudaError_t status = cudaMallocManaged(&data, bytes, cudaMemAttachGlobal);
    return cuda_note_allocation(status, "allocating managed memory") ? data : NULL;
}

static void release(void *data)
{
    cuda_note(cudaFree(data), "freeing managed memory");
}

static void prefetch(void *data, size_t bytes, enum direction direction, void *stream)
{
    cuda_note(start_prefetch(data, bytes, direction, stream), "prefetching");
}

static void advise(void *data, size_t bytes, enum advice advice)
{
    static const struct {
        enum cudaMemoryAdvise kind;
        enum direction about;
    } calls[] = {
        [ADVICE_PREFERRED_DEVICE] = {cudaMemAdviseSetPreferredLocation, TO_DEVICE},
        [ADVICE_PREFERRED_HOST] = {cudaMemAdviseSetPreferredLocation, TO_HOST},
        [ADVICE_ACCESSED_BY] = {cudaMemAdviseSetAccessedBy, TO_DEVICE},
        [ADVICE_READ_MOSTLY] = {cudaMemAdviseSetReadMostly, TO_DEVICE},
    };
    cuda_note(cudaMemAdvise(data, bytes, calls[advice].kind, place(calls[advice].about)), "giving advice");
}

static void attach(void *data, void *stream)
{
    cuda_note(cudaStreamAttachMemAsync(stream, data, 0, cudaMemAttachSingle), "attaching memory to a stream");
}

const struct managed_backend managed_backend = {
    .allocate = allocate, .release = release, .prefetch = prefetch, .advise = advise, .attach = attach};
