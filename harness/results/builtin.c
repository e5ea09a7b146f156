#include "results/builtin.h"

#include <math.h>

#include "results/trace.h"
#include "util/mem.h"

#define GETTER(name) static struct value name(const struct point_record *record, const struct builtin *column)

static const void *field_of(const struct point_record *record, const struct builtin *column)
{
    return (const char *)record + column->field;
}

GETTER(real_field)
{
    return value_real(*(const double *)field_of(record, column));
}

GETTER(integer_field)
{
    return value_integer(*(const int64_t *)field_of(record, column));
}

GETTER(text_field)
{
    return value_text(*(const char *const *)field_of(record, column));
}

GETTER(from_plan)
{
    struct value value = value_of_json(json_object_get(record->planned, column->member));
    return value.type == VALUE_NONE && column->total ? value_integer(0) : value;
}

GETTER(from_sweep)
{
    return value_of_json(json_object_get(record->sweep, column->member));
}

GETTER(sweep_flag)
{
    return value_integer(get_flag(record->sweep, column->member));
}

GETTER(sweep_limit)
{
    int64_t limit = get_integer(record->sweep, column->member, 0);
    return limit > 0 ? value_integer(limit) : NO_VALUE;
}

GETTER(from_end)
{
    return value_of_json(json_object_get(record->end, column->member));
}

GETTER(from_end_if_ok)
{
    return record->status == STATUS_OK ? from_end(record, column) : NO_VALUE;
}

GETTER(amount)
{
    double number = get_real(record->end, column->member, NAN);
    if (column->type == VALUE_REAL)
        return value_real(number);
    return fabs(number) < 0x1p63 ? value_integer(get_integer(record->end, column->member, llround(number)))
                                 : NO_VALUE;
}

/* Billions of the end line's member a second. */
GETTER(rate)
{
    double work = get_real(record->end, column->member, 0);
    return work > 0 ? value_real(work / value_number(real_field(record, column)) / 1e9) : NO_VALUE;
}

/* The card has a peak for each floating-point type, and one for its memory. */
GETTER(share_of_peak)
{
    const char *type = get_text(json_object_get(record->planned, "axes"), "type", "");
    const char *peak = same(column->member, "bytes") ? "peak_bandwidth"
                       : same(type, "f32")           ? "peak_gflops_f32"
                       : same(type, "f64")           ? "peak_gflops_f64"
                                                     : "";
    return value_real(value_number(rate(record, column)) / get_real(record->facts, peak, NAN));
}

/* A lane's GB/s one way, after line coding. Generations after the third double it. */
GETTER(link_peak)
{
    (void)column;
    const double generation = get_real(record->end, "link_generation", NAN);
    const double lane = generation < 3 ? generation / 4 : exp2(generation - 3) * 128 / 130;
    return lane > 0 ? value_real(lane * get_real(record->end, "link_width", NAN)) : NO_VALUE;
}

GETTER(later_launches)
{
    (void)column;
    return value_real(trace_later_launches(record->end));
}

GETTER(from_attempt)
{
    return value_of_json(json_object_get(record->facts, column->member));
}

GETTER(node_used_or_planned)
{
    return record->facts ? from_attempt(record, column) : from_plan(record, column);
}

GETTER(status_text)
{
    (void)column;
    return value_text(status_name(record->status));
}

GETTER(share_used_or_requested)
{
    struct value used = from_end(record, column);
    struct error ignored;
    double share;
    if (used.type == VALUE_NONE && parse_share(record->size_requested, &share, &ignored) == 0)
        return value_real(share);
    return used;
}

#define FIELD(name) .field = offsetof(struct point_record, name)
#define STATISTIC(series, name) UNITS_SECONDS, VALUE_REAL, .get = real_field, FIELD(of[SERIES_##series].name)
#define RATE(work, series) VALUE_REAL, .get = rate, .member = (work), FIELD(of[SERIES_##series].median)
#define SHARE(work, series)                                                                                  \
    "", VALUE_REAL, .get = share_of_peak, .member = (work), FIELD(of[SERIES_##series].median)
#define FACT(name, units, type) name, units, type, .get = from_end_if_ok, .member = name

const struct builtin builtins[] = {
    {"point_id", "", VALUE_TEXT, .get = from_plan, .member = "id"},
    {"repeat", "", VALUE_INTEGER, .get = from_plan, .member = "repeat", .total = true},
    {"experiment", "", VALUE_TEXT, .get = from_sweep, .member = "experiment"},
    {"backend", "", VALUE_TEXT, .get = from_sweep, .member = "backend"},

    {"size_requested", "", VALUE_TEXT, .get = text_field, FIELD(size_requested)},
    {"size_share", "", VALUE_REAL, .get = share_used_or_requested, .member = "size_share"},
    {"status", "", VALUE_TEXT, .get = status_text, .member = NULL},
    {"reason", "", VALUE_TEXT, .get = text_field, FIELD(reason)},
    {"verified", "", VALUE_INTEGER, .get = from_end, .member = "verified"},
    {"precise", "", VALUE_INTEGER, .get = from_end_if_ok, .member = "precise"},
    {"bytes", UNITS_BYTES, VALUE_INTEGER, .get = amount, .member = "bytes"},
    {"flops", "FLOP", VALUE_REAL, .get = amount, .member = "flops"},
    {"time_median", STATISTIC(TIME, median)},
    {"time_mean", STATISTIC(TIME, mean)},
    {"time_min", STATISTIC(TIME, min)},
    {"time_max", STATISTIC(TIME, max)},
    {"time_stddev", STATISTIC(TIME, stddev)},
    {"time_ci_low", STATISTIC(TIME, low)},
    {"time_ci_high", STATISTIC(TIME, high)},
    {"upload_median", STATISTIC(UPLOAD, median)},
    {"kernel_median", STATISTIC(KERNEL, median)},
    {"download_median", STATISTIC(DOWNLOAD, median)},
    {"kernel_first", STATISTIC(FIRST, median)},
    {"init_median", STATISTIC(INIT, median)},
    {"bandwidth", "GB/s", RATE("bytes", TIME)},
    {"gflops", "GFLOP/s", RATE("flops", TIME)},
    {"kernel_bandwidth", "GB/s", RATE("bytes", KERNEL)},
    {"kernel_gflops", "GFLOP/s", RATE("flops", KERNEL)},
    {"node", "", VALUE_TEXT, .get = node_used_or_planned, .member = "node"},
    {"gpu", "", VALUE_TEXT, .get = from_attempt, .member = "gpu"},
    {"job", "", VALUE_TEXT, .get = from_attempt, .member = "job"},
    {"sample_start", "", VALUE_INTEGER, .get = integer_field, FIELD(sample_start), .total = true},
    {"sample_count", "", VALUE_INTEGER, .get = integer_field, FIELD(sample_count), .total = true},
    {"job_row", "", VALUE_INTEGER, .get = integer_field, FIELD(job_row)},
    {"sweep", "", VALUE_INTEGER, .get = from_plan, .member = "sweep", .total = true},
    {"kept", "", VALUE_INTEGER, .get = sweep_flag, .member = "kept", .total = true},
    {"gpu_memory_limit", UNITS_BYTES, VALUE_INTEGER, .get = sweep_limit, .member = "gpu_memory_limit"},
    {"derived", "", VALUE_TEXT, .get = text_field, FIELD(derived)},

    {"bandwidth_share", SHARE("bytes", TIME)},
    {"gflops_share", SHARE("flops", TIME)},
    {"kernel_bandwidth_share", SHARE("bytes", KERNEL)},
    {"kernel_gflops_share", SHARE("flops", KERNEL)},
    {FACT("batch", "", VALUE_INTEGER)},
    {FACT("sm_clock", "MHz", VALUE_REAL)},
    {FACT("memory_clock", "MHz", VALUE_REAL)},
    {FACT("temperature", "degC", VALUE_REAL)},
    {FACT("power", "W", VALUE_REAL)},
    {FACT("throttled", "", VALUE_TEXT)},
    {FACT("other_processes", "", VALUE_INTEGER)},
    {"kernel_later", UNITS_SECONDS, VALUE_REAL, .get = later_launches, .member = NULL},
    {FACT("gpu_page_faults", "", VALUE_INTEGER)},
    {FACT("cpu_page_faults", "", VALUE_INTEGER)},
    {FACT("migrated_to_device", UNITS_BYTES, VALUE_INTEGER)},
    {FACT("migrated_to_host", UNITS_BYTES, VALUE_INTEGER)},
    {FACT("unmeasured", "", VALUE_TEXT)},

    {"gpu_index", "", VALUE_INTEGER, .get = from_plan, .member = "gpu_index"},
    {FACT("link_generation", "", VALUE_INTEGER)},
    {FACT("link_width", "", VALUE_INTEGER)},
    {FACT("link_generation_max", "", VALUE_INTEGER)},
    {FACT("link_width_max", "", VALUE_INTEGER)},
    {"link_bandwidth", "GB/s", VALUE_REAL, .get = link_peak, .member = NULL},
    {FACT("ecc_corrected", "", VALUE_INTEGER)},
    {FACT("ecc_uncorrected", "", VALUE_INTEGER)},
    {FACT("memory_repairs", "", VALUE_INTEGER)},
    {FACT("repair_pending", "", VALUE_INTEGER)},
    {FACT("repair_failed", "", VALUE_INTEGER)},
};

const size_t builtin_count = COUNT_OF(builtins);
