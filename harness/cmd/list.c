#include <inttypes.h>

#include "cmd/cmd.h"
#include "sweep/catalog.h"
#include "ui/say.h"
#include "ui/table.h"
#include "util/fs.h"
#include "util/install.h"
#include "util/mem.h"
#include "util/units.h"

static void add_choices(struct text *text, const json_t *choices, const char *separator)
{
    for (size_t i = 0; i < json_array_size(choices); i++) {
        const json_t *choice = json_array_get(choices, i);
        text_add(text, i ? separator : "");
        if (json_is_string(choice))
            text_add(text, json_string_value(choice));
        else
            text_addf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(choice));
    }
}

static void add_values(struct text *text, const json_t *axis)
{
    const char *kind = get_text(axis, "kind", "");
    const int64_t least = get_integer(axis, "min", 0), most = get_integer(axis, "max", INT64_MAX);
    if (same(kind, "choice"))
        add_choices(text, json_object_get(axis, "choices"), ", ");
    else if (same(kind, "size"))
        text_add(text, "bytes, or % of GPU memory");
    else if (most >= INT32_MAX)
        text_addf(text, "%" PRId64 " or more", least);
    else
        text_addf(text, "%" PRId64 " to %" PRId64, least, most);
}

static void add_default(struct text *text, const json_t *axis)
{
    const json_t *value = json_object_get(axis, "default");
    if (!json_is_integer(value))
        text_add(text, get_text(axis, value ? "default" : "unset", ""));
    else if (same(get_text(axis, "kind", ""), "size"))
        text_add(text, label_bytes((double)json_integer_value(value)).text);
    else
        text_addf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
}

static void add_meaning(struct text *text, const json_t *axis)
{
    text_add(text, get_text(axis, "help", ""));
    const char *other;
    json_t *allowed;
    json_object_foreach (json_object_get(axis, "when"), other, allowed) {
        text_addf(text, "; only where %s is ", other);
        add_choices(text, allowed, " or ");
    }
}

static void (*const axis_cells[])(struct text *, const json_t *) = {add_default, add_values, add_meaning};

static void print_axis_rows(const json_t *axes, enum table_format format)
{
    struct table *table = table_with_columns(stdout, format, "axis default values meaning");
    for (size_t i = 0; i < json_array_size(axes); i++) {
        table_text(table, get_text(json_array_get(axes, i), "name", ""));
        for (size_t j = 0; j < COUNT_OF(axis_cells); j++) {
            AUTO_TEXT cell = {0};
            axis_cells[j](&cell, json_array_get(axes, i));
            table_text(table, text_get(&cell));
        }
    }
    table_finish(table);
}

/* Four columns of prose are too wide for a terminal, so there each axis gets two lines. */
static void print_axis_lines(const json_t *axes)
{
    for (size_t i = 0; i < json_array_size(axes); i++) {
        const json_t *axis = json_array_get(axes, i);
        AUTO_TEXT first = {0};
        AUTO_TEXT second = {0};
        add_meaning(&first, axis);
        add_values(&second, axis);
        text_add(&second, "; default: ");
        add_default(&second, axis);
        print_line("  %-10s %s\n  %-10s %s", get_text(axis, "name", ""), text_get(&first), "",
                   text_get(&second));
    }
}

static void print_experiment(const json_t *experiment, enum table_format format)
{
    if (format != TABLE_ALIGNED) {
        print_axis_rows(json_object_get(experiment, "axes"), format);
        return;
    }
    print_line("%s: %s\n\naxes:", get_text(experiment, "name", ""), get_text(experiment, "summary", ""));
    print_axis_lines(json_object_get(experiment, "axes"));
    const json_t *metrics = json_object_get(experiment, "metrics");
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        const json_t *metric = json_array_get(metrics, i);
        const char *units = get_text(metric, "units", "");
        print_line("%s  %-10s %s%s%s", i ? "" : "\nmetrics:\n", get_text(metric, "name", ""),
                   get_text(metric, "help", ""), *units ? ", in " : "", units);
    }
}

static void print_experiments(const json_t *experiments, enum table_format format)
{
    struct table *table = table_with_columns(stdout, format, "experiment summary");
    for (size_t i = 0; i < json_array_size(experiments); i++) {
        table_text(table, get_text(json_array_get(experiments, i), "name", ""));
        table_text(table, get_text(json_array_get(experiments, i), "summary", ""));
    }
    table_finish(table);
}

static int run_list(const struct options *options, struct error *error)
{
    AUTO_FREE char *cuda_runner = install_runner("cuda");
    const char *backend = option_value(options, OPTION_BACKEND);
    if (!backend)
        backend = fs_exists(cuda_runner) ? "cuda" : "cpu";
    struct policy policy = policy_from_json(NULL);
    AUTO_CATALOG catalog = {0};
    if (policy_apply_environment(&policy, error) < 0 ||
        catalog_load(NULL, backend, &policy, &catalog, error) < 0)
        return EXIT_USAGE;
    const json_t *shown = options->operands.count ? catalog_find(&catalog, options->operands.items[0], error)
                                                  : json_object_get(catalog.json, "experiments");
    if (!shown)
        return EXIT_USAGE;
    const enum table_format format = table_format_parse(option_value(options, OPTION_FORMAT));
    if (format == TABLE_JSON)
        write_json_line(stdout, shown);
    else if (options->operands.count)
        print_experiment(shown, format);
    else
        print_experiments(shown, format);
    return EXIT_OK;
}

const struct command list_command = {
    .name = "list",
    .operands = "[EXPERIMENT]",
    .most = 1,
    .summary = "name the experiments, or one experiment's axes",
    .details = "Names the built-in experiments. Given one, prints its axes, with their values and defaults.\n"
               "It needs no GPU. `--format json` prints the runner's own catalog.",
    .accepts = ACCEPT(BACKEND) | ACCEPT(FORMAT),
    .run = run_list,
};
