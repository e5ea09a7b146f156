/* Put before backends/cuda/managed.c, this turns each of its managed calls into one of stand_in.c. */
#ifndef TESTS_GPU_STAND_IN_H
#define TESTS_GPU_STAND_IN_H

#define cudaMallocManaged stand_in_allocate
#define cudaFree stand_in_free
#define cudaMemPrefetchAsync stand_in_prefetch
#define cudaMemAdvise stand_in_advise
#define cudaStreamAttachMemAsync stand_in_attach

#include <cuda_runtime_api.h>

#endif
