#include "results/missing.h"

#include <stdlib.h>

#include "record/batch.h"
#include "util/fs.h"
#include "util/mem.h"

#define NOT_RUN "not run yet"

/* NULL if nothing is known to have gone wrong. `attempt` may be NULL. */
static const char *reason_of_task(struct missing *missing, const struct attempt *attempt, bool cancelled)
{
    const char *why = attempt ? get_text(attempt->stop, "why", "") : "";
    if (attempt && (same(why, STOP_BAD_DEVICE) || same(why, STOP_TROUBLE))) {
        const char *detail = get_text(attempt->stop, "reason", "");
        words_addf(&missing->reasons, "%s on %s%s%s",
                   same(why, STOP_TROUBLE) ? "its job stopped" : "its job found no working GPU",
                   get_text(attempt->facts, "node", "its node"), *detail ? ": " : "", detail);
        return missing->reasons.items[missing->reasons.count - 1];
    }
    if (cancelled)
        return "its job was cancelled";
    if (same(why, STOP_TERMINATED))
        return "its job was ended first, by a cancel or the time limit";
    return same(why, STOP_OUT_OF_TIME) ? NOT_RUN ": its job ran out of time" : NULL;
}

static void explain_batch(struct missing *missing, const struct plan *plan, const struct ledger *ledger,
                          const struct batch *batch)
{
    AUTO_FREE char *note = batch_path(plan->dir, batch->number, BATCH_CANCELLED);
    const bool cancelled = fs_exists(note);
    for (size_t t = 0; t < batch->task_count; t++) {
        const struct attempt *attempt = ledger_last_attempt(ledger, batch->number, (int)t);
        const char *reason = reason_of_task(missing, attempt, cancelled);
        for (size_t i = 0; i < batch->tasks[t].count; i++) {
            size_t row = batch->tasks[t].rows[i];
            bool open = !reason && attempt && !attempt->stop && attempt->open_row == row;
            if (row < plan->count)
                missing->reason_of_row[row] =
                    open ? "started, and still running unless its job died" : reason;
        }
    }
}

/* The latest batch to hold a row speaks for it. One that cannot be read costs only the explanation. */
void missing_explain(struct missing *missing, const struct plan *plan, const struct ledger *ledger)
{
    *missing = (struct missing){.reason_of_row = xcalloc(plan->count, sizeof(const char *))};
    AUTO_FREE char *folder = xformat("%s/jobs", plan->dir);
    AUTO_WORDS names = {0};
    fs_list(folder, ".json", &names);
    for (size_t i = 0; i < names.count; i++) {
        struct batch batch;
        struct error ignored;
        if (batch_load(plan->dir, (int)strtol(names.items[i], NULL, 10), &batch, &ignored) == 0 &&
            same(get_text(batch.about, "plan", ""), plan_token(plan)))
            explain_batch(missing, plan, ledger, &batch);
        batch_free(&batch);
    }
}

const char *missing_reason(const struct missing *missing, size_t row)
{
    return missing->reason_of_row[row] ? missing->reason_of_row[row] : NOT_RUN;
}

void missing_free(struct missing *missing)
{
    free(missing->reason_of_row);
    words_free(&missing->reasons);
}
