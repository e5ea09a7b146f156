#include "fake_cuda.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "backends/cuda/shared.h"
#include "fake_pages.h"
#include "util/mem.h"
#include "util/units.h"

enum kind { DEVICE, PINNED, MANAGED, KINDS };
enum { MOST_BLOCKS = 32 };

static const char *const kind_names[KINDS] = {"device", "pinned", "managed"};

struct fake_cuda fake;
static struct {
    char *data;
    size_t bytes;
} blocks[KINDS][MOST_BLOCKS];
static int streams_made;
static float milliseconds;
static struct paging copied, at_profiler_start;
static struct text joined;

void fake_reset(void)
{
    words_free(&fake.log);
    text_free(&joined);
    fake =
        (struct fake_cuda){.memory = 2 * GIB, .pages_on_demand = true, .driver = CUDART_VERSION, .tick = 1};
    streams_made = 0;
}

static bool first_word_is(const char *line, const char *word)
{
    return starts_with(line, word) && strcspn(line, " ") == strlen(word);
}

PRINTF_LIKE(1, 2) static cudaError_t fake_call(const char *format, ...)
{
    char line[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    words_add(&fake.log, line);
    return fake.failing_call && first_word_is(line, fake.failing_call) ? fake.failure : cudaSuccess;
}

const char *fake_calls(const char *words)
{
    AUTO_WORDS wanted = {0};
    words_split(&wanted, words, " ");
    text_clear(&joined);
    for (size_t i = 0; i < fake.log.count; i++)
        for (size_t w = 0; w < wanted.count; w++)
            if (first_word_is(fake.log.items[i], wanted.items[w]))
                text_add_item(&joined, "; ", fake.log.items[i]);
    return text_get(&joined);
}

static struct label name_of(const void *pointer)
{
    struct label name = {"pageable"};
    for (int kind = 0; kind < KINDS; kind++) {
        for (int i = 0; i < MOST_BLOCKS; i++) {
            size_t offset = (uintptr_t)pointer - (uintptr_t)blocks[kind][i].data;
            if (offset < blocks[kind][i].bytes)
                snprintf(name.text, sizeof name.text, "%s%d%s%.0zu", kind_names[kind], i, offset ? "+" : "",
                         offset);
        }
    }
    return name;
}

static size_t device_bytes(void)
{
    size_t sum = 0;
    for (int i = 0; i < MOST_BLOCKS; i++)
        sum += blocks[DEVICE][i].bytes;
    return sum;
}

size_t fake_unallocated(void)
{
    return fake.memory - fake.taken_by_others - device_bytes();
}

static size_t free_bytes(void)
{
    return fake_unallocated() - pages_on_device();
}

/* What was freed last under each place. CUDA does not promise that new memory is clear. */
static void recycle(int place, char *data, size_t bytes, bool freeing)
{
    static char kept[MOST_BLOCKS][4096];
    if (!fake.recycles)
        return;
    memcpy(freeing ? kept[place] : data, freeing ? data : kept[place], MIN(bytes, sizeof *kept));
}

/* Mapped rather than allocated, so that the memory beyond gpu_memory_limit costs nothing. */
static cudaError_t allocate(enum kind kind, void **data, size_t bytes)
{
    int i = 0;
    while (blocks[kind][i].data)
        i++;
    cudaError_t status = fake_call("allocate_%s %zu", kind_names[kind], bytes);
    if (status != cudaSuccess)
        return status;
    if (kind == DEVICE && bytes > fake_unallocated())
        return cudaErrorMemoryAllocation;
    *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    blocks[kind][i].data = *data;
    blocks[kind][i].bytes = bytes;
    if (kind == MANAGED) {
        recycle(i, *data, bytes, false);
        pages_adopt(*data, bytes);
    }
    pages_shrink_to(fake_unallocated());
    fake.live_objects++;
    fake.most_device_bytes = MAX(fake.most_device_bytes, device_bytes());
    return cudaSuccess;
}

static bool release(enum kind kind, void *data)
{
    for (int i = 0; i < MOST_BLOCKS; i++) {
        if (blocks[kind][i].data == data) {
            fake_call("free_%s %d", kind_names[kind], i);
            if (kind == MANAGED) {
                pages_forget(data);
                recycle(i, data, blocks[kind][i].bytes, true);
            }
            munmap(data, blocks[kind][i].bytes);
            memset(&blocks[kind][i], 0, sizeof blocks[kind][i]);
            fake.live_objects--;
            return true;
        }
    }
    return false;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return allocate(DEVICE, devPtr, size);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    return flags & cudaHostAllocMapped ? allocate(PINNED, pHost, size) : cudaErrorInvalidValue;
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    fake.free_at_managed_allocation = free_bytes();
    return flags == cudaMemAttachGlobal ? allocate(MANAGED, devPtr, size) : cudaErrorInvalidValue;
}

cudaError_t cudaFree(void *devPtr)
{
    return release(DEVICE, devPtr) || release(MANAGED, devPtr) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaFreeHost(void *ptr)
{
    return release(PINNED, ptr) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *free = free_bytes();
    *total = fake.memory;
    return cudaSuccess;
}

static int stream_number(void *stream)
{
    return stream ? *(int *)stream : -1;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    if (!starts_with(name_of(kind == cudaMemcpyHostToDevice ? dst : src).text, "device"))
        return cudaErrorInvalidMemcpyDirection;
    pages_switch(SIDE_COPY, stream);
    memcpy(dst, src, count);
    pages_switch(SIDE_HOST, NULL);
    *(kind == cudaMemcpyHostToDevice ? &copied.to_device : &copied.to_host) += (int64_t)count;
    return fake_call("copy %s>%s %zu s%d", name_of(src).text, name_of(dst).text, count,
                     stream_number(stream));
}

#if CUDART_VERSION >= 13000
typedef struct cudaMemLocation place;

static const char *place_name(place where)
{
    bool ours = where.type == cudaMemLocationTypeDevice && where.id == THE_DEVICE;
    return where.type == cudaMemLocationTypeHost ? "host" : ours ? "gpu" : "nowhere";
}

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, place location, unsigned flags,
                                 cudaStream_t stream)
{
    if (flags)
        return cudaErrorInvalidValue;
#else
typedef int place;

static const char *place_name(place where)
{
    return where == cudaCpuDeviceId ? "host" : where == THE_DEVICE ? "gpu" : "nowhere";
}

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, place location, cudaStream_t stream)
{
#endif
    if (!fake.pages_on_demand)
        return cudaErrorInvalidDevice;
    if (!pages_prefetch(devPtr, count, same(place_name(location), "host") ? TO_HOST : TO_DEVICE))
        return cudaErrorInvalidValue;
    return fake_call("prefetch %s>%s %zu s%d", name_of(devPtr).text, place_name(location), count,
                     stream_number(stream));
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice, place location)
{
    static const char *const names[] = {[cudaMemAdviseSetReadMostly] = "read_mostly",
                                        [cudaMemAdviseSetPreferredLocation] = "prefer",
                                        [cudaMemAdviseSetAccessedBy] = "accessed_by"};
    const enum advice ours = advice == cudaMemAdviseSetReadMostly   ? ADVICE_READ_MOSTLY
                             : advice == cudaMemAdviseSetAccessedBy ? ADVICE_ACCESSED_BY
                             : same(place_name(location), "host")   ? ADVICE_PREFERRED_HOST
                                                                    : ADVICE_PREFERRED_DEVICE;
    if (!pages_advise(devPtr, count, ours))
        return cudaErrorInvalidValue;
    return fake_call("advise %s %zu %s %s", name_of(devPtr).text, count, names[advice], place_name(location));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr, size_t length, unsigned flags)
{
    if (length || flags != cudaMemAttachSingle || !pages_attach(devPtr, stream))
        return cudaErrorInvalidValue;
    return fake_call("attach %s s%d", name_of(devPtr).text, stream_number(stream));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    int *number = xcalloc(1, sizeof *number);
    *number = flags == cudaStreamNonBlocking ? streams_made++ : -1;
    *pStream = (cudaStream_t)number;
    fake.live_objects++;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    free(stream);
    fake.live_objects--;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    *event = xcalloc(1, sizeof(float));
    fake.live_objects++;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    free(event);
    fake.live_objects--;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    *(float *)event = milliseconds += fake.tick;
    return fake_call("record s%d", stream_number(stream));
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    *ms = *(float *)end - *(float *)start;
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    (void)flags;
    return fake_call("wait s%d %s", stream_number(stream),
                     *(float *)event == milliseconds ? "latest" : "older");
}

cudaError_t cudaDeviceSynchronize(void)
{
    pages_synchronise();
    return fake_call("sync");
}

cudaError_t cudaGetLastError(void)
{
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorIllegalAddress ? "an illegal memory access" : "some error";
}

const char *cudaGetErrorName(cudaError_t error)
{
    return error == cudaErrorIllegalAddress ? "cudaErrorIllegalAddress" : "cudaErrorOther";
}

static struct paging moved_since(struct paging start)
{
    const struct paging paged = pages_totals();
    return (struct paging){paged.gpu_faults - start.gpu_faults, paged.cpu_faults - start.cpu_faults,
                           paged.to_device + copied.to_device - start.to_device,
                           paged.to_host + copied.to_host - start.to_host};
}

cudaError_t cudaProfilerStart(void)
{
    at_profiler_start = moved_since((struct paging){0});
    return fake_call("profiler on");
}

cudaError_t cudaProfilerStop(void)
{
    fake.profiled = moved_since(at_profiler_start);
    return fake_call("profiler off");
}

/* In place of kernels.cu. */
void cuda_launch_fill(void *data, enum type type, int64_t count, const struct pattern *pattern, void *stream)
{
    pages_switch(SIDE_KERNEL, stream);
    host_fill(data, type, fake.fills_nothing ? 0 : count, pattern);
    pages_switch(SIDE_HOST, NULL);
    fake_call("fill %s s%d", name_of(data).text, stream_number(stream));
}

void cuda_launch_stamp(void *data, size_t bytes, uint32_t word, void *stream)
{
    pages_switch(SIDE_KERNEL, stream);
    host_stamp(data, bytes, word);
    pages_switch(SIDE_HOST, NULL);
    fake_call("%s %s", word ? "poison" : "zero", name_of(data).text);
}

/* A kernel can address all but pageable memory, and these two are only given the device's. */
static void insist_on_device(const void *data)
{
    if (!starts_with(name_of(data).text, "device"))
        cuda_note(cudaErrorIllegalAddress, "using host memory");
}

void cuda_launch_filling(void *data, int64_t first, int64_t count, const struct filling *filling,
                         void *stream)
{
    (void)stream;
    insist_on_device(data);
    for (int64_t i = 0; i < count; i++)
        number_store(data, filling->type.size, i, filling_bits(filling, first + i));
}

void cuda_launch_compare(const void *got, const void *wanted, int64_t first, int64_t count,
                         const struct tolerance *tolerance, struct mismatches *found, void *stream)
{
    (void)stream;
    insist_on_device(got);
    insist_on_device(wanted);
    const int size = tolerance->type.size;
    for (int64_t i = 0; i < count; i++) {
        if (!numbers_agree(tolerance, number_load(got, size, i), number_load(wanted, size, i))) {
            found->first = MIN(found->first, (unsigned long long)(first + i));
            found->count++;
        }
    }
}

double cuda_trial_upload(const void *from)
{
    const bool slow = fake.wiping > 0;
    fake.wiping -= slow;
    fake_call("trial %s", !starts_with(name_of(from).text, "pinned") ? "broken" : slow ? "slow" : "quick");
    return slow ? 1e-3 : 20e-6;
}

void cuda_launch_spin(const volatile uint64_t *gate, uint64_t ticket, double timeout, void *stream)
{
    /* The gate is open for every earlier ticket, and shut for this one. */
    bool shut = *gate == ticket - 1 && timeout > 0;
    fake_call("%s s%d", shut ? "hold" : "broken_hold", stream_number(stream));
}

cudaError_t fake_kernel(const struct chunk *chunk)
{
    return fake_call("%s %s s%d", chunk->fused ? "fused" : "kernel", name_of(chunk->data[0]).text,
                     stream_number(chunk->stream));
}
