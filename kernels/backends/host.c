/* Work on host memory that both back ends need. */
#include <stdlib.h>
#include <string.h>

#include "backend.h"

void host_fill(void *data, enum type type, int64_t count, const struct pattern *pattern)
{
    const struct pattern own = *pattern; /* a copy, which the stores below cannot alias */
#pragma omp parallel for if (count >= WORTH_THREADS) firstprivate(own)
    for (int64_t i = 0; i < count; i++) {
        int32_t value = pattern_value(&own, i);
        if (type == TYPE_I32)
            ((int32_t *)data)[i] = value;
        else if (type == TYPE_F32)
            ((float *)data)[i] = (float)value;
        else
            ((double *)data)[i] = value;
    }
}

void host_stamp(void *data, size_t bytes, uint32_t word)
{
    size_t count = bytes / sizeof word;
    uint32_t *words = data;
#pragma omp parallel for simd if (parallel : count >= WORTH_THREADS)
    for (size_t i = 0; i < count; i++)
        words[i] = word;
    memcpy(words + count, &word, bytes % sizeof word);
}

void *host_allocate(size_t bytes)
{
    void *data;
    return posix_memalign(&data, 4096, bytes) == 0 ? data : NULL;
}
