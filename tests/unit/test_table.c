#include "scratch_run.h"

#include <math.h>

#include <jansson.h>

#include "ui/table.h"
#include "util/mem.h"

static void fill_mixed(struct table *table)
{
    table_add_column(table, "name", ALIGN_LEFT);
    table_add_column(table, "n", ALIGN_RIGHT);
    table_add_column(table, "rate", ALIGN_RIGHT);
    table_text(table, "é");
    table_integer(table, INT64_C(9007199254740993));
    table_real(table, 0.1);
    table_text(table, "vector_add");
    table_integer(table, -2);
    table_real(table, NAN);
}

static void fill_no_rows(struct table *table)
{
    table_add_column(table, "a", ALIGN_LEFT);
}

static void check_table(enum table_format format, void (*fill)(struct table *), const char *expected)
{
    AUTO_FREE char *printed = NULL;
    size_t length;
    FILE *file = open_memstream(&printed, &length);
    struct table *table = table_create(file, format);
    fill(table);
    table_finish(table);
    fclose(file);
    assert_string_equal(printed, expected);
}

static char *print_cell(enum table_format format, const char *text)
{
    char *printed = NULL;
    size_t length;
    FILE *file = open_memstream(&printed, &length);
    struct table *table = table_create(file, format);
    table_add_column(table, "a", ALIGN_LEFT);
    table_text(table, text);
    table_finish(table);
    fclose(file);
    return printed;
}

static void check_cell(enum table_format format, const char *text, const char *expected)
{
    AUTO_FREE char *printed = print_cell(format, text);
    assert_string_equal(printed, expected);
}

static void every_format_prints_every_kind_of_cell(void **state)
{
    (void)state;
    check_table(TABLE_ALIGNED, fill_mixed,
                "name                       n  rate\n"
                "é           9007199254740993   0.1\n"
                "vector_add                -2\n");
    check_table(TABLE_CSV, fill_mixed, "name,n,rate\né,9007199254740993,0.1\nvector_add,-2,\n");
    check_table(TABLE_JSON, fill_mixed,
                "[\n{\"name\":\"é\",\"n\":9007199254740993,\"rate\":0.1},\n"
                "{\"name\":\"vector_add\",\"n\":-2,\"rate\":null}\n]\n");
    check_table(TABLE_MARKDOWN, fill_mixed,
                "| name | n | rate |\n| --- | ---: | ---: |\n"
                "| é | 9007199254740993 | 0.1 |\n| vector_add | -2 |  |\n");
}

static void a_table_without_rows_keeps_its_head(void **state)
{
    (void)state;
    check_table(TABLE_ALIGNED, fill_no_rows, "a\n");
    check_table(TABLE_CSV, fill_no_rows, "a\n");
    check_table(TABLE_JSON, fill_no_rows, "[]\n");
}

static void csv_quotes_and_disarms_formulas(void **state)
{
    (void)state;
    check_cell(TABLE_CSV, "x,\"y\"\nz", "a\n\"x,\"\"y\"\"\nz\"\n");
    check_cell(TABLE_CSV, "=SUM(1,2)", "a\n\"'=SUM(1,2)\"\n");
    check_cell(TABLE_CSV, " @x", "a\n' @x\n");
    check_cell(TABLE_CSV, "-1+2", "a\n'-1+2\n");
    check_cell(TABLE_CSV, "-1.5", "a\n-1.5\n");
    check_cell(TABLE_CSV, "", "a\n\"\"\n");
}

static void json_text_reads_back_unchanged(void **state)
{
    (void)state;
    const char *text = "=\"q\" \\ \n\t\033[2J \x7f \xc2\x9b é 🙂";
    AUTO_FREE char *printed = print_cell(TABLE_JSON, text);
    json_auto_t *rows = json_loads(printed, 0, NULL);
    assert_non_null(rows);
    assert_string_equal(json_string_value(json_object_get(json_array_get(rows, 0), "a")), text);
    check_cell(TABLE_JSON, "\033\xc2\x9b\xff", "[\n{\"a\":\"\\u001b\\u009b\\ufffd\"}\n]\n");
}

static void readable_formats_carry_no_controls_or_markup(void **state)
{
    (void)state;
    check_cell(TABLE_ALIGNED, "\033[2J\n", "a\n\\x1b[2J\\n\n");
    check_cell(TABLE_MARKDOWN, "a|<b>_c_d\n", "| a |\n| --- |\n| a\\|\\<b\\>\\_c_d\\\\n |\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_prints_every_kind_of_cell),
        cmocka_unit_test(a_table_without_rows_keeps_its_head),
        cmocka_unit_test(csv_quotes_and_disarms_formulas),
        cmocka_unit_test(json_text_reads_back_unchanged),
        cmocka_unit_test(readable_formats_carry_no_controls_or_markup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
