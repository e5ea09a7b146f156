/* HDF5 does not checksum the heap that holds text, and crashes or spins for ever on a damaged one. So a file
 * is read in a child process first, where that does no harm. */
#ifndef RESULTS_TRIAL_H
#define RESULTS_TRIAL_H

#include <stdbool.h>

/* Whether `reading` returns, in a processor time that is generous for the file's size. */
bool trial_survives(void (*reading)(const char *path), const char *path);

#endif
