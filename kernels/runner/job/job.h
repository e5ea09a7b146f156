/* `runner run`: the part of a runner that keeps the clock and the journal. */
#ifndef RUNNER_JOB_H
#define RUNNER_JOB_H

/* Takes the words after "run". Gives one of the RUNNER_ statuses. */
int job_main(int argc, char **argv);

#endif
