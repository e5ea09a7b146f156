#include "runner/sampling.h"

#include <stdlib.h>

#include "record/stats.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/suspension.h"

struct readings {
    double (*rows)[MOST_METRICS];
    size_t count;
};

static bool enough(const struct measure *measure, const struct samples *samples, double spent)
{
    if (measure->samples > 0)
        return samples->count >= (size_t)measure->samples;
    return samples->count >= STATS_FEWEST &&
           (spent >= measure->max_time || samples->count >= MEASURE_MOST_SAMPLES ||
            stats_may_stop(samples->series[SERIES_TIME], samples->count, measure->precision));
}

static int warm_up(struct arrays *arrays, struct timeline *timeline, int64_t count, struct error *error)
{
    struct sample sample;
    for (int64_t i = 0; i < count; i++)
        if (pipeline_sample(arrays, timeline, false, &sample, error) < 0)
            return -1;
    return 0;
}

static int take_samples(struct arrays *arrays, struct timeline *timeline, const struct measure *measure,
                        struct samples *samples, struct readings *readings, struct error *error)
{
    double spent = 0;
    while (!enough(measure, samples, spent)) {
        struct sample sample;
        int suspensions = suspension_count();
        double start = clock_now();
        if (pipeline_sample(arrays, timeline, measure->warmup > 0 || samples->count, &sample, error) < 0)
            return -1;
        if (suspension_count() != suspensions)
            continue;
        spent += clock_now() - start;
        samples_add(samples, sample.series);
        double *row = *PUSH(readings->rows, readings->count);
        for (int m = 0; m < MOST_METRICS; m++)
            row[m] = sample.metrics[m];
    }
    return 0;
}

static void take_medians(const struct readings *readings, double medians[MOST_METRICS])
{
    AUTO_FREE double *column = xcalloc(readings->count, sizeof *column);
    for (int m = 0; m < MOST_METRICS; m++) {
        for (size_t i = 0; i < readings->count; i++)
            column[i] = readings->rows[i][m];
        medians[m] = stats_summarise(column, readings->count).median;
    }
}

static double lap(double *since)
{
    double before = *since;
    *since = clock_now();
    return *since - before;
}

int sampling_run(struct arrays *arrays, struct timeline *timeline, const struct measure *measure,
                 struct samples *samples, struct findings *findings, struct error *error)
{
    double since = clock_now();
    if (arrays_place(arrays, error) < 0 || warm_up(arrays, timeline, measure->warmup, error) < 0 ||
        arrays_poison(arrays, error) < 0)
        return -1;
    findings->setup = lap(&since);

    struct readings readings = {0};
    int result = take_samples(arrays, timeline, measure, samples, &readings, error);
    take_medians(&readings, findings->metrics);
    free(readings.rows);
    findings->sampling = lap(&since);
    if (result < 0)
        return -1;

    result = arrays_check(arrays, findings->metrics, error);
    findings->check = lap(&since);
    return result;
}
