#include <stdlib.h>

#include "cmd/cmd.h"
#include "cmd/drive.h"
#include "cmd/planning.h"
#include "cmd/present.h"
#include "util/fs.h"
#include "util/mem.h"

/* What the latest batch was made with; NULL if there is none. */
static json_t *latest_batch(const struct plan *plan)
{
    AUTO_FREE char *folder = xformat("%s/jobs", plan->dir);
    AUTO_WORDS names = {0};
    fs_list(folder, ".json", &names);
    return names.count
               ? batch_read_note(plan->dir, (int)strtol(names.items[names.count - 1], NULL, 10), "json")
               : NULL;
}

/* Only what --site or --set names changes. */
static int override_settings(json_t *settings, const struct options *options, struct error *error)
{
    const struct words *sets = &options->given[OPTION_SET];
    for (size_t i = 0; i < sets->count; i++)
        if (!starts_with(sets->items[i], "slurm."))
            return fail(error,
                        "--set %s: a planned run takes only slurm settings; for others, "
                        "`gpusweep run CONFIG -o DIR` measures what changes and keeps the rest",
                        sets->items[i]);
    json_object_set_new(settings, "where", json_object());
    if (!sets->count && !option_given(options, OPTION_SITE))
        return 0;
    struct config *config =
        config_load(&(struct config_source){.site = option_value(options, OPTION_SITE), .sets = sets}, error);
    if (!config)
        return -1;
    json_t *where = json_object_get(config->slurm, "where");
    for (void *at = json_object_iter(where); at; at = json_object_iter_next(where, at)) {
        const char *key = json_object_iter_key(at);
        if (option_given(options, OPTION_SITE) || starts_with(get_text(where, key, ""), "--set")) {
            json_object_set(settings, key, json_object_get(config->slurm, key));
            json_object_set(json_object_get(settings, "where"), key, json_object_get(where, key));
        }
    }
    config_free(config);
    return 0;
}

/* A run stays where the user put it, and one that went to SLURM never falls back to this machine. */
static enum place choose_place(const json_t *latest, const struct options *options)
{
    const char *before = get_text(latest, "place", "");
    if (place_wished(options) != PLACE_ANY)
        return place_wished(options);
    if (same(before, place_name(PLACE_SLURM)))
        return PLACE_SLURM;
    return same(before, place_name(PLACE_LOCAL)) && get_flag(latest, "place_asked") ? PLACE_LOCAL : PLACE_ANY;
}

static json_t *prepare(const char *dir, const struct options *options, struct cluster *cluster,
                       struct error *error)
{
    struct plan *plan = plan_open(dir, error);
    if (!plan)
        return NULL;
    if (plan_fleet(plan)) {
        error_set(error, "%s is a health run, which tells of one moment; run `gpusweep health` again", dir);
        plan_close(plan);
        return NULL;
    }
    json_auto_t *latest = latest_batch(plan);
    const bool same_plan = same(get_text(latest, "plan", ""), plan_token(plan));
    json_auto_t *settings = json_deep_copy(json_object_get(same_plan ? latest : plan->header, "slurm"));
    const bool ready = present_check_options(plan->header, options, error) == 0 &&
                       override_settings(settings, options, error) == 0 && plan_index(plan, error) == 0 &&
                       cluster_find(choose_place(latest, options), settings, true, cluster, error) == 0 &&
                       cluster_check(cluster, settings, &plan->nodes, error) == 0;
    plan_close(plan);
    return ready ? json_incref(settings) : NULL;
}

static int submit(const struct options *options, struct error *error)
{
    const char *dir = options->operands.items[0];
    AUTO_CLUSTER cluster = {0};
    json_auto_t *settings = prepare(dir, options, &cluster, error);
    return settings ? drive(dir, &cluster, settings, options, error) : EXIT_USAGE;
}

const struct command submit_command = {
    .name = "submit",
    .alias = "resume",
    .operands = "DIR",
    .fewest = 1,
    .most = 1,
    .summary = "start a planned run, or go on with one (also: resume)",
    .details =
        "Goes on as `run` does, with every point of DIR that has neither a result nor a live job, and those\n"
        "that a limit since changed had stopped. `resume` is the same command. --site and --set change the\n"
        "slurm settings of the jobs still to come: --set slurm.time=60.",
    .accepts = ACCEPT_DRIVING | ACCEPT(LOCAL) | ACCEPT(SLURM) | ACCEPT(SITE) | ACCEPT(SET),
    .run = submit,
};
