/* A journal belongs to one attempt of one task, has one writer, and is only appended to. Each line is
 * a JSON object with an `event`: attempt, device, start, end or stop. */
#ifndef RECORD_JOURNAL_H
#define RECORD_JOURNAL_H

#include "record/samples.h"
#include "util/error.h"
#include "util/json.h"

enum status { STATUS_MISSING, STATUS_OK, STATUS_SKIPPED, STATUS_FAILED, STATUS_TIMEOUT, STATUS_COUNT };

const char *status_name(enum status status);
/* STATUS_MISSING for a name it does not know. */
enum status status_parse(const char *name);

/* Why an attempt stopped: the `why` of its last line. */
#define STOP_DONE "done"
#define STOP_OUT_OF_TIME "out_of_time"
#define STOP_TERMINATED "terminated"
#define STOP_BAD_DEVICE "bad_device"
#define STOP_TROUBLE "trouble"

/* A point that has been open at the death of this many attempts is failed, and not tried again. */
enum { JOURNAL_DEATHS_ALLOWED = 2 };
#define REASON_KILLS_JOB "its whole job died twice while it ran; it may use more memory than the job has"

/* Words in a reason that put the blame elsewhere than on the card. */
#define REASON_OUR_BUILD "this runner was built"
#define REASON_HELD "another process may hold it"
#define REASON_ONE_GPU "needs another GPU"
/* Why a visit to one GPU ended at a point that timed out. */
#define REASON_HUNG "an earlier point hung"

struct journal;

/* Takes the next free journal/BATCH.TASK.ATTEMPT.jsonl. */
struct journal *journal_create(const char *dir, int batch, int task, struct error *error);
/* Stamps the line with the time. `samples` may be NULL. */
int journal_append(struct journal *journal, json_t *line, const struct samples *samples, struct error *error);
/* Pushes what is new to the disk; without `now`, at most once a second. */
int journal_sync(struct journal *journal, bool now, struct error *error);
void journal_close(struct journal *journal);

/* An end line that gives a status and a reason, and nothing more. A new reference. */
json_t *journal_verdict(const char *key, enum status status, const char *reason);
void journal_format_line(const json_t *line, const struct samples *samples, struct text *text);
/* NULL for a line that is torn or damaged. `line` ends in a newline and a NUL, and is scribbled on.
 * `samples` may be NULL. */
json_t *journal_parse_line(char *line, size_t length, struct samples *samples);

#endif
