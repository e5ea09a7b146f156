#include <math.h>

#include "cmd/cmd.h"
#include "cmd/drive.h"
#include "cmd/planning.h"
#include "ui/say.h"
#include "ui/table.h"
#include "util/mem.h"
#include "util/units.h"

struct listing {
    const json_t *sweeps;
    struct words axes;
    struct table *table;
    bool readable;
};

static void add_axis_value(const struct listing *listing, const json_t *value, bool is_size)
{
    /* People read a size in units only if nothing is rounded away. */
    int64_t exact = -1;
    struct error inexact;
    const struct label bytes = label_bytes((double)json_integer_value(value));
    if (json_is_integer(value) && is_size && listing->readable)
        parse_bytes(bytes.text, &exact, &inexact);
    if (json_is_integer(value) && exact >= 0 && exact == json_integer_value(value))
        table_text(listing->table, bytes.text);
    else if (json_is_integer(value))
        table_integer(listing->table, json_integer_value(value));
    else if (json_is_real(value))
        table_real(listing->table, json_real_value(value));
    else
        table_text(listing->table, json_string_value(value));
}

static int list_point(const json_t *point, void *context, struct error *error)
{
    (void)error;
    const struct listing *listing = context;
    const json_t *sweep = json_array_get(listing->sweeps, (size_t)get_integer(point, "sweep", 0));
    table_text(listing->table, get_text(sweep, "experiment", NULL));
    for (size_t i = 0; i < listing->axes.count; i++)
        add_axis_value(listing, json_object_get(json_object_get(point, "axes"), listing->axes.items[i]),
                       same(listing->axes.items[i], "size") && !get_flag(sweep, "command"));
    table_integer(listing->table, get_integer(point, "repeat", 0));
    table_text(listing->table, get_text(point, "node", NULL));
    table_text(listing->table, get_text(point, "id", NULL));
    return 0;
}

static int list_points(struct planner *planner, const struct options *options, struct error *error)
{
    const enum table_format format = table_format_parse(option_value(options, OPTION_FORMAT));
    struct listing listing = {.sweeps = json_object_get(planner_header(planner), "sweeps"),
                              .table = table_create(stdout, format),
                              .readable = table_format_readable(format)};
    table_add_column(listing.table, "experiment", ALIGN_LEFT);
    for (size_t sweep = 0; sweep < json_array_size(listing.sweeps); sweep++) {
        const json_t *axes = json_object_get(json_array_get(listing.sweeps, sweep), "axes");
        for (size_t i = 0; i < json_array_size(axes); i++) {
            const char *name = get_text(json_array_get(axes, i), "name", "");
            if (words_find(&listing.axes, name) >= 0)
                continue;
            words_add(&listing.axes, name);
            table_add_column(listing.table, name, ALIGN_LEFT);
        }
    }
    table_add_column(listing.table, "repeat", ALIGN_RIGHT);
    table_add_column(listing.table, "node", ALIGN_LEFT);
    table_add_column(listing.table, "point_id", ALIGN_LEFT);
    const int status = planner_each_point(planner, list_point, &listing, error);
    table_finish(listing.table);
    words_free(&listing.axes);
    return status;
}

static void print_summary(const struct run *run, const char *dir)
{
    size_t total = 0, points = 0, jobs = 0;
    double cost = 0;
    for (size_t row = 0; row < run->plan->count; row++)
        total += !run->plan->rows[row].kept;
    for (const struct launch *launch = run->launches; launch < run->launches + run->launch_count; launch++) {
        for (size_t task = 0; launch_is_waiting(launch) && task < launch->batch.task_count; task++, jobs++) {
            points += launch->batch.tasks[task].count;
            for (size_t i = 0; i < launch->batch.tasks[task].count; i++)
                cost += run->plan->rows[launch->batch.tasks[task].rows[i]].cost;
        }
    }
    print_line("%s: %zu point%s in %zu job%s, about %s in all", dir, points, plural(points), jobs,
               plural(jobs), label_span(fmax(1, cost)).text);
    if (points < total)
        print_line("%zu more have a result or a live job already", total - points);
    AUTO_FREE char *typed = as_typed(dir);
    say("`gpusweep submit %s` starts it; the scripts are in its jobs/", typed);
}

static int write_scripts(const struct planning *planning, struct error *error)
{
    AUTO_UNLOCK const int lock = run_lock(planning->dir);
    struct run *run = run_open(planning->dir, error);
    struct dispatch *dispatch = NULL;
    if (run && run_survey_settled(run, error) == 0)
        dispatch = dispatch_create(run, &planning->cluster, planning->config->slurm, false, error);
    const int status = dispatch ? dispatch_prepare(dispatch, error) : -1;
    if (status == 0) {
        say_notices(run);
        print_summary(run, planning->dir);
    }
    dispatch_destroy(dispatch);
    run_close(run);
    return status;
}

static int plan(const struct options *options, struct error *error)
{
    const bool listing = option_given(options, OPTION_LIST);
    if (!listing && option_given(options, OPTION_FORMAT)) {
        error_set(error, "--format goes with --list");
        return EXIT_USAGE;
    }
    AUTO_PLANNING planning = {0};
    if (planning_load(&planning, options, error) < 0 ||
        planning_check(&planning, options, listing ? AIM_LIST : AIM_PLAN, error) < 0)
        return EXIT_USAGE;
    if (listing)
        return list_points(planning.planner, options, error) < 0 ? EXIT_USAGE : EXIT_OK;
    return planning_write(&planning, options, error) < 0 || write_scripts(&planning, error) < 0 ? EXIT_USAGE
                                                                                                : EXIT_OK;
}

const struct command plan_command = {
    .name = "plan",
    .operands = "[CONFIG]",
    .most = 1,
    .summary = "write a run folder and its scripts, and start nothing",
    .details =
        "Checks CONFIG (" DEFAULT_CONFIG " by default), writes the run folder and its sbatch scripts, and\n"
        "prints the points, jobs and estimated time. `gpusweep submit` starts it.",
    .accepts = ACCEPT_PLANNING | ACCEPT(LIST) | ACCEPT(FORMAT),
    .run = plan,
};
