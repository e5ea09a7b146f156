#include "record/measure.h"

#include "record/stats.h"

struct measure measure_from_json(const json_t *object)
{
    return (struct measure){
        .precision = get_real(object, "precision", 0.01),
        .max_time = get_real(object, "max_time", 2),
        .timeout = get_real(object, "timeout", 0),
        .samples = get_integer(object, "samples", 0),
        .warmup = get_integer(object, "warmup", 1),
        .cold_cache = same(get_text(object, "cache", "warm"), "cold"),
        .trace = !same(get_text(object, "trace", "on"), "off"),
    };
}

json_t *measure_to_json(const struct measure *measure)
{
    json_t *object =
        json_pack("{sf sf sf sI sI ss}", "precision", measure->precision, "max_time", measure->max_time,
                  "timeout", measure->timeout, "samples", (json_int_t)measure->samples, "warmup",
                  (json_int_t)measure->warmup, "cache", measure->cold_cache ? "cold" : "warm");
    /* A point's key hashes this object, so a setting added later appears only when it is changed. */
    if (!measure->trace)
        set_text(object, "trace", "off");
    return object;
}

bool measure_enough(const struct measure *measure, const struct samples *samples, double spent)
{
    if (measure->samples > 0)
        return samples->count >= (size_t)measure->samples;
    return samples->count >= STATS_FEWEST &&
           (spent >= measure->max_time || samples->count >= MEASURE_MOST_SAMPLES ||
            stats_may_stop(samples->series[SERIES_TIME], samples->count, measure->precision));
}
