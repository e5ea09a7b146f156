/* A batch is one job array: jobs/NNN.json says which rows of the plan each task measures. It never
 * changes. What happens to it is noted in files beside it. */
#ifndef RECORD_BATCH_H
#define RECORD_BATCH_H

#include "record/policy.h"
#include "util/error.h"
#include "util/json.h"

struct task {
    size_t *rows; /* in the order of measuring */
    size_t count;
};

struct batch {
    int number;
    struct task *tasks;
    size_t task_count;
    struct policy policy;
    /* name (the job's, unique), plan (its token), dir, place, slurm (the settings), node, time_limit, deaths
     */
    json_t *about;
};

#define BATCH_SCRIPT "sbatch"
#define BATCH_CLAIM "claim"         /* written before it is launched */
#define BATCH_LAUNCHED "launched"   /* the job id, or the process */
#define BATCH_CANCELLED "cancelled" /* no runner starts on it, and no driver sends it again */

/* jobs/NNN.EXTENSION, as a new string. */
char *batch_path(const char *dir, int number, const char *extension);
int batch_load(const char *dir, int number, struct batch *batch, struct error *error);
/* Fails if the number is taken. */
int batch_save(const char *dir, const struct batch *batch, struct error *error);
void batch_free(struct batch *batch);

/* NULL if there is no such note. */
json_t *batch_read_note(const char *dir, int number, const char *extension);
int batch_write_note(const char *dir, int number, const char *extension, const json_t *note,
                     struct error *error);
/* As batch_write_note, but of several drivers only one succeeds, even where locks do not work. */
int batch_create_note(const char *dir, int number, const char *extension, const json_t *note,
                      struct error *error);

#endif
