#include "results/points.h"

#include <inttypes.h>
#include <stdlib.h>

#include "results/builtin.h"
#include "results/missing.h"
#include "results/trace.h"
#include "util/mem.h"

struct gathering {
    const struct plan *plan;
    struct ledger *ledger;
    struct writer *writer;
    struct frame *points;
    struct column **builtin_columns;
    struct frame captures; /* as text, until all are known and their type can be chosen */
    struct missing missing;
    int64_t samples_written;
};

static struct column *builtin_column(struct frame *points, const struct builtin *builtin)
{
    return frame_column(points, (struct column_spec){builtin->name, builtin->units, builtin->type,
                                                     ORIGIN_BUILTIN, builtin->total});
}

static struct column *named_column(struct frame *frame, const char *name, const char *units,
                                   enum value_type type, enum origin origin)
{
    return frame_column(frame, (struct column_spec){name, units, type, origin, false});
}

static void declare_axes(struct frame *points, const json_t *sweep)
{
    size_t i;
    const json_t *axis;
    json_array_foreach (json_object_get(sweep, "axes"), i, axis) {
        const char *kind = get_text(axis, "kind", "");
        enum value_type type = same(kind, "integer") || same(kind, "size") ? VALUE_INTEGER
                               : same(kind, "real")                        ? VALUE_REAL
                                                                           : VALUE_TEXT;
        const char *units = same(kind, "size") ? UNITS_BYTES : get_text(axis, "units", "");
        named_column(points, get_text(axis, "name", ""), units, type, ORIGIN_AXIS);
    }
}

static void declare_findings(struct frame *points, const json_t *sweep)
{
    size_t i;
    const char *name;
    json_t *item;
    json_array_foreach (json_object_get(sweep, "metrics"), i, item)
        named_column(points, get_text(item, "name", ""), get_text(item, "units", ""), VALUE_REAL,
                     ORIGIN_METRIC);
    json_object_foreach (json_object_get(sweep, "capture"), name, item)
        named_column(points, name, "", VALUE_INTEGER, ORIGIN_CAPTURE);
}

void points_declare(struct frame *points, const json_t *plan_header)
{
    const json_t *sweeps = json_object_get(plan_header, "sweeps");
    for (size_t i = 0; i < BUILTINS_BEFORE_AXES; i++)
        builtin_column(points, &builtins[i]);
    for (size_t i = 0; i < json_array_size(sweeps); i++)
        declare_axes(points, json_array_get(sweeps, i));
    for (size_t i = BUILTINS_BEFORE_AXES; i < builtin_count; i++)
        builtin_column(points, &builtins[i]);
    for (size_t i = 0; i < json_array_size(sweeps); i++)
        declare_findings(points, json_array_get(sweeps, i));
}

/* As a config would write it, and exact: "1MiB", "500MB", "1001B". */
static struct label label_exact_size(int64_t bytes)
{
    static const struct {
        const char *name;
        int64_t factor;
    } units[] = {{"TiB", GIB * KIB}, {"TB", 1000000000000}, {"GiB", GIB},
                 {"GB", 1000000000}, {"MiB", MIB},          {"MB", 1000000},
                 {"KiB", KIB},       {"kB", 1000},          {"B", 1}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && (!bytes || bytes % units[unit].factor))
        unit++;
    struct label label;
    snprintf(label.text, sizeof label.text, "%" PRId64 "%s", bytes / units[unit].factor, units[unit].name);
    return label;
}

/* NULL for a command, whose axis called "size" may mean anything. */
static const json_t *requested_size(const struct point_record *record)
{
    return get_flag(record->sweep, "command")
               ? NULL
               : json_object_get(json_object_get(record->planned, "axes"), "size");
}

static void set_members(struct frame *frame, size_t row, json_t *object, enum value_type narrowest,
                        enum origin origin)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value)
        frame_set(frame, named_column(frame, name, "", narrowest, origin), row, value_of_json(value));
}

/* Adds the names of those that only the node settled to `derived`. */
static void set_axes(struct frame *points, size_t row, const struct point_record *record,
                     struct text *derived)
{
    json_auto_t *axes = json_object();
    json_t *planned = json_object_get(record->planned, "axes"), *value;
    const char *name;
    json_object_update(axes, planned);
    if (json_is_string(requested_size(record)))
        json_object_del(axes, "size");
    json_object_foreach (json_object_get(record->end, "resolved"), name, value) {
        json_object_set(axes, name, value);
        if (!json_object_get(planned, name))
            text_add_item(derived, " ", name);
    }
    set_members(points, row, axes, VALUE_INTEGER, ORIGIN_AXIS);
}

static void set_row(struct gathering *gathering, size_t row, struct point_record record)
{
    struct frame *points = gathering->points;
    AUTO_TEXT derived = {0};
    set_axes(points, row, &record, &derived);
    record.derived = text_get(&derived);

    const json_t *size = requested_size(&record);
    struct label exact =
        json_is_integer(size) ? label_exact_size(json_integer_value(size)) : (struct label){""};
    record.size_requested = json_is_string(size) ? json_string_value(size) : exact.text;

    for (size_t i = 0; i < builtin_count; i++)
        frame_set(points, gathering->builtin_columns[i], row, builtins[i].get(&record, &builtins[i]));
    if (record.status != STATUS_OK)
        return;
    set_members(points, row, json_object_get(record.end, "metrics"), VALUE_REAL, ORIGIN_METRIC);
    set_members(&gathering->captures, row, json_object_get(record.end, "captures"), VALUE_TEXT,
                ORIGIN_CAPTURE);
}

static int gather_row(struct gathering *gathering, size_t row, struct error *error)
{
    const struct entry *entry = &gathering->ledger->entries[row];
    json_auto_t *planned = plan_point(gathering->plan, row, error);
    json_auto_t *end = NULL;
    AUTO_SAMPLES samples = {0};
    if (!planned)
        return -1;
    struct point_record record = {
        .planned = planned,
        .sweep = plan_sweep(gathering->plan, gathering->plan->rows[row].sweep),
        .status = entry->status,
        .job_row = NO_INTEGER,
        .sample_start = gathering->samples_written,
    };
    if (entry->status == STATUS_MISSING) {
        record.reason = missing_reason(&gathering->missing, row);
    } else {
        end = ledger_result(gathering->ledger, row, entry->status == STATUS_OK ? &samples : NULL, error);
        if (!end)
            return -1;
        record.end = end;
        record.reason = get_text(end, "reason", "");
        record.facts = gathering->ledger->attempts[entry->attempt].facts;
        record.job_row = (int64_t)entry->attempt;
    }
    record.sample_count = (int64_t)samples.count;
    for (int s = 0; s < SERIES_COUNT; s++)
        record.of[s] = stats_summarise(samples.series[s], samples.count);
    set_row(gathering, row, record);
    gathering->samples_written += record.sample_count;
    if (entry->status == STATUS_OK && trace_write(gathering->writer, row, end, error) < 0)
        return -1;
    return writer_add_samples(gathering->writer, &samples, error);
}

/* One value that is no number makes the whole column text, and then each stays as it was printed. */
static void settle_capture(struct frame *points, const struct column *captured)
{
    struct column *column = named_column(points, captured->spec.name, "", VALUE_INTEGER, ORIGIN_CAPTURE);
    for (size_t row = 0; row < points->rows && column->spec.type != VALUE_TEXT; row++) {
        const char *text = column_text(captured, row);
        if (!*text)
            continue;
        struct value number = value_of_numeral(text);
        frame_set(points, column, row, number.type == VALUE_NONE ? value_text(text) : number);
    }
    for (size_t row = 0; row < points->rows && column->spec.type == VALUE_TEXT; row++)
        if (*column_text(captured, row))
            frame_set(points, column, row, column_get(captured, row));
}

int points_gather(const struct plan *plan, struct ledger *ledger, struct writer *writer, struct frame *points,
                  struct error *error)
{
    struct gathering gathering = {.plan = plan, .ledger = ledger, .writer = writer, .points = points};
    points->rows = gathering.captures.rows = plan->count;
    points_declare(points, plan->header);
    for (size_t count = 0; count < builtin_count;) {
        struct column *column = builtin_column(points, &builtins[count]);
        *PUSH(gathering.builtin_columns, count) = column;
    }
    missing_explain(&gathering.missing, plan, ledger);

    int status = 0;
    for (size_t row = 0; row < plan->count && status == 0; row++)
        status = gather_row(&gathering, row, error);
    for (size_t i = 0; i < gathering.captures.column_count; i++)
        settle_capture(points, gathering.captures.columns[i]);

    missing_free(&gathering.missing);
    frame_free(&gathering.captures);
    free(gathering.builtin_columns);
    return status;
}
