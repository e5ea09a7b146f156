/* Knowing that this process was stopped and continued, as when SLURM suspends its job. */
#ifndef UTIL_SUSPENSION_H
#define UTIL_SUSPENSION_H

void suspension_watch(void);
/* A sample during which this changed is worthless. */
int suspension_count(void);

#endif
