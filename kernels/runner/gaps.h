/* Why a point that was measured lacks some fact. */
#ifndef RUNNER_GAPS_H
#define RUNNER_GAPS_H

#include "util/json.h"

/* Adds "what: why" to the `unmeasured` of an end line's members. */
static inline void gap_note(json_t *facts, const char *what, const char *why)
{
    AUTO_TEXT text = {0};
    text_add(&text, get_text(facts, "unmeasured", ""));
    text_add_item(&text, "; ", what);
    text_addf(&text, ": %s", why);
    set_text(facts, "unmeasured", text_get(&text));
}

#endif
