#include "results/trace.h"

#include <math.h>

#include "record/stats.h"
#include "util/mem.h"

static double seconds_at(const json_t *array, size_t place)
{
    const json_t *nanoseconds = json_array_get(array, place);
    return json_is_number(nanoseconds) ? json_number_value(nanoseconds) / 1e9 : NAN;
}

/* Our own copy of the name, which outlives the line. */
static const char *phase_of(const json_t *span)
{
    const char *name = json_string_value(json_array_get(span, 0));
    for (int s = 0; name && s < SERIES_COUNT; s++)
        if (same(name, series_names[s]))
            return series_names[s];
    return "";
}

int trace_write(struct writer *writer, size_t row, const json_t *end, struct error *error)
{
    const json_t *times = json_object_get(end, "launch_times"), *spans = json_object_get(end, "timeline");
    const union cell point = {.integer = (int64_t)row};
    for (size_t i = 0; i < json_array_size(times); i++) {
        const union cell cells[] = {point, {.integer = (int64_t)i}, {.real = seconds_at(times, i)}};
        if (writer_add_row(writer, STREAMED_LAUNCHES, cells, error) < 0)
            return -1;
    }
    for (size_t i = 0; i < json_array_size(spans); i++) {
        const json_t *span = json_array_get(spans, i);
        const union cell cells[] = {point,
                                    {.text = phase_of(span)},
                                    {.integer = json_integer_value(json_array_get(span, 1))},
                                    {.integer = json_integer_value(json_array_get(span, 2))},
                                    {.real = seconds_at(span, 3)},
                                    {.real = seconds_at(span, 4)}};
        if (writer_add_row(writer, STREAMED_TIMELINE, cells, error) < 0)
            return -1;
    }
    return 0;
}

double trace_later_launches(const json_t *end)
{
    const json_t *times = json_object_get(end, "launch_times");
    const size_t count = json_array_size(times);
    if (count < 2)
        return NAN;
    AUTO_FREE double *seconds = xcalloc(count, sizeof *seconds);
    for (size_t i = 0; i < count; i++)
        seconds[i] = seconds_at(times, i);
    return stats_summarise(seconds + 1, count - 1).median;
}
