#include "cmd/present_layout.h"

void layout_print_heading(const struct layout *layout, enum table_format format)
{
    table_print_prose(stdout, format, format == TABLE_MARKDOWN ? "### " : "", text_get(&layout->heading));
    putchar('\n');
}
