#include "sweep/catalog.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "record/format.h"
#include "sweep/elf.h"
#include "util/fs.h"
#include "util/hash.h"
#include "util/install.h"
#include "util/mem.h"
#include "util/suggest.h"

enum { ANSWER_TIMEOUT = 300 };

int catalog_ask(const struct catalog *catalog, const char *verb, const char *operand, int input,
                struct captured *answer, struct error *error)
{
    char *const argv[] = {catalog->runner, (char *)verb, (char *)operand, NULL};
    if (process_capture((struct spawn){.argv = argv, .input = input}, ANSWER_TIMEOUT, answer, error) < 0)
        return -1;
    if (answer->status != 0)
        return fail(error, "`%s %s` failed with status %d%s%.1000s", catalog->runner, verb, answer->status,
                    answer->errors.length ? ": " : "",
                    answer->errors.length ? trim(answer->errors.data) : "");
    return 0;
}

int catalog_check_runner(const char *path, const char *installed_for, const struct policy *policy,
                         struct error *error)
{
    if (!fs_exists(path) && same(installed_for, "cuda"))
        return fail(
            error,
            "the cuda runner was not built, so %s is missing; put nvcc on PATH (`module load cuda`) and "
            "run make again, or try the sweep with --backend cpu",
            path);
    if (!fs_exists(path) && installed_for)
        return fail(error, "%s is missing; run make again, or reinstall gpusweep", path);
    if (fs_is_folder(path) || access(path, X_OK) < 0)
        return fail(error, "the runner %s %s; build it, or correct the setting", path,
                    fs_exists(path) ? "is not a program" : "does not exist");
    /* Such variables are allocated as the program loads, before it can apply any policy. */
    if (elf_has_section(path, "__nv_managed_data__") && policy_allows(policy, MANAGED_FIT, error) < 0)
        return fail_within(error, "%s was not started: it has __managed__ variables, so it ", path);
    return 0;
}

int catalog_load(const char *runner, const char *backend, const struct policy *policy,
                 struct catalog *catalog, struct error *error)
{
    *catalog = (struct catalog){.runner = runner ? xstrdup(runner) : install_runner(backend)};
    const char *path = catalog->runner;
    AUTO_CAPTURED answer = {0};
    if (catalog_check_runner(path, runner ? NULL : backend, policy, error) < 0 ||
        hash_file(path, &catalog->hash, error) < 0 ||
        catalog_ask(catalog, "describe", NULL, 0, &answer, error) < 0)
        return -1;
    catalog->json = json_loads(text_get(&answer.output), 0, NULL);
    catalog->backend = get_text(catalog->json, "backend", NULL);
    const int64_t protocol = get_integer(catalog->json, "protocol", 0);
    if (!protocol || !catalog->backend)
        return fail(
            error, "%s is not a gpusweep runner, as `describe` gave no catalog; sweep it as a command", path);
    if (protocol != RUNNER_PROTOCOL)
        return fail(error,
                    "%s speaks protocol %lld, and this gpusweep speaks %d; build it again with this one",
                    path, (long long)protocol, RUNNER_PROTOCOL);
    if (backend && !same(backend, catalog->backend))
        return fail(error, "%s is a %s runner, but the back end is %s; give --backend %s", path,
                    catalog->backend, backend, catalog->backend);
    return 0;
}

void catalog_free(struct catalog *catalog)
{
    json_decref(catalog->json);
    free(catalog->runner);
    *catalog = (struct catalog){0};
}

const json_t *catalog_find(const struct catalog *catalog, const char *experiment, struct error *error)
{
    const json_t *experiments = json_object_get(catalog->json, "experiments");
    AUTO_WORDS known = {0};
    for (size_t i = 0; i < json_array_size(experiments); i++) {
        const char *name = get_text(json_array_get(experiments, i), "name", "");
        if (strcasecmp(name, experiment) == 0)
            return json_array_get(experiments, i);
        words_add(&known, name);
    }
    error_set(error, "there is no experiment \"%s\"", experiment);
    suggest(error, experiment, &known);
    return NULL;
}

static bool holds_runner(const char *path, const struct catalog *catalog)
{
    struct error ignored;
    uint64_t hash;
    return access(path, X_OK) == 0 && hash_file(path, &hash, &ignored) == 0 && hash == catalog->hash;
}

static int copy_runner(const struct catalog *catalog, const char *path, struct error *error)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_TEXT program = {0};
    if (fs_make_folders(folder, error) < 0 || fs_read(catalog->runner, SIZE_MAX, &program, error) < 0 ||
        fs_write(path, program.data, program.length, 0777, error) < 0)
        return -1;
    if (holds_runner(path, catalog))
        return 0;
    const bool runnable = access(path, X_OK) == 0;
    unlink(path);
    if (!runnable)
        return fail(error, "programs cannot be run from %s; choose another folder with -o", folder);
    return fail(error, "%s changed while the plan was being made; try again", catalog->runner);
}

char *catalog_copy_name(const struct catalog *catalog)
{
    return xformat("bin/runner-%s-%s", catalog->backend, label_hash(catalog->hash).text);
}

/* An installed runner has beside it any library that the system lacks, and looks for it there. */
static int copy_libraries(const struct catalog *catalog, const char *dir, struct error *error)
{
    AUTO_FREE char *installed = install_runner(catalog->backend);
    AUTO_FREE char *folder = path_folder(installed);
    AUTO_WORDS names = {0};
    fs_list(folder, "", &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *from = xformat("%s/%s", folder, names.items[i]);
        AUTO_FREE char *to = xformat("%s/bin/%s", dir, names.items[i]);
        AUTO_TEXT library = {0};
        if (strstr(names.items[i], ".so") && (fs_read(from, SIZE_MAX, &library, error) < 0 ||
                                              fs_write(to, library.data, library.length, 0777, error) < 0))
            return -1;
    }
    return 0;
}

int catalog_copy_runner(const struct catalog *catalog, const char *dir, struct error *error)
{
    AUTO_FREE char *name = catalog_copy_name(catalog);
    AUTO_FREE char *path = xformat("%s/%s", dir, name);
    if (!holds_runner(path, catalog) && copy_runner(catalog, path, error) < 0)
        return -1;
    return copy_libraries(catalog, dir, error);
}
