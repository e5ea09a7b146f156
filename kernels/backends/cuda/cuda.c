/* The cuda back end, over the runtime API. Managed memory is in managed.c. */
#include <stdlib.h>

#include "backends/cuda/shared.h"
#include "record/cause.h"
#include "util/units.h"

/* Far longer than queueing a sample takes. It expires only under a tool that serialises launches. */
static const double hold_timeout = 0.05;

/* On an H100 a trial upload takes 14 us, or over 1 ms while the driver wipes memory at 400 GB/s. */
static const double quick_upload = 400e-6, slowest_wiping = 100e9;

static struct {
    cudaError_t status;
    const char *doing;
} failure;

static struct {
    /* A held stream waits for this to reach the ticket that it was given. */
    volatile uint64_t gate;
    char trial_upload[TRIAL_UPLOAD_BYTES];
} * pinned;
static uint64_t last_ticket;
/* Seconds to wipe the whole card; 0 once uploads have stayed slow for longer, and so for another reason. */
static double patience;

int cuda_cause(cudaError_t status)
{
    switch (status) {
    case cudaErrorMemoryAllocation:
        return CAUSE_GPU_MEMORY;
    case cudaErrorNotSupported:
        return CAUSE_UNSUPPORTED;
    case cudaErrorDevicesUnavailable:
        return CAUSE_GPU_BUSY;
    case cudaErrorNoDevice:
    case cudaErrorStubLibrary:
        return CAUSE_NO_GPU;
    case cudaErrorInsufficientDriver:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
        return CAUSE_RUNNER_MISMATCH;
    default:
        return CAUSE_GPU_ERROR;
    }
}

int experiment_fail_cuda(struct error *error, int status, const char *what)
{
    return fail_as(error, cuda_cause(status), "%s failed: %s", what, cudaGetErrorString(status));
}

bool cuda_note(cudaError_t status, const char *doing)
{
    if (status != cudaSuccess && failure.status == cudaSuccess) {
        failure.status = status;
        failure.doing = doing;
    }
    return status == cudaSuccess;
}

bool cuda_note_allocation(cudaError_t status, const char *doing)
{
    if (status != cudaErrorMemoryAllocation)
        return cuda_note(status, doing);
    cudaGetLastError();
    return false;
}

static int cuda_check(struct error *error)
{
    cuda_note(cudaGetLastError(), "launching a kernel");
    cudaError_t status = failure.status;
    if (status == cudaSuccess)
        return 0;
    failure.status = cudaSuccess;
    const enum cause cause = cuda_cause(status);
    const char *advice = "; this runner was built for " CUDA_BUILD ": rebuild with this card's CUDA_ARCH";
    return fail_as(error, cause, "CUDA failed while %s: %s (%s)%s", failure.doing, cudaGetErrorString(status),
                   cudaGetErrorName(status), cause == CAUSE_RUNNER_MISMATCH ? advice : "");
}

static int cuda_finish(struct error *error)
{
    cuda_note(cudaGetLastError(), "launching a kernel");
    cuda_note(cudaDeviceSynchronize(), "running a kernel or a copy");
    return cuda_check(error);
}

static void *cuda_allocate(enum space space, size_t bytes)
{
    void *data = NULL;
    if (space == SPACE_PAGEABLE)
        return host_allocate(bytes);
    /* With unified addressing, which every supported card has, kernels use the host's pointer as it is. */
    cudaError_t status =
        space == SPACE_PINNED ? cudaHostAlloc(&data, bytes, cudaHostAllocMapped) : cudaMalloc(&data, bytes);
    return cuda_note_allocation(status, "allocating memory") ? data : NULL;
}

static void cuda_release(enum space space, void *data)
{
    if (space == SPACE_PAGEABLE)
        free(data);
    else
        cuda_note(space == SPACE_PINNED ? cudaFreeHost(data) : cudaFree(data), "freeing memory");
}

/* The driver wipes freed memory with the engine that uploads, and no call tells when it has finished. */
static void cuda_settle(void)
{
    double waited = 0;
    for (int quick_in_a_row = 0; quick_in_a_row < 2 && patience > 0;) {
        const double took = cuda_trial_upload(pinned->trial_upload);
        quick_in_a_row = took < quick_upload ? quick_in_a_row + 1 : 0;
        waited += took;
        if (waited > patience)
            patience = 0;
    }
}

static int cuda_open(struct device *device, struct error *error)
{
    failure.status = cudaSuccess;
    if (cuda_open_device(device, error) < 0)
        return -1;
    cuda_note_memory_kind(device);
    patience = (double)device->memory / slowest_wiping;
    pinned = cuda_allocate(SPACE_PINNED, sizeof *pinned);
    if (!pinned)
        return cuda_check(error) < 0 ? -1 : fail_as(error, CAUSE_HOST_MEMORY, "cannot pin any host memory");
    pinned->gate = last_ticket;
    return 0;
}

static void cuda_close(void)
{
    cuda_release(SPACE_PINNED, pinned);
    pinned = NULL;
}

static void *cuda_stream_create(void)
{
    cudaStream_t stream = NULL;
    cuda_note(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    return stream;
}

static void cuda_stream_destroy(void *stream)
{
    cuda_note(cudaStreamDestroy(stream), "destroying a stream");
}

static void *cuda_event_create(void)
{
    cudaEvent_t event = NULL;
    cuda_note(cudaEventCreate(&event), "creating an event");
    return event;
}

static void cuda_event_destroy(void *event)
{
    cuda_note(cudaEventDestroy(event), "destroying an event");
}

static double cuda_seconds_between(void *earlier, void *later)
{
    float milliseconds = 0;
    cuda_note(cudaEventElapsedTime(&milliseconds, earlier, later), "reading an event's time");
    return milliseconds / 1e3;
}

static void cuda_record(void *event, void *stream)
{
    cuda_note(cudaEventRecord(event, stream), "recording an event");
}

static void cuda_await(void *event, void *stream)
{
    cuda_note(cudaStreamWaitEvent(stream, event, 0), "ordering streams");
}

static void cuda_copy(void *to, const void *from, size_t bytes, enum direction direction, void *stream)
{
    enum cudaMemcpyKind kind = direction == TO_DEVICE ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    cuda_note(cudaMemcpyAsync(to, from, bytes, kind, stream), "copying");
}

static void cuda_hold(void *stream)
{
    cuda_launch_spin(&pinned->gate, ++last_ticket, hold_timeout, stream);
}

static void cuda_let_go(void)
{
    pinned->gate = last_ticket;
}

const struct backend backend = {
    .name = "cuda",
    .build = CUDA_BUILD,
    .pace =
        {.memory = 2500e9,
         .flops = 40e12,
         .link = 40e9,
         .allocation =
             {[SPACE_DEVICE] = 200e9, [SPACE_PAGEABLE] = 4e9, [SPACE_PINNED] = 2e9, [SPACE_MANAGED] = 2e9},
         .launch = 10e-6,
         .own_memory = 768 * MIB},
    .open = cuda_open,
    .close = cuda_close,
    .check = cuda_check,
    .finish = cuda_finish,
    .free_memory = cuda_free_memory,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .settle = cuda_settle,
    .stream_create = cuda_stream_create,
    .stream_destroy = cuda_stream_destroy,
    .event_create = cuda_event_create,
    .event_destroy = cuda_event_destroy,
    .seconds_between = cuda_seconds_between,
    .record = cuda_record,
    .await = cuda_await,
    .copy = cuda_copy,
    .fill = cuda_launch_fill,
    .stamp = cuda_launch_stamp,
    .hold = cuda_hold,
    .let_go = cuda_let_go,
};
