#include <string.h>

#include "analysis/figures/check.h"
#include "analysis/figures/index.h"
#include "analysis/plot/draw.h"
#include "cmd/cmd.h"
#include "cmd/drive.h"
#include "cmd/figures_output.h"
#include "cmd/figures_recall.h"
#include "cmd/figures_shipped.h"
#include "cmd/planning.h"
#include "cmd/plot_canvas.h"
#include "ui/say.h"
#include "util/fs.h"
#include "util/install.h"
#include "util/mem.h"
#include "util/suggest.h"

#define FOLDER "figures"
#define ACCEPT_MEASURING ((ACCEPT_PLANNING & ~ACCEPT(OUTPUT)) | ACCEPT(DETACH) | ACCEPT(RETRY_FAILED))

static int load_chosen(const struct words *operands, struct figure_set *set, struct error *error)
{
    AUTO_FREE char *folder = install_data(FIGURES_FOLDER);
    AUTO_WORDS installed = {0};
    fs_list(folder, FIGURE_ENDING, &installed);
    for (size_t i = 0; i < installed.count; i++)
        *strrchr(installed.items[i], '.') = '\0';
    const struct words *names = operands->count ? operands : &installed;
    if (!names->count)
        return fail(error, "there are no figures in %s; install gpusweep again, or name a file", folder);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (!figure_is_path(name) && words_find(&installed, name) < 0) {
            error_set(error, "there is no figure \"%s\" (a file of your own ends in " FIGURE_ENDING ")",
                      name);
            return suggest(error, name, &installed);
        }
        AUTO_FREE char *path =
            figure_is_path(name) ? xstrdup(name) : xformat("%s/%s" FIGURE_ENDING, folder, name);
        if (!figure_set_load(set, path, error))
            return -1;
    }
    return 0;
}

static struct table *start_list(const struct options *options)
{
    struct table *table = table_create(stdout, table_format_parse(option_value(options, OPTION_FORMAT)));
    table_add_column(table, "figure", ALIGN_LEFT);
    table_add_column(table, "claims", ALIGN_RIGHT);
    table_add_column(table, "title", ALIGN_LEFT);
    return table;
}

static void list_figure(struct table *table, const struct figure *figure)
{
    table_text(table, figure->name);
    table_integer(table, (int64_t)figure->claim_count);
    table_text(table, figure->title);
}

static void offer_shipped(void)
{
    AUTO_FREE char *shipped = shipped_options();
    if (shipped)
        say("`gpusweep figures` with %s draws a real card's results, and needs no GPU", shipped);
}

static int list(const struct figure_set *set, const struct options *options)
{
    struct table *table = start_list(options);
    for (size_t i = 0; i < set->count; i++)
        list_figure(table, set->items[i]);
    table_finish(table);
    fflush(stdout);
    offer_shipped();
    return EXIT_OK;
}

static void print_claims(const struct figure_results *figures, const struct options *options)
{
    figures_print_claims(figures, table_format_parse(option_value(options, OPTION_FORMAT)));
    fflush(stdout);
}

static int present(const struct figure_results *figures, struct canvas canvas, const char *folder,
                   const struct options *options, struct error *error)
{
    /* The files come first, since a reader that stops early, such as head, ends us. */
    const int written = figures_write_files(figures, canvas, folder, error);
    print_claims(figures, options);
    if (written < 0)
        return -1;
    AUTO_FREE char *summary = figure_results_summary(figures);
    if (!draw_available())
        say("there is all but the pictures: %s; --from then draws them", GNUPLOT_ADVICE);
    say("claims: %s; see %s/" INDEX_PAGE, summary, folder);
    return 0;
}

static int judge_set(const struct figure_set *set, const struct source *source,
                     struct figure_results *figures, struct error *error)
{
    figure_results_set_runs(figures, source, NULL, 1);
    for (size_t i = 0; i < set->count; i++)
        if (figure_results_add(figures, (const struct figure *[]){set->items[i]}, error) < 0)
            return -1;
    return 0;
}

static int redraw(struct canvas canvas, const struct options *options, struct error *error)
{
    const struct words *paths = &options->given[OPTION_FROM];
    if (option_any_given(options, ACCEPT_MEASURING))
        return fail(error, "--from measures nothing, so it goes only with -o, --list, --format and the "
                           "options of a picture");
    AUTO_RECALLED_RUNS runs = {0};
    AUTO_FIGURE_RESULTS figures = {0};
    AUTO_WORDS all = {0};
    if (recalled_runs_open(&runs, paths, error) < 0)
        return -1;
    recalled_runs_names(&runs, &all);
    if (option_given(options, OPTION_LIST)) {
        struct table *table = start_list(options);
        for (size_t i = 0; i < all.count; i++)
            list_figure(table, recalled_runs_find(&runs, all.items[i]));
        table_finish(table);
        return 0;
    }
    const struct words *names = options->operands.count ? &options->operands : &all;
    figure_results_set_runs(&figures, runs.sources, paths->items, paths->count);
    for (size_t i = 0; i < names->count; i++)
        if (recalled_runs_judge(&runs, names->items[i], &figures, error) < 0)
            return -1;
    /* A run's own folder keeps the pictures of that run alone. */
    AUTO_FREE char *usual = paths->count == 1 && fs_is_folder(paths->items[0])
                                ? path_resolve(paths->items[0], FOLDER)
                                : xstrdup(FOLDER);
    const char *asked = option_value(options, OPTION_OUTPUT);
    return present(&figures, canvas, asked ? asked : usual, options, error);
}

/* With every figure withheld there is no run, and so no folder to draw in. */
static int refuse_all(const struct figure_set *set, const struct options *options, struct error *error)
{
    AUTO_SOURCE source = {0};
    source_start(&source);
    AUTO_FIGURE_RESULTS figures = {0};
    if (judge_set(set, &source, &figures, error) < 0)
        return EXIT_USAGE;
    print_claims(&figures, options);
    error_set(error, "nothing was run: %s", set->items[0]->withheld);
    return EXIT_POINTS;
}

static int measure(struct figure_set *set, struct canvas canvas, const struct options *options,
                   struct error *error)
{
    const struct config_source settings = {.site = option_value(options, OPTION_SITE),
                                           .sets = &options->given[OPTION_SET]};
    AUTO_PLANNING planning = {.config = figure_set_config(set, &settings, error)};
    if (planning.config && !set->sweep_count)
        return refuse_all(set, options, error);
    if (!planning.config || planning_check(&planning, options, AIM_RUN, error) < 0)
        return EXIT_USAGE;
    figure_set_record(set, planning.planner);
    if (figures_check_plan(set, planning.planner, error) < 0 || planning_write(&planning, options, error) < 0)
        return EXIT_USAGE;

    struct tally tally;
    int status = drive_and_collect(planning.dir, &planning.cluster, &planning.config->settings.slurm, options,
                                   &tally, error);
    if (status != DRIVE_COLLECTED) {
        AUTO_FREE char *typed = as_typed(planning.dir);
        if (!error->text[0])
            say("`gpusweep figures --from %s` draws what has been measured", typed);
        return status;
    }
    status = say_outcome(planning.dir, &tally);
    AUTO_SOURCE source = {0};
    AUTO_FIGURE_RESULTS figures = {0};
    AUTO_FREE char *folder = path_resolve(planning.dir, FOLDER);
    if (open_figure_results(planning.dir, &source, error) < 0 ||
        judge_set(set, &source, &figures, error) < 0 || present(&figures, canvas, folder, options, error) < 0)
        return EXIT_POINTS;
    if (figures.items->cards.items->data.on_cpu)
        offer_shipped();
    return status;
}

static int run_figures(const struct options *options, struct error *error)
{
    struct canvas canvas = {.width = WIDTH_SLIDE, .widescreen = true};
    if (canvas_from_options(options, &canvas, error) < 0)
        return EXIT_USAGE;
    if (option_given(options, OPTION_FROM))
        return redraw(canvas, options, error) < 0 ? EXIT_USAGE : EXIT_OK;
    AUTO_FIGURE_SET set = {0};
    if (load_chosen(&options->operands, &set, error) < 0)
        return EXIT_USAGE;
    return option_given(options, OPTION_LIST) ? list(&set, options) : measure(&set, canvas, options, error);
}

const struct command figures_command = {
    .name = "figures",
    .operands = "[NAME...]",
    .most = -1,
    .summary = "redraw the lectures' figures on this GPU, and test their claims",
    .details =
        "Measures the named figures, or all of them, as one run, and prints whether each claim holds. The\n"
        "run folder's figures/ gets PDF, PNG, SVG and CSV files and index.html. A NAME may also be a figure\n"
        "file of your own. --from redraws an earlier run without a GPU; -o then names the folder to draw "
        "in.\nGiven several times, it lays those runs in one picture. The runs h100 and h200 come with "
        "gpusweep.\n\n"
        "  gpusweep figures --list\n"
        "  gpusweep figures two-streams pcie --site euler\n"
        "  gpusweep figures oversubscription --set managed=oversubscribe\n"
        "  gpusweep figures --from results.h5 -o slides --style slide\n"
        "  gpusweep figures --from h200 --from runs/figures -o both",
    .accepts =
        ACCEPT_MEASURING | ACCEPT(OUTPUT) | ACCEPT(FROM) | ACCEPT(LIST) | ACCEPT(FORMAT) | ACCEPT_CANVAS,
    .run = run_figures,
};
