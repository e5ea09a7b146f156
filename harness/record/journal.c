#include "record/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/fs.h"
#include "util/mem.h"

#define SAMPLES_MEMBER ",\"samples\":"

struct journal {
    char *path;
    int descriptor;
    bool dirty, torn;
    double synced;
};

static const char *const status_names[STATUS_COUNT] = {"missing", "ok", "skipped", "failed", "timeout"};

const char *status_name(enum status status)
{
    return status_names[status];
}

enum status status_parse(const char *name)
{
    for (int i = 0; i < STATUS_COUNT; i++)
        if (same(name, status_names[i]))
            return (enum status)i;
    return STATUS_MISSING;
}

struct journal *journal_create(const char *dir, int batch, int task, struct error *error)
{
    for (int attempt = 1;; attempt++) {
        AUTO_FREE char *path = xformat("%s/journal/%03d.%d.%d.jsonl", dir, batch, task, attempt);
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            struct journal *journal = xcalloc(1, sizeof *journal);
            *journal =
                (struct journal){.path = xstrdup(path), .descriptor = descriptor, .synced = clock_now()};
            return journal;
        }
        if (errno != EEXIST) {
            error_set_errno(error, "cannot write %s", path);
            return NULL;
        }
    }
}

void journal_format_line(const json_t *line, const struct samples *samples, struct text *text)
{
    text_add_json_line(text, line);
    if (!samples || !samples->count)
        return;
    text->length -= strlen("}\n");
    text_add(text, SAMPLES_MEMBER);
    samples_write(samples, text);
    text_add(text, "}\n");
}

int journal_append(struct journal *journal, json_t *line, const struct samples *samples, struct error *error)
{
    AUTO_TEXT text = {0};
    if (journal->torn)
        text_add(&text, "\n");
    set_real(line, "at", clock_wall());
    journal_format_line(line, samples, &text);
    journal->dirty = true;
    journal->torn = fs_write_all(journal->descriptor, text.data, text.length) < 0;
    if (journal->torn)
        return fail_errno(error, "cannot write %s", journal->path);
    return journal_sync(journal, false, error);
}

int journal_sync(struct journal *journal, bool now, struct error *error)
{
    if (!journal->dirty || (!now && clock_now() - journal->synced < 1))
        return 0;
    if (fdatasync(journal->descriptor) < 0 && errno != EINVAL && errno != EINTR)
        return fail_errno(error, "cannot write %s", journal->path);
    journal->dirty = false;
    journal->synced = clock_now();
    return 0;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    close(journal->descriptor);
    free(journal->path);
    free(journal);
}

json_t *journal_verdict(const char *key, enum status status, const char *reason)
{
    json_t *line = json_pack("{ss ss ss}", "event", "end", "key", key, "status", status_name(status));
    if (*reason)
        set_text(line, "reason", reason);
    return line;
}

json_t *journal_parse_line(char *line, size_t length, struct samples *samples)
{
    if (!length || line[length - 1] != '\n' || strlen(line) != length)
        return NULL;
    /* Quotes inside JSON strings are escaped, so this can only match a member. */
    char *member = strstr(line, SAMPLES_MEMBER "{");
    if (member) {
        if (!same(samples_read(member + strlen(SAMPLES_MEMBER), samples), "}\n"))
            return NULL;
        *member = '}';
        length = (size_t)(member - line) + 1;
    }
    json_t *parsed = json_loadb(line, length, 0, NULL);
    if (get_text(parsed, "event", NULL))
        return parsed;
    json_decref(parsed);
    return NULL;
}
