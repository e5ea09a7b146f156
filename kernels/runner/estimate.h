/* What a point will cost, judged without a device, for the driver to pack jobs by. */
#ifndef RUNNER_ESTIMATE_H
#define RUNNER_ESTIMATE_H

#include "backend.h"
#include "runner/session.h"

struct estimate {
    double cost;        /* seconds */
    int64_t host_bytes; /* the runner's own needs included */
    int64_t reuse;      /* if not 0: it can take over the arrays of a larger point with the same number */
    int64_t held[SPACE_COUNT]; /* kept from the previous request, whose buffers a point may reuse */
};

/* `gpu_memory` is 0 if unknown. Fails for a request that names no point; one that will be skipped is cheap.
 */
int estimate_request(const struct request *request, int64_t gpu_memory, struct estimate *estimate,
                     struct error *error);

#endif
