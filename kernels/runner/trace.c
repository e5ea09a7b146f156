#include "runner/trace.h"

#include <math.h>
#include <sys/param.h>

#include "runner/gaps.h"
#include "runner/modes.h"
#include "runner/range.h"
#include "util/mem.h"

static json_int_t nanoseconds(double seconds)
{
    return llround(seconds * 1e9);
}

static void note_cut(json_t *facts, const char *what, size_t kept, size_t all)
{
    AUTO_FREE char *why = xformat("only the first %zu of %zu are kept", kept, all);
    if (kept < all)
        gap_note(facts, what, why);
}

static void add_launches(const struct timeline *timeline, int64_t marked, int64_t all, json_t *facts)
{
    json_t *times = json_array();
    for (int64_t launch = 0; launch < marked; launch++)
        json_array_append_new(times, json_integer(nanoseconds(timeline_launch(timeline, launch))));
    json_object_set_new(facts, "launch_times", times);
    note_cut(facts, "launches", (size_t)marked, (size_t)all);
}

static void add_spans(const struct timeline *timeline, int64_t lanes, json_t *facts)
{
    json_t *spans = json_array();
    size_t all = 0;
    for (size_t i = 0; i < timeline->interval_count; i++) {
        const struct interval *interval = &timeline->intervals[i];
        if (interval->phase == SERIES_FIRST || all++ >= MOST_TRACED_SPANS)
            continue;
        struct stretch stretch = timeline_stretch(timeline, interval);
        json_array_append_new(spans,
                              json_pack("[sIIII]", series_names[interval->phase],
                                        (json_int_t)(interval->chunk % lanes), (json_int_t)interval->chunk,
                                        nanoseconds(stretch.begin), nanoseconds(stretch.end)));
    }
    note_cut(facts, "timeline", json_array_size(spans), all);
    json_object_set_new(facts, "timeline", spans);
}

static bool start_paging(json_t *facts)
{
    struct error why;
    if (!instruments.absence && instruments.start_paging(&why) == 0)
        return true;
    gap_note(facts, "paging", instruments.absence ? instruments.absence : why.text);
    return false;
}

static void stop_paging(json_t *facts)
{
    struct error why;
    struct paging paging;
    if (instruments.stop_paging(&paging, &why) < 0) {
        gap_note(facts, "paging", why.text);
        return;
    }
    set_integer(facts, "gpu_page_faults", paging.gpu_faults);
    set_integer(facts, "cpu_page_faults", paging.cpu_faults);
    set_integer(facts, "migrated_to_device", paging.to_device);
    set_integer(facts, "migrated_to_host", paging.to_host);
}

static void mark_paging(bool begun)
{
    if (begun)
        instruments.mark_paging();
}

bool trace_needs_sample(const struct trial *trial, int64_t batch)
{
    return trial->mode->home == SPACE_MANAGED ||
           (pipeline_uses_streams(trial) && (batch > 1 || trial->problem.launches > 1));
}

int trace_run(struct arrays *arrays, struct timeline *timeline, int64_t batch, json_t *facts,
              struct error *error)
{
    RANGE("trace");
    const struct trial *trial = arrays->trial;
    const struct problem *problem = &trial->problem;
    const bool on_streams = pipeline_uses_streams(trial);
    const bool paging = trial->mode->home == SPACE_MANAGED && start_paging(facts);
    if (!on_streams)
        gap_note(facts, "timeline", "this sample does not run on the runner's streams");
    if (!on_streams && !paging)
        return 0;

    const int64_t affordable = MIN(MAX(MOST_TRACED_MARKS / problem->chunks, 1), MOST_TRACED_LAUNCHES);
    const struct pass pass = {
        .hold = true, .marked = MIN(problem->launches, affordable), .bracket = paging ? mark_paging : NULL};
    struct sample sample;
    const int result =
        trace_needs_sample(trial, batch) ? pipeline_sample(arrays, timeline, &pass, &sample, error) : 0;
    if (paging)
        stop_paging(facts);
    if (result < 0)
        return -1;
    if (on_streams) {
        add_launches(timeline, pass.marked, problem->launches, facts);
        add_spans(timeline, trial->lanes, facts);
    }
    return backend.check(error);
}
