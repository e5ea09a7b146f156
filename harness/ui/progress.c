#include "ui/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/text.h"

/* A plain line needs news, and this many seconds since the last. */
enum { BAR = 24, USUAL_WIDTH = 80, QUIET_AT_LEAST = 2, QUIET_AT_MOST = 60, LINES_A_RUN = 10 };

static bool on_terminal(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && same(kind, "dumb"));
}

static void draw(const char *words, size_t done, size_t total)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    AUTO_TEXT line = {0};
    text_add(&line, "[");
    for (size_t i = 0; i < BAR; i++)
        text_add(&line, i * total < done * BAR ? "#" : "-");
    text_addf(&line, "] %s", words);
    fprintf(stderr, "\r%.*s\033[K", (size.ws_col ? size.ws_col : USUAL_WIDTH) - 1, line.data);
}

void progress_show(struct progress *progress, size_t done, size_t total, double seconds_left,
                   const char *note)
{
    AUTO_TEXT words = {0};
    text_addf(&words, "%zu of %zu points", done, total);
    if (isfinite(seconds_left) && done < total)
        text_addf(&words, ", about %s left", label_span(fmax(1, seconds_left)).text);
    if (*note) {
        text_add(&words, "; ");
        text_add_printable(&words, note, false);
    }
    if (on_terminal()) {
        draw(words.data, done, total);
        progress->drawn = true;
        return;
    }
    if (!progress->said_at) {
        progress->said_at = clock_now();
        progress->said_done = done;
    }
    const double quiet = clock_now() - progress->said_at;
    const bool news = !starts_with(note, progress->said_note) || (*note && !progress->said_note[0]) ||
                      (done - progress->said_done) * LINES_A_RUN >= total;
    if (quiet < QUIET_AT_LEAST || !(news || (done > progress->said_done && quiet > QUIET_AT_MOST)))
        return;
    fprintf(stderr, "%s\n", words.data);
    progress->said_at = clock_now();
    progress->said_done = done;
    snprintf(progress->said_note, sizeof progress->said_note, "%s", note);
}

void progress_clear(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
