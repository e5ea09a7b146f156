#include "runner/modes.h"

static void copy(const struct transfer *transfer)
{
    if (transfer->direction == TO_DEVICE)
        backend.copy(transfer->device, transfer->home, transfer->bytes, TO_DEVICE, transfer->stream);
    else
        backend.copy(transfer->home, transfer->device, transfer->bytes, TO_HOST, transfer->stream);
}

static void prefetch(const struct transfer *transfer)
{
    managed_backend.prefetch(transfer->home, transfer->bytes, transfer->direction, transfer->stream);
}

/* Outputs are prefetched too, or the kernel would fault on each of their pages. */
const struct mode modes[MEMORY_COUNT] = {
    [MEMORY_DEVICE] = {"device", SPACE_DEVICE},
    [MEMORY_PAGEABLE] = {"pageable", SPACE_PAGEABLE, .staged = true, .sends = INPUT, .move = copy},
    [MEMORY_PINNED] = {"pinned", SPACE_PINNED, .staged = true, .sends = INPUT, .move = copy},
    [MEMORY_MAPPED] = {"mapped", SPACE_PINNED},
    [MEMORY_MANAGED] = {"managed", SPACE_MANAGED},
    [MEMORY_MANAGED_PREFETCH] = {"managed_prefetch", SPACE_MANAGED, .sends = IN_PLACE, .move = prefetch},
    [MEMORY_MANAGED_ADVISE] = {"managed_advise", SPACE_MANAGED, .advised = true},
};
