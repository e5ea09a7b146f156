/* What the files of the cuda back end have in common. */
#ifndef BACKENDS_CUDA_SHARED_H
#define BACKENDS_CUDA_SHARED_H

#include <cuda_runtime_api.h>

#include "backend.h"
#include "modules.h"

#ifdef __cplusplus
extern "C" {
#endif

/* CUDA_VISIBLE_DEVICES, which SLURM sets, decides which card this is. */
enum { THE_DEVICE = 0 };

/* An enum cause. */
int cuda_cause(cudaError_t status);
/* Keeps the first failure for `check` to report. True on success. */
bool cuda_note(cudaError_t status, const char *doing);
/* As cuda_note, but running out of memory is no failure of the device. */
bool cuda_note_allocation(cudaError_t status, const char *doing);

/* device.c: starts the context, or says why there is none. */
int cuda_open_device(struct device *device, struct error *error);
struct gpu_listing;
int cuda_list_gpus(struct gpu_listing *listing, struct error *error);
/* 0 if the card lacks it. */
int cuda_attribute(enum cudaDeviceAttr which);
int cuda_attribute_of(int ordinal, enum cudaDeviceAttr which);

/* memory.c. An ordinary card has the free memory that CUDA gives. */
void cuda_note_memory_kind(const struct device *device);
int64_t cuda_free_memory(void);
/* The part of a card's memory that the page cache fills, and would give up. */
int64_t cuda_page_cache(int ordinal);

/* kernels.cu */
void cuda_launch_fill(void *data, enum type type, int64_t count, const struct pattern *pattern, void *stream);
void cuda_launch_stamp(void *data, size_t bytes, uint32_t word, void *stream);
/* As `fill` and `compare` of modules.h. */
void cuda_launch_filling(void *data, int64_t first, int64_t count, const struct filling *filling,
                         void *stream);
void cuda_launch_compare(const void *got, const void *wanted, int64_t first, int64_t count,
                         const struct tolerance *tolerance, struct mismatches *found, void *stream);
/* Uploads this many bytes of pinned memory to a place that nothing reads. Gives the seconds that it took. */
enum { TRIAL_UPLOAD_BYTES = 256 << 10 };
double cuda_trial_upload(const void *from);
/* Spins until *gate, in pinned memory, has reached `ticket`, or the time is up. */
void cuda_launch_spin(const volatile uint64_t *gate, uint64_t ticket, double timeout, void *stream);

#ifdef __cplusplus
}
#endif

#endif
