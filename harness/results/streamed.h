/* The tables that have many rows a point. They go to the file as they are read, and are never held whole. */
#ifndef RESULTS_STREAMED_H
#define RESULTS_STREAMED_H

#include "results/frame.h"

enum streamed_id { STREAMED_SAMPLES, STREAMED_LAUNCHES, STREAMED_TIMELINE, STREAMED_COUNT };
enum { MOST_STREAMED_COLUMNS = 6 };

struct streamed {
    const char *name, *dimension;
    int column_count;
    struct column_spec columns[MOST_STREAMED_COLUMNS];
};

extern const struct streamed streamed[STREAMED_COUNT];

#endif
