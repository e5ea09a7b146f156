/* Reads plan.jsonl: a header line, then a line a point. docs/architecture.md gives the format. */
#ifndef RECORD_PLAN_H
#define RECORD_PLAN_H

#include <stdint.h>
#include <stdio.h>

#include "util/error.h"
#include "util/json.h"
#include "util/map.h"

/* The `gpu_index` of a point that may have any of its job's GPUs. */
enum { ANY_GPU = -1 };

/* What scheduling needs to know of a point. */
struct plan_row {
    uint64_t key;   /* what a result must match to be reused */
    uint64_t build; /* names the point's build step; 0 if it has none */
    double cost;    /* estimated seconds */
    int64_t host_bytes;
    int reuse; /* if not 0: it can take over the arrays of a larger point with the same number */
    int sweep, repeat;
    int node;  /* its place in plan.nodes, or -1 */
    bool kept; /* a result of an earlier config: shown, never run */
};

struct plan {
    char *dir; /* absolute */
    json_t *header;
    FILE *file;
    off_t *offsets;
    size_t count;
    /* Filled by plan_index. */
    struct plan_row *rows;
    struct map row_of_key;
    struct words nodes;
};

/* Reads the header and finds the lines, without parsing them. Holds the file open, so that it stays
 * whole even if another plan replaces it. */
struct plan *plan_open(const char *dir, struct error *error);
int plan_index(struct plan *plan, struct error *error);
void plan_close(struct plan *plan);

/* A new reference. */
json_t *plan_point(const struct plan *plan, size_t row, struct error *error);
/* Borrowed; NULL if the header has no such sweep. */
json_t *plan_sweep(const struct plan *plan, int64_t index);
/* What a health run's plan says of its visits, borrowed; NULL for any other plan. */
json_t *plan_fleet(const struct plan *plan);
/* Changes whenever the rows do. */
const char *plan_token(const struct plan *plan);

#endif
