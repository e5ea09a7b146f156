#include "results/jobs.h"

#include "util/mem.h"

/* Spelled as the CF conventions ask, so that xarray makes dates of them. */
#define UNITS_DATE "seconds since 1970-01-01"

static const struct {
    const char *name, *units;
    enum value_type type;
} columns[] = {
    {"job", "", VALUE_TEXT},
    {"node", "", VALUE_TEXT},
    {"start", UNITS_DATE, VALUE_REAL},
    {"end", UNITS_DATE, VALUE_REAL},
    {"stop", "", VALUE_TEXT},
    {"reason", "", VALUE_TEXT},
    {"results", "", VALUE_INTEGER},
    {"gpu", "", VALUE_TEXT},
    {"gpu_memory", UNITS_BYTES, VALUE_INTEGER},
    {"gpu_uuid", "", VALUE_TEXT},
    {"gpu_bus_id", "", VALUE_TEXT},
    {"driver", "", VALUE_TEXT},
    {"cuda", "", VALUE_TEXT},
    {"compute_capability", "", VALUE_TEXT},
    {"sm_clock", "MHz", VALUE_REAL},
    {"memory_clock", "MHz", VALUE_REAL},
    {"peak_bandwidth", "GB/s", VALUE_REAL},
    {"peak_gflops_f32", "GFLOP/s", VALUE_REAL},
    {"peak_gflops_f64", "GFLOP/s", VALUE_REAL},
    {"cpu_binding", "", VALUE_TEXT},
    {"modules", "", VALUE_TEXT},
    {"runner", "", VALUE_TEXT},
    {"journal", "", VALUE_TEXT},
    {"gpu_index", "", VALUE_INTEGER},
};

/* Its facts, and the rest under their columns' names. A new reference. */
static json_t *describe(const struct attempt *attempt)
{
    json_t *row = json_copy(attempt->facts);
    json_object_set(row, "start", json_object_get(attempt->facts, "at"));
    if (attempt->last_at > 0)
        set_real(row, "end", attempt->last_at);
    set_text(row, "stop", get_text(attempt->stop, "why", ""));
    set_text(row, "reason", get_text(attempt->stop, "reason", ""));
    set_integer(row, "results", (int64_t)attempt->results);
    set_text(row, "journal", attempt->name);
    return row;
}

void jobs_gather(const struct ledger *ledger, struct frame *jobs)
{
    jobs->rows = ledger->attempt_count;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        frame_column(jobs, (struct column_spec){columns[i].name, columns[i].units, columns[i].type,
                                                ORIGIN_BUILTIN, false});
    for (size_t row = 0; row < jobs->rows; row++) {
        json_auto_t *described = describe(&ledger->attempts[row]);
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            frame_set(jobs, jobs->columns[i], row,
                      value_of_json(json_object_get(described, columns[i].name)));
    }
}
