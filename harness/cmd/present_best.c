#include "cmd/present_best.h"

#include <string.h>

#include "cmd/present_groups.h"
#include "util/mem.h"

/* `descending` says that the largest is best. */
static int parse_goal(const struct frame *points, const char *text, struct sort_key *goal,
                      struct error *error)
{
    const bool largest = starts_with(text, "max:"), directed = largest || starts_with(text, "min:");
    goal->column = query_find_column(points, directed ? strchr(text, ':') + 1 : text, error);
    if (!goal->column)
        return -1;
    const char *units = goal->column->spec.units, *per = strrchr(units, '/');
    const bool rate = per && same(per, "/s");
    if (!directed && !rate && !same(units, UNITS_SECONDS))
        return fail(error, "it is neither a time nor a rate, so say which end is best: min:%s or max:%s",
                    text, text);
    goal->descending = directed ? largest : rate;
    return 0;
}

/* A point stands by its middle repeat, not its luckiest. A group with no value keeps a row, which says why.
 */
static size_t best_row(const struct view *view, const struct sort_key *goal, const struct rows *group)
{
    AUTO_GROUPS points = groups_by(NULL, group);
    AUTO_QUERY settings = {0};
    groups_split_points(&points, view, &settings);
    size_t best = group->items[0];
    bool any = false;
    for (size_t i = 0, row; i < points.count; i++) {
        if (!middle_row(view, goal->column, &points.items[i], &row))
            continue;
        const int order = value_compare(column_get(goal->column, row), column_get(goal->column, best));
        if (!any || (goal->descending ? order > 0 : order < 0))
            best = row;
        any = true;
    }
    return best;
}

int keep_best(const struct frame *points, const struct options *options, struct rows *rows,
              struct error *error)
{
    const char *best = option_value(options, OPTION_BEST);
    const struct words *per = &options->given[OPTION_PER];
    if (!best)
        return per->count ? fail(error, "--per goes with --best, as in --best time_median --per size") : 0;
    struct sort_key goal;
    if (parse_goal(points, best, &goal, error) < 0)
        return fail_within(error, "--best %s: ", best);
    AUTO_QUERY keys = {.points = points};
    for (size_t i = 0; i < per->count; i++)
        if (query_add_columns(&keys, per->items[i], error) < 0)
            return fail_within(error, "--per %s: ", per->items[i]);

    const struct view view = view_of(points);
    AUTO_GROUPS groups = groups_by(view.experiment, rows);
    for (size_t i = 0; i < keys.column_count; i++)
        groups_split(&groups, &view, keys.columns[i]);
    AUTO_FREE bool *wins = xcalloc(points->rows, sizeof *wins);
    for (size_t i = 0; i < groups.count; i++)
        wins[best_row(&view, &goal, &groups.items[i])] = true;
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (wins[rows->items[i]])
            rows->items[count++] = rows->items[i];
    rows->count = count;
    return 0;
}
