/* Sharing points out among jobs. */
#ifndef LAUNCH_PACK_H
#define LAUNCH_PACK_H

#include "record/batch.h"
#include "record/plan.h"

struct pack_limits {
    double seconds;    /* a job's time limit; 0 for none */
    size_t points;     /* a job; 0 for any number */
    bool by_memory;    /* keep points apart whose jobs should ask for very different memory */
    size_t most_tasks; /* a group; 0 for any number. Beyond it, tasks are merged, or else left out */
    bool may_merge;
    bool as_planned; /* a node's points keep the order of their rows */
};

/* Tasks that can share a script. */
struct pack_group {
    int node;           /* as in a plan's row */
    int64_t host_bytes; /* the most that a point needs; 0 if that is not known */
    struct task *tasks;
    size_t task_count;
};

struct packing {
    struct pack_group *groups;
    size_t count;
};

#define AUTO_PACKING __attribute__((cleanup(packing_free))) struct packing

struct packing pack(const struct plan *plan, const size_t *rows, size_t count,
                    const struct pack_limits *limits);
void packing_free(struct packing *packing);

#endif
