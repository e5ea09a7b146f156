#include "analysis/compare/goals.h"

#include <math.h>

#include "analysis/compare/change.h"
#include "analysis/table/best.h"
#include "util/mem.h"

static struct column_spec spec_in(const struct source *source, enum side side, const struct column *column)
{
    const struct column *own = frame_find(&source->runs[side]->points, column->name);
    return own ? own->spec : (struct column_spec){.units = ""};
}

/* An old run may be from before the config said so. */
static enum better stated_better(const struct source *source, const struct column *column)
{
    const enum better new = spec_in(source, SIDE_NEW, column).better;
    return new ? new : spec_in(source, SIDE_OLD, column).better;
}

static bool units_differ(const struct source *source, const struct column *column)
{
    const char *old = spec_in(source, SIDE_OLD, column).units, *new = spec_in(source, SIDE_NEW, column).units;
    return *old && *new && !same(old, new);
}

static void add_goal(struct goals *goals, struct sort_key goal)
{
    for (size_t i = 0; i < goals->count; i++)
        if (goals->items[i].column == goal.column)
            return;
    *PUSH(goals->items, goals->count) = goal;
}

static int add_asked(const struct source *source, const char *text, struct goals *goals, struct error *error)
{
    struct sort_key goal = {.column = frame_find(source->frame, text)};
    if (goal.column && stated_better(source, goal.column))
        goal.descending = stated_better(source, goal.column) == BETTER_HIGHER;
    else if (best_parse_goal(source->frame, text, &goal, error) < 0)
        return -1;
    if (units_differ(source, goal.column))
        return fail(error, "it is in %s in the old run, and in %s in the new",
                    spec_in(source, SIDE_OLD, goal.column).units,
                    spec_in(source, SIDE_NEW, goal.column).units);
    add_goal(goals, goal);
    return 0;
}

int goals_choose(const struct source *source, const struct words *asked, struct goals *goals,
                 struct error *error)
{
    AUTO_WORDS names = {0};
    for (size_t i = 0; i < asked->count; i++)
        words_split(&names, asked->items[i], ",");
    for (size_t i = 0; i < names.count; i++)
        if (add_asked(source, names.items[i], goals, error) < 0)
            return fail_within(error, "--value %s: ", names.items[i]);
    if (asked->count)
        return names.count ? 0 : fail(error, "--value names no column");
    add_goal(goals, (struct sort_key){source->view.time, false});
    for (size_t c = 0; c < source->frame->column_count; c++) {
        const struct column *column = source->frame->columns[c];
        const enum better better = stated_better(source, column);
        if (better && column->spec.origin <= ORIGIN_CAPTURE && !units_differ(source, column))
            add_goal(goals, (struct sort_key){column, better == BETTER_HIGHER});
    }
    return 0;
}

/* Results do not say which capture `time_from` named, but its numbers are the times, in some unit. */
static bool is_the_time(const struct view *view, const struct column *column, size_t row)
{
    const double value = column_number(column, row), time = column_number(view->time, row);
    static const double units[] = {1e-9, 1e-6, 1e-3, 1, 60, 3600};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (fabs(value * units[i] - time) <= 1e-12 * time)
            return true;
    return false;
}

static bool says_more_than_time(const struct source *source, const struct column *column)
{
    for (const size_t *row = source->points.items; row < source->points.items + source->points.count; row++)
        if (column_get(column, *row).type != VALUE_NONE && !is_the_time(&source->view, column, *row))
            return true;
    return false;
}

void goals_name_unjudged(const struct source *source, bool asked, const struct column_list *judged,
                         struct words *sentences)
{
    enum { NOT_ASKED, NO_DIRECTION, OTHER_UNITS, NO_NUMBERS, REASONS };
    static const char *const reasons[REASONS] = {
        [NOT_ASKED] = "left out by --value, or with no number in both runs",
        [NO_DIRECTION] = "no `better` in the config; add it, or give --value max:NAME or min:NAME",
        [OTHER_UNITS] = "the runs have different units",
        [NO_NUMBERS] = "no point has a number in both runs",
    };
    struct text names[REASONS] = {0};
    for (size_t c = 0; c < source->frame->column_count; c++) {
        const struct column *column = source->frame->columns[c];
        const bool stated = stated_better(source, column);
        if (column->spec.origin != ORIGIN_CAPTURE || column_list_has(judged, column) ||
            !(stated || says_more_than_time(source, column)))
            continue;
        const int reason = asked                          ? NOT_ASKED
                           : !stated                      ? NO_DIRECTION
                           : units_differ(source, column) ? OTHER_UNITS
                                                          : NO_NUMBERS;
        text_add_item(&names[reason], ", ", column->name);
    }
    for (int reason = 0; reason < REASONS; reason++) {
        if (names[reason].length)
            words_addf(sentences, "not judged: %s (%s)", names[reason].data, reasons[reason]);
        text_free(&names[reason]);
    }
}

static bool time_is_captured(const struct source *source, size_t row)
{
    for (size_t c = 0; c < source->frame->column_count; c++) {
        const struct column *column = source->frame->columns[c];
        if (column->spec.origin == ORIGIN_CAPTURE && is_the_time(&source->view, column, row))
            return true;
    }
    return false;
}

static bool has_time(const struct source *source, size_t row)
{
    return row != UNMATCHED && !isnan(column_number(source->view.time, row));
}

void goals_name_mixed_clocks(const struct source *source, const struct matches *matches,
                             struct words *sentences)
{
    size_t mixed = 0;
    for (size_t i = 0; i < matches->count; i++) {
        const size_t old = matches->items[i].row[SIDE_OLD], new = matches->items[i].row[SIDE_NEW];
        mixed += has_time(source, old) && has_time(source, new) &&
                 time_is_captured(source, old) != time_is_captured(source, new);
    }
    if (mixed)
        words_addf(sentences,
                   "for %zu point%s, one run has a captured time and the other the wall time; "
                   "give both the same `time_from`",
                   mixed, plural(mixed));
}
