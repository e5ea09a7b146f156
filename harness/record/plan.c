#include "record/plan.h"

#include <errno.h>
#include <stdlib.h>

#include "record/format.h"
#include "util/fs.h"
#include "util/hash.h"
#include "util/mem.h"

static int read_plan(struct plan *plan, const char *dir, struct error *error)
{
    AUTO_FREE char *path = xformat("%s/plan.jsonl", dir);
    plan->file = fopen(path, "re");
    if (!plan->file && (errno == ENOENT || errno == ENOTDIR))
        return fail(error, "%s is not a run folder: %s", dir,
                    fs_exists(dir) ? "it has no plan.jsonl" : "it does not exist");
    if (!plan->file)
        return fail_errno(error, "cannot read %s", path);
    plan->header = read_json_line(plan->file);
    int64_t format = get_integer(plan->header, "format", 0);
    if (format < 1)
        return fail(error, "%s is damaged, or is not a gpusweep plan", path);
    if (format > RUN_FORMAT)
        return fail(error, "%s has format %lld, and this gpusweep reads up to %d; use gpusweep %s or later",
                    path, (long long)format, RUN_FORMAT, get_text(plan->header, "gpusweep", "?"));
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    off_t offset = ftello(plan->file);
    for (ssize_t length; (length = getline(&line, &capacity, plan->file)) > 0; offset += length)
        *PUSH(plan->offsets, plan->count) = offset;
    int64_t expected = get_integer(plan->header, "points", -1);
    if ((int64_t)plan->count != expected)
        return fail(error, "%s is damaged: it holds %zu of %lld points", path, plan->count,
                    (long long)expected);
    return 0;
}

struct plan *plan_open(const char *dir, struct error *error)
{
    struct plan *plan = xcalloc(1, sizeof *plan);
    plan->dir = path_absolute(dir);
    if (read_plan(plan, dir, error) == 0)
        return plan;
    plan_close(plan);
    return NULL;
}

json_t *plan_point(const struct plan *plan, size_t row, struct error *error)
{
    json_t *point = NULL;
    if (row < plan->count && fseeko(plan->file, plan->offsets[row], SEEK_SET) == 0)
        point = read_json_line(plan->file);
    uint64_t key;
    if (parse_hash(get_text(point, "key", ""), &key) && plan_sweep(plan, get_integer(point, "sweep", -1)))
        return point;
    json_decref(point);
    error_set(error, "%s/plan.jsonl is damaged at line %zu", plan->dir, row + 2);
    return NULL;
}

static int node_place(struct plan *plan, const char *node)
{
    if (!node)
        return -1;
    if (plan->nodes.count && same(plan->nodes.items[plan->nodes.count - 1], node))
        return (int)plan->nodes.count - 1;
    if (words_find(&plan->nodes, node) < 0)
        words_add(&plan->nodes, node);
    return (int)words_find(&plan->nodes, node);
}

int plan_index(struct plan *plan, struct error *error)
{
    plan->rows = xcalloc(plan->count, sizeof *plan->rows);
    for (size_t i = 0; i < plan->count; i++) {
        json_auto_t *point = plan_point(plan, i, error);
        if (!point)
            return -1;
        struct plan_row *row = &plan->rows[i];
        *row = (struct plan_row){
            .cost = get_real(point, "cost", 1),
            .host_bytes = get_integer(point, "host_bytes", 0),
            .reuse = (int)get_integer(point, "reuse", 0),
            .sweep = (int)get_integer(point, "sweep", 0),
            .repeat = (int)get_integer(point, "repeat", 0),
            .node = node_place(plan, get_text(point, "node", NULL)),
        };
        row->kept = get_flag(plan_sweep(plan, row->sweep), "kept");
        parse_hash(get_text(point, "key", ""), &row->key);
        parse_hash(get_text(point, "build_id", ""), &row->build);
        map_add(&plan->row_of_key, row->key, i);
    }
    return 0;
}

json_t *plan_sweep(const struct plan *plan, int64_t index)
{
    return index < 0 ? NULL : json_array_get(json_object_get(plan->header, "sweeps"), (size_t)index);
}

json_t *plan_fleet(const struct plan *plan)
{
    return json_object_get(plan->header, "fleet");
}

const char *plan_token(const struct plan *plan)
{
    return get_text(plan->header, "token", "");
}

void plan_close(struct plan *plan)
{
    if (!plan)
        return;
    close_pointee(&plan->file);
    json_decref(plan->header);
    map_free(&plan->row_of_key);
    words_free(&plan->nodes);
    free(plan->rows);
    free(plan->offsets);
    free(plan->dir);
    free(plan);
}
