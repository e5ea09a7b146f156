/* The commands. Each is one file here, and one row of the table in main.c. */
#ifndef CMD_CMD_H
#define CMD_CMD_H

#include "cmd/options.h"

enum { EXIT_OK = 0, EXIT_POINTS = 1, EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

struct command {
    const char *name, *alias;
    const char *operands; /* for the usage line */
    int fewest, most;     /* operands; -1 for any number */
    const char *summary;
    const char *details; /* the rest of --help */
    option_set accepts;
    /* Gives the exit status. Whatever it leaves in `error` is printed. */
    int (*run)(const struct options *options, struct error *error);
    /* Optional: the exit status, in place of EXIT_USAGE, for a command line or an output that is at fault. */
    int (*usage_status)(char *const *arguments);
};

#endif
