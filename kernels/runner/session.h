/* The measuring half of a runner, as the job half (job/) and the command line see it. */
#ifndef RUNNER_SESSION_H
#define RUNNER_SESSION_H

#include "record/measure.h"
#include "record/policy.h"
#include "record/samples.h"
#include "util/json.h"

struct request {
    const char *experiment;
    const json_t *axes;
    struct measure measure;
    int64_t cores;            /* for an estimate: those of the job; 0 for this machine's */
    int64_t gpu_memory_limit; /* 0 for none */
    bool profiled;            /* it runs under a profiler */
};

/* One device context and the buffers it keeps between points. */
struct session;

/* NULL, with the cause, if there is no usable device. */
struct session *session_open(const struct policy *policy, struct error *error);
void session_close(struct session *session);
/* The members of a journal's device line. A new reference. */
json_t *session_device(const struct session *session);
/* Runs a known-good kernel and checks its answer. */
int session_probe(struct session *session, struct error *error);
/* The members of a journal's end line, less event and key; a new reference. Only an ok point leaves
 * samples. After a failed one the context may be dead, so the caller starts a new process. */
json_t *session_measure(struct session *session, const struct request *request, struct samples *samples);

/* Says what this runner was built from and for. Touches no device. */
const char *runner_build(void);

#endif
