#include <math.h>

#include "analysis/compare/setup.h"
#include "cmd/cmd.h"
#include "cmd/compare_print.h"
#include "cmd/open.h"
#include "cmd/present.h"

static int read_share(const struct options *options, enum option_id id, const char *name, double *share,
                      struct error *error)
{
    const char *text = option_value(options, id);
    if (text && (same(text, "0") || same(text, "0%")))
        *share = 0;
    else if (text && parse_share(text, share, error) < 0)
        return fail_within(error, "%s: ", name);
    return 0;
}

/* Having compared nothing is no evidence that nothing got slower. */
static int conclude(const struct comparison *comparison, const struct options *options, enum match_by by,
                    struct error *error)
{
    if (comparison->regressions)
        return EXIT_POINTS;
    bool paired = false;
    for (size_t i = 0; i < comparison->matches.count; i++)
        paired |= comparison->matches.items[i].row[SIDE_OLD] != UNMATCHED &&
                  comparison->matches.items[i].row[SIDE_NEW] != UNMATCHED;
    const bool asked = option_given(options, OPTION_VALUE);
    if (!paired)
        error_set(error, "nothing was compared: no point is in both runs; points match when %s",
                  by == MATCH_BY_AXES
                      ? "their experiment and every axis are the same, so give both sweeps one `name`"
                      : "their experiment or command, and every axis, are the same; for one program at two "
                        "paths, give --match axes");
    else if (!comparison->tested)
        error_set(error, "nothing was compared: no point has %s in both runs; `gpusweep show` says why",
                  asked ? "a number for --value" : "a time");
    else if (asked && comparison->judged.count < comparison->goals.count)
        error_set(error,
                  "a column that --value names was not compared: no point has a number for it in both runs");
    else
        return EXIT_OK;
    return EXIT_USAGE;
}

static int run_compare(const struct options *options, struct error *error)
{
    const char *match = option_value(options, OPTION_MATCH);
    const enum match_by by = match && same(match, "axes") ? MATCH_BY_AXES : MATCH_BY_ID;
    const struct words *asked = &options->given[OPTION_VALUE];
    struct criteria criteria = {.threshold = DEFAULT_THRESHOLD, .noise = NAN};
    AUTO_SOURCE source = {0};
    AUTO_COMPARISON comparison = {0};
    if (read_share(options, OPTION_THRESHOLD, "--threshold", &criteria.threshold, error) < 0 ||
        read_share(options, OPTION_NOISE, "--noise", &criteria.noise, error) < 0 ||
        open_results(&source, &options->operands, false, error) < 0 ||
        present_choose_points(&source, options, NULL, error) < 0 ||
        goals_choose(&source, asked, &comparison.goals, error) < 0 ||
        pair_points(&source, by, &comparison.matches, error) < 0 ||
        comparison_judge(&comparison, &source, criteria, error) < 0)
        return EXIT_USAGE;

    AUTO_WORDS differences = {0};
    AUTO_WORDS cautions = {0};
    setup_differences(source.runs[SIDE_OLD], source.runs[SIDE_NEW], &differences);
    source_cautions(&source, &source.points, WARNINGS_LISTED, &cautions);
    goals_name_unjudged(&source, asked->count, &comparison.judged, &cautions);
    goals_name_mixed_clocks(&source, &comparison.matches, &cautions);
    compare_print(&(struct compare_output){
        .view = source.view,
        .comparison = &comparison,
        .criteria = criteria,
        .differences = &differences,
        .cautions = &cautions,
        .only_changes = option_given(options, OPTION_CHANGES),
        .format = table_format_parse(option_value(options, OPTION_FORMAT)),
    });
    return conclude(&comparison, options, by, error);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "OLD NEW",
    .fewest = 2,
    .most = 2,
    .summary = "say which points got slower or faster between two runs",
    .details =
        "OLD and NEW are run folders or results.h5 files. Each point's time, and each capture that has\n"
        "`better`, gets the ratio of new to old, with a 95% interval; --value chooses other columns. A "
        "change\n"
        "is called only if it is above the threshold and significant, allowing for the number of values.\n"
        "Intervals come from the spread between repeats, and a noise floor for each kind of measurement.\n\n"
        "The exit status is 1 if a value is slower or worse, or a point was ok and now failed or is "
        "missing;\n"
        "and 2 if nothing could be compared.\n\n"
        "  gpusweep compare runs/before runs/after --changes --threshold 3%\n"
        "  gpusweep compare runs/gcc runs/clang --match axes --value max:rate",
    .accepts = ACCEPT(THRESHOLD) | ACCEPT(NOISE) | ACCEPT(CHANGES) | ACCEPT(MATCH) | ACCEPT(VALUE) |
               ACCEPT(DERIVE) | ACCEPT(WHERE) | ACCEPT(FORMAT),
    .run = run_compare,
};
