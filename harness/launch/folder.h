/* Making a run folder, or giving one a new plan. */
#ifndef LAUNCH_FOLDER_H
#define LAUNCH_FOLDER_H

#include "sweep/planner.h"

/* `asked` may be NULL, for runs/NAME-DATE-TIME. Gives the folder's path, as a new string. Results already
 * there are kept; under a live job, only the same points may be planned again. */
char *folder_plan(const char *asked, const struct config *config, struct planner *planner,
                  struct error *error);
/* Copying can lose the empty ones. */
int folder_make_parts(const char *dir, struct error *error);

#endif
