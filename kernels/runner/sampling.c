#include "runner/sampling.h"

#include <stdlib.h>

#include "record/stats.h"
#include "runner/gaps.h"
#include "runner/range.h"
#include "runner/trace.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/suspension.h"

struct readings {
    double (*rows)[MOST_METRICS];
    size_t count;
    int64_t batch;
};

static int set_up(const struct sampling *sampling, struct error *error)
{
    RANGE("set up");
    return arrays_place(sampling->arrays, error);
}

/* Arrays that the previous point has just copied have warmed their pages and the link. What is left to warm,
 * the kernel and any new streams, takes only a chunk each. */
static int warm_up(const struct sampling *sampling, struct error *error)
{
    RANGE("warm up");
    struct sample sample;
    for (int64_t i = 0; i < sampling->measure->warmup; i++) {
        const struct pass pass = {.brief = i == 0 && sampling->arrays->still_warm};
        if (pipeline_sample(sampling->arrays, sampling->timeline, &pass, &sample, error) < 0)
            return -1;
    }
    return arrays_poison(sampling->arrays, error);
}

/* The first sample tells whether launches are short enough to batch, and is thrown away if they are. */
static int take_samples(const struct sampling *sampling, struct samples *samples, struct readings *readings,
                        struct error *error)
{
    RANGE("samples");
    const struct measure *measure = sampling->measure;
    struct pass pass = {.batch = 1, .bracket = sampling->profiled ? instruments.focus : NULL};
    bool may_batch = measure->warmup > 0 && !measure->cold_cache && !sampling->profiled;
    double spent = 0;
    for (bool enough = false; !enough;) {
        struct sample sample;
        int suspensions = suspension_count();
        double start = clock_now();
        pass.hold = !sampling->profiled && (measure->warmup > 0 || samples->count);
        if (pipeline_sample(sampling->arrays, sampling->timeline, &pass, &sample, error) < 0)
            return -1;
        if (suspension_count() != suspensions)
            continue;
        if (may_batch) {
            may_batch = false;
            pass.batch = pipeline_batch(sampling->arrays->trial, sample.series[SERIES_TIME]);
            if (pass.batch > 1)
                continue;
        }
        spent += clock_now() - start;
        samples_add(samples, sample.series);
        double *row = *PUSH(readings->rows, readings->count);
        for (int m = 0; m < MOST_METRICS; m++)
            row[m] = sample.metrics[m];
        enough = measure_enough(measure, samples, spent);
        conditions_observe(sampling->conditions, enough);
    }
    readings->batch = pass.batch;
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

static int check(const struct sampling *sampling, struct findings *findings, struct error *error)
{
    RANGE("check");
    return arrays_check(sampling->arrays, findings->metrics, error);
}

/* Memory that has run out since the samples were taken costs the trace, and not the point. */
static int trace(const struct sampling *sampling, int64_t batch, json_t *facts, struct error *error)
{
    if (!sampling->measure->trace)
        gap_note(facts, "trace", "measure.trace is off");
    else if (trace_run(sampling->arrays, sampling->timeline, batch, facts, error) < 0 &&
             !sampling->arrays->starved)
        return -1;
    if (sampling->arrays->starved)
        gap_note(facts, "trace", error->text);
    return 0;
}

int sampling_run(const struct sampling *sampling, struct samples *samples, struct findings *findings,
                 struct error *error)
{
    double since = clock_now();
    conditions_begin(sampling->conditions, sampling->arrays->trial->problem.device,
                     sampling->measure->all_sensors);
    if (set_up(sampling, error) < 0 || warm_up(sampling, error) < 0)
        return -1;
    findings->setup = lap(&since);

    struct readings readings = {0};
    int result = take_samples(sampling, samples, &readings, error);
    take_medians(&readings, findings->metrics);
    free(readings.rows);
    findings->sampling = lap(&since);
    if (result < 0 || check(sampling, findings, error) < 0)
        return -1;
    findings->check = lap(&since);
    set_integer(findings->facts, "batch", readings.batch);
    conditions_report(sampling->conditions, findings->facts);

    result = trace(sampling, readings.batch, findings->facts, error);
    findings->trace = lap(&since);
    return result;
}
