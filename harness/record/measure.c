#include "record/measure.h"

struct measure measure_from_json(const json_t *object)
{
    return (struct measure){
        .precision = get_real(object, "precision", 0.01),
        .max_time = get_real(object, "max_time", 2),
        .timeout = get_real(object, "timeout", 0),
        .samples = get_integer(object, "samples", 0),
        .warmup = get_integer(object, "warmup", 1),
        .cold_cache = same(get_text(object, "cache", "warm"), "cold"),
    };
}

json_t *measure_to_json(const struct measure *measure)
{
    return json_pack("{sf sf sf sI sI ss}", "precision", measure->precision, "max_time", measure->max_time,
                     "timeout", measure->timeout, "samples", (json_int_t)measure->samples, "warmup",
                     (json_int_t)measure->warmup, "cache", measure->cold_cache ? "cold" : "warm");
}
