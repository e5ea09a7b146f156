#include "record/batch.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/fs.h"
#include "util/mem.h"

char *batch_path(const char *dir, int number, const char *extension)
{
    return xformat("%s/jobs/%03d.%s", dir, number, extension);
}

int batch_load(const char *dir, int number, struct batch *batch, struct error *error)
{
    AUTO_FREE char *path = batch_path(dir, number, "json");
    *batch = (struct batch){.number = number, .about = read_json_file(path, error)};
    if (!batch->about)
        return -1;
    batch->policy = policy_from_json(json_object_get(batch->about, "policy"));
    const json_t *tasks = json_object_get(batch->about, "tasks");
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        const json_t *rows = json_array_get(tasks, i);
        struct task *task = PUSH(batch->tasks, batch->task_count);
        for (size_t j = 0; j < json_array_size(rows); j++)
            *PUSH(task->rows, task->count) = (size_t)json_integer_value(json_array_get(rows, j));
    }
    json_object_del(batch->about, "tasks");
    return 0;
}

int batch_save(const char *dir, const struct batch *batch, struct error *error)
{
    json_auto_t *whole = json_copy(batch->about);
    json_t *tasks = json_array();
    for (size_t i = 0; i < batch->task_count; i++) {
        json_t *rows = json_array();
        for (size_t j = 0; j < batch->tasks[i].count; j++)
            json_array_append_new(rows, json_integer((json_int_t)batch->tasks[i].rows[j]));
        json_array_append_new(tasks, rows);
    }
    json_object_set_new(whole, "policy", policy_to_json(&batch->policy));
    json_object_set_new(whole, "tasks", tasks);
    return batch_create_note(dir, batch->number, "json", whole, error);
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->task_count; i++)
        free(batch->tasks[i].rows);
    free(batch->tasks);
    json_decref(batch->about);
    *batch = (struct batch){0};
}

json_t *batch_read_note(const char *dir, int number, const char *extension)
{
    AUTO_FREE char *path = batch_path(dir, number, extension);
    return json_load_file(path, 0, NULL);
}

int batch_write_note(const char *dir, int number, const char *extension, const json_t *note,
                     struct error *error)
{
    AUTO_FREE char *path = batch_path(dir, number, extension);
    return write_json_file(path, note, error);
}

int batch_create_note(const char *dir, int number, const char *extension, const json_t *note,
                      struct error *error)
{
    AUTO_FREE char *path = batch_path(dir, number, extension);
    AUTO_FREE char *draft = fs_draft_name(path);
    int status = write_json_file(draft, note, error);
    /* A file system without hard links gets the next best. */
    if (status == 0 && link(draft, path) < 0 && (errno == EEXIST || fs_exists(path)))
        status = fail(error, "another gpusweep is starting jobs in %s; `gpusweep resume` joins it", dir);
    else if (status == 0 && !fs_exists(path))
        status = fs_publish(draft, path, error);
    unlink(draft);
    return status;
}
