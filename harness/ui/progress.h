/* Progress on stderr: a bar that redraws on a terminal, and now and then a plain line elsewhere. */
#ifndef UI_PROGRESS_H
#define UI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed struct is ready. */
struct progress {
    bool drawn;
    double said_at;
    size_t said_done;
    char said_note[160];
};

/* `seconds_left` is NaN while it is not known. `note` may be "". */
void progress_show(struct progress *progress, size_t done, size_t total, double seconds_left,
                   const char *note);
/* Takes the bar off the screen, before something else is printed. */
void progress_clear(struct progress *progress);

#endif
