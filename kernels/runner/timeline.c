#include "runner/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "util/mem.h"

void timeline_need_streams(struct timeline *timeline, int64_t count)
{
    while (timeline->stream_count < count)
        timeline->streams[timeline->stream_count++] = backend.stream_create();
}

void timeline_restart(struct timeline *timeline)
{
    timeline->marks = timeline->interval_count = 0;
    timeline_mark(timeline, timeline->streams[0]);
}

size_t timeline_mark(struct timeline *timeline, void *stream)
{
    if (timeline->marks == timeline->event_count)
        *PUSH(timeline->events, timeline->event_count) = backend.event_create();
    backend.record(timeline->events[timeline->marks], stream);
    return timeline->marks++;
}

void timeline_fan_out(struct timeline *timeline, size_t mark, int64_t lanes)
{
    for (int64_t lane = 1; lane < lanes; lane++)
        backend.await(timeline->events[mark], timeline->streams[lane]);
}

void timeline_add(struct timeline *timeline, struct interval interval)
{
    if (timeline->interval_count == timeline->interval_capacity)
        (void)PUSH(timeline->intervals, timeline->interval_capacity);
    timeline->intervals[timeline->interval_count++] = interval;
}

static int by_begin(const void *a, const void *b)
{
    double x = ((const struct stretch *)a)->begin, y = ((const struct stretch *)b)->begin;
    return (x > y) - (x < y);
}

double stretches_cover(struct stretch *stretches, size_t count)
{
    double covered = 0, reached = -INFINITY;
    qsort(stretches, count, sizeof *stretches, by_begin);
    for (size_t i = 0; i < count; i++) {
        covered += fmax(stretches[i].end - fmax(stretches[i].begin, reached), 0);
        reached = fmax(reached, stretches[i].end);
    }
    return covered;
}

struct stretch timeline_stretch(const struct timeline *timeline, const struct interval *interval)
{
    void **events = timeline->events;
    /* Event times are floats, so a length is taken directly rather than as a difference. */
    double begin = backend.seconds_between(events[0], events[interval->begin]);
    double length = backend.seconds_between(events[interval->begin], events[interval->end]);
    return (struct stretch){begin, begin + length};
}

static double busy(const struct timeline *timeline, enum series phase, int64_t launch)
{
    AUTO_FREE struct stretch *stretches = xcalloc(timeline->interval_count, sizeof *stretches);
    size_t count = 0;
    for (size_t i = 0; i < timeline->interval_count; i++)
        if (timeline->intervals[i].phase == phase && timeline->intervals[i].launch == launch)
            stretches[count++] = timeline_stretch(timeline, &timeline->intervals[i]);
    return count ? stretches_cover(stretches, count) : NAN;
}

double timeline_busy(const struct timeline *timeline, enum series phase)
{
    return busy(timeline, phase, 0);
}

double timeline_launch(const struct timeline *timeline, int64_t launch)
{
    return busy(timeline, SERIES_FIRST, launch);
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->event_count; i++)
        backend.event_destroy(timeline->events[i]);
    for (int64_t i = 0; i < timeline->stream_count; i++)
        backend.stream_destroy(timeline->streams[i]);
    free(timeline->events);
    free(timeline->intervals);
    *timeline = (struct timeline){0};
}
