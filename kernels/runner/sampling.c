#include "runner/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "compiler/compiler.h"
#include "record/stats.h"
#include "runner/modes.h"
#include "runner/range.h"
#include "runner/trace.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/suspension.h"

#define NO_TIME "the job had no time for it"

/* A point, as far as it has come. */
struct course {
    const struct sampling *sampling;
    struct samples *samples;
    double (*readings)[MOST_METRICS]; /* the experiment's, a row a sample */
    size_t reading_count;
    double metrics[MOST_METRICS]; /* as of the last check */
    size_t checked;               /* the count of samples then */
    int64_t batch;
    bool unwarmed; /* the first sample was meant for the warm-up */
    struct countdown countdown;
    struct time_spent spent;
    double since; /* what came before is in `spent` */
};

/* Gives the seconds that it added. */
static double charge(struct course *course, double *account)
{
    const double before = course->since;
    course->since = clock_now();
    *account += course->since - before;
    return course->since - before;
}

/* Each sample in managed memory starts from new arrays and inputs, so any of them can be the last. */
static struct countdown start_countdown(const struct sampling *sampling)
{
    const struct allowance *allowance = sampling->allowance;
    if (allowance && sampling->arrays->trial->mode->home == SPACE_MANAGED &&
        measure_may_be_cut_short(sampling->measure))
        return (struct countdown){allowance->deadline, allowance->next_job};
    return (struct countdown){INFINITY, INFINITY};
}

static int set_up(const struct sampling *sampling, struct error *error)
{
    RANGE("set up");
    return arrays_place(sampling->arrays, error);
}

/* Notes a step that took `seconds`, and began at that count of suspensions. False if there has been another:
 * the step's time then tells nothing, and the job's limit has not counted it. */
static bool note_step(struct countdown *countdown, double *longest, double seconds, int suspensions)
{
    const bool whole = suspension_count() == suspensions;
    if (whole)
        *longest = fmax(*longest, seconds);
    else
        countdown->deadline += seconds;
    return whole;
}

/* `seconds` is NaN if the job was suspended meanwhile. */
static int take_pass(struct course *course, const struct pass *pass, struct sample *sample, double *seconds,
                     struct error *error)
{
    const int suspensions = suspension_count();
    const double start = clock_now();
    if (pipeline_sample(course->sampling->arrays, course->sampling->timeline, pass, sample, error) < 0)
        return -1;
    const double took = clock_now() - start;
    *seconds = note_step(&course->countdown, &course->countdown.pass, took, suspensions) ? took : NAN;
    return 0;
}

static void add_sample(struct course *course, const struct sample *sample)
{
    samples_add(course->samples, sample->series);
    double *row = *PUSH(course->readings, course->reading_count);
    for (int m = 0; m < MOST_METRICS; m++)
        row[m] = sample->metrics[m];
}

static int64_t samples_owed(const struct course *course)
{
    return MAX(measure_fewest(course->sampling->measure) - (int64_t)course->samples->count, 0);
}

static int wait_if_better(const struct course *course, struct error *error)
{
    const struct measure *measure = course->sampling->measure;
    if (!samples_owed(course) || countdown_fits(&course->countdown, samples_owed(course) + measure->trace) ||
        !countdown_fits_next_job(&course->countdown, measure_managed_passes(measure)))
        return 0;
    return fail_as(error, CAUSE_JOB_TOO_SHORT, "only the next job has time for its samples");
}

/* Arrays that the previous point has just used have warmed their pages and the link. What is left to warm,
 * the kernel and any new streams, takes only a chunk each. A warm-up that leaves no time for enough samples
 * becomes the first of them. */
static int warm_up(struct course *course, struct error *error)
{
    RANGE("warm up");
    const struct sampling *sampling = course->sampling;
    const struct measure *measure = sampling->measure;
    for (int64_t i = 0; i < measure->warmup; i++) {
        const struct pass pass = {.brief = i == 0 && sampling->arrays->still_warm};
        const int64_t needed =
            MIN(samples_owed(course), STATS_FEWEST) + measure->trace + (i + 1 < measure->warmup);
        struct sample sample;
        double seconds;
        charge(course, &course->spent.setup);
        if (take_pass(course, &pass, &sample, &seconds, error) < 0 || wait_if_better(course, error) < 0)
            return -1;
        if (!isnan(seconds) && !countdown_fits(&course->countdown, needed)) {
            add_sample(course, &sample);
            course->unwarmed = i == 0;
            charge(course, &course->spent.samples);
            return 0;
        }
    }
    return sampling->arrays->contents->poison(sampling->arrays, error);
}

static int check(struct course *course, struct error *error)
{
    if (course->checked == course->samples->count)
        return 0;
    RANGE("check");
    AUTO_FREE double *column = xcalloc(course->reading_count, sizeof *column);
    for (int m = 0; m < MOST_METRICS; m++) {
        for (size_t i = 0; i < course->reading_count; i++)
            column[i] = course->readings[i][m];
        course->metrics[m] = stats_summarise(column, course->reading_count).median;
    }
    charge(course, &course->spent.samples);
    const struct arrays *arrays = course->sampling->arrays;
    const int suspensions = suspension_count();
    const int status = arrays->contents->check(arrays, course->metrics, error);
    note_step(&course->countdown, &course->countdown.check, charge(course, &course->spent.check),
              suspensions);
    course->checked = course->samples->count;
    return status;
}

/* `interrupted`: a further sample was begun, and may have been slower than these. */
static void note_lacking_samples(const struct course *course, bool interrupted, struct result *result)
{
    if (!samples_owed(course) && !interrupted && !course->unwarmed)
        return;
    AUTO_FREE char *why = xformat("the job had time for %zu%s%s", course->samples->count,
                                  course->unwarmed ? ", without a warm-up" : "",
                                  interrupted ? ", and ended during the next" : "");
    result_add_unmeasured(result, "samples", CAUSE_JOB_TOO_SHORT, why);
}

/* All but the trace. */
static void report(const struct course *course, bool interrupted, struct result *result)
{
    const struct sampling *sampling = course->sampling;
    const struct trial *trial = sampling->arrays->trial;
    const struct problem *problem = &trial->problem;
    const struct summary summary =
        stats_summarise(course->samples->series[SERIES_TIME], course->samples->count);
    result->precise = !interrupted && stats_precise(&summary, sampling->measure->precision);
    result->batch = course->batch;
    result->spent = course->spent;
    if (problem->bytes > 0)
        result->bytes = problem->bytes * (double)problem->launches;
    if (problem->flops > 0)
        result->flops = problem->flops * (double)problem->launches;
    for (int m = 0; m < MOST_METRICS && trial->experiment->metrics[m].name; m++)
        if (isfinite(course->metrics[m]))
            named_set(&result->metrics, trial->experiment->metrics[m].name, value_real(course->metrics[m]));
    note_lacking_samples(course, interrupted, result);
    conditions_report(sampling->conditions, result);
    if (!sampling->measure->trace)
        result_add_unmeasured(result, "trace", CAUSE_NOT_ASKED, "measure.trace is off");
}

/* Comes before a pass that might not end in time. The samples have been checked. */
static void keep_so_far(const struct course *course, bool more_samples)
{
    const struct sampling *sampling = course->sampling;
    AUTO_RESULT result = result_of(STATUS_OK, CAUSE_NONE, "");
    report(course, more_samples, &result);
    if (sampling->measure->trace)
        result_add_unmeasured(&result, "trace", CAUSE_JOB_TOO_SHORT, NO_TIME);
    sampling->allowance->keep(sampling->allowance->context, sampling->arrays->trial, &result,
                              course->samples);
}

/* After each sample. The trace has the page faults, so it keeps its time against a further sample. */
static int decide(struct course *course, double spent, bool *enough, struct error *error)
{
    const struct sampling *sampling = course->sampling;
    const bool tight = countdown_is_tight(&course->countdown);
    *enough = measure_enough(sampling->measure, course->samples, spent);
    conditions_observe(sampling->conditions, *enough || tight);
    if ((tight && check(course, error) < 0) || wait_if_better(course, error) < 0)
        return -1;
    if (*enough || !tight)
        return 0;
    *enough = !countdown_fits(&course->countdown, 1 + sampling->measure->trace);
    if (!*enough)
        keep_so_far(course, true);
    return 0;
}

/* The first sample tells whether launches are short enough to batch, and is thrown away if they are. */
static int take_samples(struct course *course, struct error *error)
{
    RANGE("samples");
    const struct sampling *sampling = course->sampling;
    const struct measure *measure = sampling->measure;
    struct pass pass = {.batch = 1, .bracket = sampling->profiled ? instruments.focus : NULL};
    bool may_batch = measure->warmup > 0 && !measure->cold_cache && !sampling->profiled, enough = false;
    double spent = course->spent.samples;
    if (course->samples->count && decide(course, spent, &enough, error) < 0)
        return -1;
    while (!enough) {
        struct sample sample;
        double seconds;
        pass.hold = !sampling->profiled && (measure->warmup > 0 || course->samples->count);
        if (take_pass(course, &pass, &sample, &seconds, error) < 0)
            return -1;
        if (isnan(seconds))
            continue;
        if (may_batch) {
            may_batch = false;
            course->batch = pass.batch = pipeline_batch(sampling->arrays->trial, sample.series[SERIES_TIME]);
            if (pass.batch > 1)
                continue;
        }
        spent += seconds;
        add_sample(course, &sample);
        if (decide(course, spent, &enough, error) < 0)
            return -1;
    }
    return 0;
}

/* Memory or time that has run out since the samples were taken costs the trace, and not the point. */
static int trace(const struct course *course, struct result *result, struct error *error)
{
    const struct sampling *sampling = course->sampling;
    if (!sampling->measure->trace)
        return 0;
    if (!countdown_fits(&course->countdown, 1)) {
        result_add_unmeasured(result, "trace", CAUSE_JOB_TOO_SHORT, NO_TIME);
        return 0;
    }
    if (countdown_is_tight(&course->countdown))
        keep_so_far(course, false);
    if (trace_run(sampling->arrays, sampling->timeline, result, error) < 0) {
        if (!sampling->arrays->memory_refused)
            return -1;
        result_add_unmeasured(result, "trace", error->code, error->text);
    }
    return 0;
}

static int run_course(struct course *course, struct result *result, struct error *error)
{
    const struct sampling *sampling = course->sampling;
    const struct trial *trial = sampling->arrays->trial;
    conditions_begin(sampling->conditions, trial->problem.device, sampling->measure->all_sensors);
    if (set_up(sampling, error) < 0 || warm_up(course, error) < 0)
        return -1;
    backend.settle();
    charge(course, &course->spent.setup);

    /* Only a single held launch is timed without the host's help. */
    const bool needs_host = trial->mode->home != SPACE_DEVICE || trial->problem.chunks > 1;
    if (needs_host)
        compilers_pause();
    int status = take_samples(course, error);
    if (needs_host)
        compilers_resume();
    if (status < 0 || check(course, error) < 0)
        return -1;
    report(course, false, result);
    status = trace(course, result, error);
    charge(course, &result->spent.trace);
    return status;
}

int sampling_run(const struct sampling *sampling, struct samples *samples, struct result *result,
                 struct error *error)
{
    struct course course = {sampling, samples, .batch = 1, .countdown = start_countdown(sampling),
                            .since = clock_now()};
    const int status = run_course(&course, result, error);
    free(course.readings);
    return status;
}
