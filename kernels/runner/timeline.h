/* The streams, and when each phase of a sample ran on them. Both are kept from point to point. */
#ifndef RUNNER_TIMELINE_H
#define RUNNER_TIMELINE_H

#include "record/samples.h"
#include "runner/trial.h"

struct interval {
    enum series phase;
    size_t begin, end; /* marks */
    int64_t chunk;
    int64_t launch; /* SERIES_FIRST stands for any one launch, and this says which */
};

/* A zeroed struct is ready for use. */
struct timeline {
    void *streams[MOST_STREAMS];
    int64_t stream_count, used_streams;
    void **events;
    size_t event_count, marks;
    struct interval *intervals;
    size_t interval_capacity, interval_count;
};

void timeline_need_streams(struct timeline *timeline, int64_t count);
/* Forgets the last sample, and marks the origin on the first stream. */
void timeline_restart(struct timeline *timeline);
/* The moment at which the stream will have done all that is queued so far. */
size_t timeline_mark(struct timeline *timeline, void *stream);
/* Makes streams 1 to `lanes` - 1 wait for a mark. */
void timeline_fan_out(struct timeline *timeline, size_t mark, int64_t lanes);
void timeline_add(struct timeline *timeline, struct interval interval);
/* For how long the phase ran on any stream, or NaN if it never did. The streams must have finished. */
double timeline_busy(const struct timeline *timeline, enum series phase);
/* The same for one launch, over all the chunks. */
double timeline_launch(const struct timeline *timeline, int64_t launch);
void timeline_free(struct timeline *timeline);

struct stretch {
    double begin, end;
};

/* In seconds from the origin. */
struct stretch timeline_stretch(const struct timeline *timeline, const struct interval *interval);
/* The length of the union. Sorts the stretches. */
double stretches_cover(struct stretch *stretches, size_t count);

#endif
