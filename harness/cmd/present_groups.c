#include "cmd/present_groups.h"

#include <stdlib.h>

#include "util/mem.h"

/* Takes over `rows`. */
static void add_parts(struct groups *parts, const struct column *column, struct rows rows)
{
    const struct groups found = groups_by(column, &rows);
    for (size_t i = 0; i < found.count; i++)
        *PUSH(parts->items, parts->count) = found.items[i];
    free(found.items);
    free(rows.items);
}

static void split_by(struct groups *groups, const struct column *column, const struct column *unless)
{
    struct groups parts = {0};
    for (size_t i = 0; i < groups->count; i++)
        add_parts(&parts, *column_text(unless, groups->items[i].items[0]) ? NULL : column, groups->items[i]);
    free(groups->items);
    *groups = parts;
}

void groups_split(struct groups *groups, const struct view *view, const struct column *column)
{
    const struct column *requested = column && same(column->name, "size") ? view->size_requested : NULL;
    if (requested)
        split_by(groups, requested, NULL);
    split_by(groups, column, requested);
}

static void split_noting(struct groups *groups, const struct view *view, const struct column *column,
                         struct query *settings)
{
    const size_t before = groups->count;
    groups_split(groups, view, column);
    if (groups->count > before)
        query_add_column(settings, column);
}

static bool requested_in_any(const struct groups *groups, const struct view *view, const struct column *axis)
{
    for (size_t i = 0; i < groups->count; i++)
        if (axis_requested(view->points, axis, &groups->items[i]))
            return true;
    return false;
}

static bool varies_in_any(const struct groups *groups, const struct column *column)
{
    for (size_t i = 0; i < groups->count; i++)
        if (column_spread(column, &groups->items[i], NULL) == SPREAD_VARIES)
            return true;
    return false;
}

void groups_split_points(struct groups *groups, const struct view *view, struct query *settings)
{
    static const char *const others[] = {"gpu_memory_limit", "backend", "gpu", "kept", "sweep", "point_id"};
    const struct frame *points = view->points;
    split_noting(groups, view, frame_builtin(points, "run"), settings);
    for (size_t i = 0; i < points->column_count; i++) {
        const struct column *column = points->columns[i];
        if (column->spec.origin == ORIGIN_AXIS && requested_in_any(groups, view, column))
            split_noting(groups, view, column, settings);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const struct column *column = frame_builtin(points, others[i]);
        /* A repeat that never ran has no GPU, and is the same point for all that. */
        if (!same(others[i], "gpu") || varies_in_any(groups, column))
            split_noting(groups, view, column, settings);
    }
}

bool middle_row(const struct view *view, const struct column *column, const struct rows *rows, size_t *row)
{
    AUTO_FREE size_t *valued = xcalloc(rows->count, sizeof *valued);
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (same(column_text(view->status, rows->items[i]), "ok") &&
            column_get(column, rows->items[i]).type != VALUE_NONE)
            valued[count++] = rows->items[i];
    rows_sort(&(struct rows){valued, count}, column);
    *row = count ? valued[(count - 1) / 2] : rows->items[0];
    return count > 0;
}
