/* The columns of /points that every run has. A new one is a row of the table in builtin.c. */
#ifndef RESULTS_BUILTIN_H
#define RESULTS_BUILTIN_H

#include "record/journal.h"
#include "record/stats.h"
#include "results/frame.h"

/* All that is known of one point. */
struct point_record {
    const json_t *planned, *sweep;
    const json_t *end, *facts; /* its end line and its attempt's facts; NULL if it is missing */
    enum status status;
    const char *reason;
    const char *size_requested, *derived;
    int64_t job_row; /* NO_INTEGER if it is missing */
    int64_t sample_start, sample_count;
    struct summary of[SERIES_COUNT];
};

struct builtin {
    const char *name, *units;
    enum value_type type;
    bool total; /* every row has a value */
    struct value (*get)(const struct point_record *record, const struct builtin *column);
    const char *member; /* the JSON member that `get` reads, if it reads one */
    size_t field;       /* likewise, an offset into the record */
};

/* The axes stand after this many. */
enum { BUILTINS_BEFORE_AXES = 4 };

extern const struct builtin builtins[];
extern const size_t builtin_count;

#endif
