#include "cmd/present_pivot.h"

#include "cmd/present_groups.h"
#include "cmd/present_layout.h"
#include "util/mem.h"

struct pivot {
    struct view view;
    const struct column *const *down;
    size_t down_count;
    const struct column *across, *value;
    enum table_format format;
};

/* Those asked for, then whatever else it takes to leave one point in a cell. True if some cell has repeats.
 */
static bool choose_side(const struct pivot *pivot, const struct rows *rows, struct query *side)
{
    const struct view *view = &pivot->view;
    if (!table_format_readable(pivot->format) && view->experiment)
        query_add_column(side, view->experiment);
    for (size_t i = 0; i < pivot->down_count; i++)
        query_add_column(side, pivot->down[i]);

    AUTO_GROUPS cells = groups_by(NULL, rows);
    groups_split(&cells, view, pivot->across);
    for (size_t i = 0; i < side->column_count; i++)
        groups_split(&cells, view, side->columns[i]);
    groups_split_points(&cells, view, side);

    /* The host's times are marked: by the heading if there is one and it can, else here. */
    const bool headed =
        table_format_readable(pivot->format) && column_spread(view->backend, rows, NULL) == SPREAD_CONSTANT;
    for (size_t i = 0; i < rows->count && !headed && pivot->across != view->backend; i++)
        if (row_on_cpu(view, rows->items[i]))
            query_add_column(side, view->backend);
    return cells.count < rows->count;
}

/* A size across the top is named as it was asked for, since a share has no bytes until its point has run. */
static void add_top_title(struct text *title, const struct pivot *pivot, size_t row)
{
    const char *requested = column_text(pivot->view.size_requested, row);
    struct label room;
    text_addf(title, "%s=", pivot->across->name);
    if (*requested && same(pivot->across->name, "size"))
        text_add(title, requested);
    else if (table_format_readable(pivot->format))
        add_readable_cell(title, &pivot->view, pivot->across, row);
    else
        text_add(title, value_spell(column_get(pivot->across, row), &room));
}

static void print_value(struct table *table, const struct pivot *pivot, const struct rows *cell)
{
    size_t row;
    if (middle_row(&pivot->view, pivot->value, cell, &row)) {
        print_cell(table, pivot->format, &pivot->view, pivot->value, row);
        return;
    }
    const char *status = column_text(pivot->view.status, row);
    table_text(table, table_format_readable(pivot->format) && !same(status, "ok") ? status : NULL);
}

static void print_line_of(struct table *table, const struct pivot *pivot, const struct rows *line,
                          const size_t *place_of_row, size_t width)
{
    AUTO_GROUPS cells = groups_by(NULL, line);
    groups_split(&cells, &pivot->view, pivot->across);
    AUTO_FREE struct rows *placed = xcalloc(width, sizeof *placed);
    for (size_t i = 0; i < cells.count; i++)
        placed[place_of_row[cells.items[i].items[0]]] = cells.items[i];
    for (size_t i = 0; i < width; i++) {
        if (placed[i].count)
            print_value(table, pivot, &placed[i]);
        else
            table_empty(table);
    }
}

static void print_grid(const struct pivot *pivot, const struct query *side, const struct rows *rows)
{
    struct table *table = table_create(stdout, pivot->format);
    AUTO_GROUPS lines = groups_by(NULL, rows);
    for (size_t i = 0; i < side->column_count; i++) {
        const struct column *column = side->columns[i];
        table_add_column(table, column->name, column->spec.type == VALUE_TEXT ? ALIGN_LEFT : ALIGN_RIGHT);
        groups_split(&lines, &pivot->view, column);
    }
    AUTO_GROUPS top = groups_by(NULL, rows);
    groups_split(&top, &pivot->view, pivot->across);
    AUTO_FREE size_t *place_of_row = xcalloc(pivot->view.points->rows, sizeof *place_of_row);
    for (size_t place = 0; place < top.count; place++) {
        AUTO_TEXT title = {0};
        add_top_title(&title, pivot, top.items[place].items[0]);
        table_add_column(table, text_get(&title), ALIGN_RIGHT);
        for (size_t i = 0; i < top.items[place].count; i++)
            place_of_row[top.items[place].items[i]] = place;
    }
    for (const struct rows *line = lines.items; line < lines.items + lines.count; line++) {
        for (size_t i = 0; i < side->column_count; i++) {
            size_t example = line->items[0];
            column_spread(side->columns[i], line, &example);
            print_cell(table, pivot->format, &pivot->view, side->columns[i], example);
        }
        print_line_of(table, pivot, line, place_of_row, top.count);
    }
    table_finish(table);
}

static void print_section(const struct pivot *pivot, const struct rows *rows)
{
    AUTO_QUERY side = {0};
    const bool repeated = choose_side(pivot, rows, &side);
    if (!table_format_readable(pivot->format)) {
        print_grid(pivot, &side, rows);
        return;
    }
    AUTO_LAYOUT layout = layout_of_settings(&pivot->view, rows);
    layout_print_heading(&layout, pivot->format);
    print_grid(pivot, &side, rows);
    AUTO_TEXT note = {0};
    text_add(&note, "Each cell is ");
    add_readable_title(&note, pivot->value);
    text_add(&note, repeated ? ", of the middle repeat." : ".");
    putchar('\n');
    table_print_prose(stdout, pivot->format, "", text_get(&note));
}

int present_pivot(const struct frame *points, const struct options *options, const struct rows *rows,
                  enum table_format format, struct error *error)
{
    const char *names = option_value(options, OPTION_PIVOT), *value = option_value(options, OPTION_VALUE);
    if (option_given(options, OPTION_COLUMNS))
        return fail(error, "a pivot has columns of its own; choose what fills them with --value");
    AUTO_QUERY axes = {.points = points};
    if (query_add_columns(&axes, names, error) < 0)
        return fail_within(error, "--pivot %s: ", names);
    if (axes.column_count < 2)
        return fail(error, "--pivot %s: name the rows and then the columns, such as size,streams", names);
    value = value ? value : "time_median";
    const struct pivot pivot = {.view = view_of(points),
                                .down = axes.columns,
                                .down_count = axes.column_count - 1,
                                .across = axes.columns[axes.column_count - 1],
                                .value = query_find_column(points, value, error),
                                .format = format};
    if (!pivot.value)
        return fail_within(error, "--value %s: ", value);

    if (!table_format_readable(format)) {
        print_section(&pivot, rows);
        return 0;
    }
    AUTO_GROUPS experiments = groups_by(pivot.view.experiment, rows);
    for (size_t i = 0; i < experiments.count; i++) {
        if (i)
            putchar('\n');
        print_section(&pivot, &experiments.items[i]);
    }
    return 0;
}
