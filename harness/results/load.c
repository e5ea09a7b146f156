#include "results/load.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "results/collect.h"
#include "util/fs.h"
#include "util/mem.h"

static struct results *collect_aside(const char *dir, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *folder = xformat("%s/gpusweep-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(folder)) {
        error_set_errno(error, "cannot collect %s, there or in %s", dir, folder);
        return NULL;
    }
    AUTO_FREE char *path = xformat("%s/" RESULTS_FILE, folder);
    struct tally tally;
    struct results *results = collect(dir, path, &tally, error) == 0 ? results_read(path, error) : NULL;
    unlink(path);
    rmdir(folder);
    return results;
}

struct results *results_load(const char *path, struct error *error)
{
    if (!fs_is_folder(path))
        return results_read(path, error);
    AUTO_FREE char *file = xformat("%s/" RESULTS_FILE, path);
    AUTO_FREE char *plan = xformat("%s/plan.jsonl", path);
    if (!fs_exists(plan) && fs_exists(file))
        return results_read(file, error);

    struct error ignored;
    struct tally tally;
    struct results *results = collect_is_current(path) ? results_read(file, &ignored) : NULL;
    if (!results && collect(path, NULL, &tally, &ignored) == 0)
        return results_read(file, error);
    return results ? results : collect_aside(path, error);
}

void results_join(struct results *const *runs, const struct words *paths, struct frame *points)
{
    for (size_t i = 0; i < paths->count; i++)
        points->rows += runs[i]->points.rows;
    struct column *run =
        frame_column(points, (struct column_spec){"run", "", VALUE_TEXT, ORIGIN_BUILTIN, true});
    for (size_t i = 0, first = 0; i < paths->count; i++) {
        AUTO_FREE char *name = xstrdup(paths->items[i]);
        for (size_t length = strlen(name); length > 1 && name[length - 1] == '/';)
            name[--length] = '\0';
        frame_copy(points, first, &runs[i]->points);
        for (size_t end = first + runs[i]->points.rows; first < end; first++)
            frame_set(points, run, first, value_text(name));
    }
}

int results_load_points(const struct words *paths, struct frame *points, struct error *error)
{
    AUTO_FREE struct results **runs = NULL;
    size_t count = 0;
    for (struct results *run; count < paths->count && (run = results_load(paths->items[count], error));)
        *PUSH(runs, count) = run;
    const bool loaded = count == paths->count;
    if (loaded && count == 1) {
        *points = runs[0]->points;
        runs[0]->points = (struct frame){0};
    } else if (loaded && count) {
        results_join(runs, paths, points);
    }
    for (size_t i = 0; i < count; i++)
        results_close(runs[i]);
    return loaded ? 0 : -1;
}
