/* Which columns a comparison judges, and which end of each is better. */
#ifndef ANALYSIS_COMPARE_GOALS_H
#define ANALYSIS_COMPARE_GOALS_H

#include "analysis/compare/pairing.h"
#include "analysis/table/source.h"

struct goals {
    struct sort_key *items; /* `descending` if higher is better */
    size_t count;
};

/* Those `asked` for, each as --best spells it, or several with commas between them. If none is, the time and
 * every capture that has `better` in either run. */
int goals_choose(const struct source *source, const struct words *asked, struct goals *goals,
                 struct error *error);
/* Adds a sentence for each reason why captures of the chosen points are not among `judged`. */
void goals_name_unjudged(const struct source *source, bool asked, const struct column_list *judged,
                         struct words *sentences);
/* Adds a sentence if some points have `time_from` in only one of the runs. */
void goals_name_mixed_clocks(const struct source *source, const struct matches *matches,
                             struct words *sentences);

#endif
