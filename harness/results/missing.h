/* Why points have no result, as far as the run folder tells. */
#ifndef RESULTS_MISSING_H
#define RESULTS_MISSING_H

#include "record/ledger.h"
#include "record/plan.h"

struct missing {
    const char **reason_of_row;
    struct words reasons;
};

void missing_explain(struct missing *missing, const struct plan *plan, const struct ledger *ledger);
/* Never empty. */
const char *missing_reason(const struct missing *missing, size_t row);
void missing_free(struct missing *missing);

#endif
