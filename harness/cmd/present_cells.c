#include "cmd/present_cells.h"

static void print_plain_cell(struct table *table, struct value value)
{
    if (value.type == VALUE_INTEGER)
        table_integer(table, value.as.integer);
    else if (value.type == VALUE_REAL)
        table_real(table, value.as.real);
    else
        table_text(table, value.type == VALUE_TEXT ? value.as.text : NULL);
}

void print_cell(struct table *table, enum table_format format, const struct view *view,
                const struct column *column, size_t row)
{
    if (!table_format_readable(format)) {
        print_plain_cell(table, column_get(column, row));
        return;
    }
    AUTO_TEXT text = {0};
    add_readable_cell(&text, view, column, row);
    table_text(table, text_get(&text));
}
