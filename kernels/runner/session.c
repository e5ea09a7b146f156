#include "runner/session.h"

#include <stdlib.h>

#include "record/journal.h"
#include "record/stats.h"
#include "runner/admission.h"
#include "runner/affinity.h"
#include "runner/catalog.h"
#include "runner/range.h"
#include "runner/sampling.h"
#include "util/hash.h"
#include "util/mem.h"

struct session {
    struct policy policy;
    struct device device;
    struct pool pool;
    struct timeline timeline;
    struct conditions conditions;
    char *binding; /* to CPUs, in words; NULL on the host */
    uint64_t seed; /* differs between processes, so that memory left by another never holds our answer */
};

const char *runner_build(void)
{
    static char build[256];
    snprintf(build, sizeof build, "%s %s%s", GPUSWEEP_VERSION, backend.build,
             managed_backend.absence ? ", no managed memory" : "");
    return build;
}

struct session *session_open(const struct policy *policy, struct error *error)
{
    struct session *session = xcalloc(1, sizeof *session);
    session->policy = *policy;
    session->seed = unique_number();
    if (policy_apply_environment(&session->policy, error) < 0 ||
        managed_admit_program(&session->policy, error) < 0 || backend.open(&session->device, error) < 0) {
        free(session);
        return NULL;
    }
    if (!backend.is_host)
        session->binding = affinity_bind(session->device.bus_id);
    timeline_need_streams(&session->timeline, 1);
    return session;
}

void session_close(struct session *session)
{
    if (!session)
        return;
    pool_empty(&session->pool);
    timeline_free(&session->timeline);
    conditions_close(&session->conditions);
    backend.close();
    free(session->binding);
    free(session);
}

json_t *session_device(const struct session *session)
{
    const struct device *device = &session->device;
    json_t *line = json_object();
    set_text(line, "gpu", device->name);
    if (backend.is_host)
        return line;
    AUTO_FREE char *capability = xformat("%d.%d", device->capability / 10, device->capability % 10);
    set_integer(line, "gpu_memory", device->memory);
    set_text(line, "gpu_uuid", device->uuid);
    set_text(line, "gpu_bus_id", device->bus_id);
    set_text(line, "driver", device->driver);
    set_text(line, "cuda", device->cuda);
    set_text(line, "compute_capability", capability);
    set_real(line, "sm_clock", device->clock);
    set_real(line, "memory_clock", device->memory_clock);
    set_real(line, "peak_bandwidth", device->peak_bandwidth);
    set_real(line, "peak_gflops_f32", instruments.peak_gflops(device, TYPE_F32));
    set_real(line, "peak_gflops_f64", instruments.peak_gflops(device, TYPE_F64));
    set_text(line, "cpu_binding", session->binding);
    return line;
}

int session_probe(struct session *session, struct error *error)
{
    enum { COUNT = 1000 };
    const struct pattern pattern = {.low = 1, .step = 1, .span = 1 << 30, .seed = unique_number()};
    void *stream = session->timeline.streams[0];
    int32_t answer[COUNT] = {0};
    void *data = backend.allocate(SPACE_DEVICE, sizeof answer);
    if (!data)
        return backend.check(error) < 0 ? -1 : fail(error, "the GPU has no free memory");
    backend.fill(data, TYPE_I32, COUNT, &pattern, stream);
    backend.copy(answer, data, sizeof answer, TO_HOST, stream);
    int result = backend.finish(error);
    backend.release(SPACE_DEVICE, data);
    for (int i = 0; result == 0 && i < COUNT; i++)
        if (answer[i] != pattern_value(&pattern, i))
            result = fail(error, "%s gave a wrong answer to a known-good kernel", session->device.name);
    return result;
}

static json_t *verdict(enum status status, const char *reason)
{
    json_t *line = json_pack("{ss sb}", "status", status_name(status), "verified", status == STATUS_OK);
    if (reason)
        set_text(line, "reason", reason);
    return line;
}

static json_t *skipped(const char *reason, bool limited)
{
    json_t *line = verdict(STATUS_SKIPPED, reason);
    if (limited)
        set_flag(line, "limited", true);
    return line;
}

static void add_resolved(json_t *line, const struct trial *trial, int64_t gpu_memory)
{
    const struct experiment *experiment = trial->experiment;
    const struct problem *problem = &trial->problem;
    if (!problem->items)
        return;
    json_t *resolved = json_object();
    set_integer(resolved, "size", trial->size);
    set_integer(resolved, "n", problem->n);
    for (int a = 0; a < MOST_OWN_AXES && experiment->own_axes[a].name; a++)
        if (experiment->own_axes[a].unset && !experiment->own_axes[a].choices && problem->own[a] != UNSET)
            set_integer(resolved, experiment->own_axes[a].name, problem->own[a]);
    if (experiment->common_axes & HAS_STREAMS)
        set_integer(resolved, "chunk", problem->chunk);
    if (problem->block != UNSET && !backend.is_host)
        set_integer(resolved, "block", problem->block);
    json_object_set_new(line, "resolved", resolved);
    if (gpu_memory)
        set_real(line, "size_share",
                 trial->share >= 0 ? trial->share : (double)trial->size / (double)gpu_memory);
}

static json_t *measured(const struct trial *trial, const struct measure *measure,
                        const struct samples *samples, const struct findings *findings)
{
    const struct problem *problem = &trial->problem;
    struct summary summary = stats_summarise(samples->series[SERIES_TIME], samples->count);
    json_t *line = verdict(STATUS_OK, NULL), *metrics = json_object();
    set_flag(line, "precise", stats_precise(&summary, measure->precision));
    if (problem->bytes > 0)
        set_real(line, "bytes", problem->bytes * (double)problem->launches);
    if (problem->flops > 0)
        set_real(line, "flops", problem->flops * (double)problem->launches);
    for (int m = 0; m < MOST_METRICS && trial->experiment->metrics[m].name; m++)
        set_real(metrics, trial->experiment->metrics[m].name, findings->metrics[m]);
    json_object_set_new(line, "metrics", metrics);
    json_object_set_new(line, "spent",
                        json_pack("{sf sf sf sf}", "setup", findings->setup, "samples", findings->sampling,
                                  "check", findings->check, "trace", findings->trace));
    json_object_update(line, findings->facts);
    return line;
}

static json_t *run_trial(struct session *session, const struct request *request, struct trial *trial,
                         struct samples *samples)
{
    struct error error;
    json_auto_t *facts = json_object();
    struct findings findings = {.facts = facts};
    struct arrays arrays = {
        .trial = trial,
        .pool = &session->pool,
        .gate = {&session->policy, request->gpu_memory_limit},
        .stream = session->timeline.streams[0],
        .seed = session->seed,
        .flush_bytes = request->measure.cold_cache ? 2 * session->device.cache : 0,
    };
    enum admission admission = admission_decide(&arrays, &error);
    /* A dead context reports no free memory, which must not pass for a reason to skip. */
    if (backend.check(&error) < 0)
        return verdict(STATUS_FAILED, error.text);
    if (admission != ADMITTED)
        return skipped(error.text, admission == LIMITED);

    timeline_need_streams(&session->timeline, trial->lanes);
    const struct sampling sampling = {&arrays, &session->timeline, &session->conditions, &request->measure,
                                      request->profiled};
    int result = sampling_run(&sampling, samples, &findings, &error);
    arrays_release(&arrays);
    if (result == 0)
        return measured(trial, &request->measure, samples, &findings);
    /* A wrong kernel may have written anywhere, the kept inputs included. */
    struct error aftermath;
    backend.finish(&aftermath);
    pool_empty(&session->pool);
    samples_free(samples);
    return arrays.starved ? skipped(error.text, true) : verdict(STATUS_FAILED, error.text);
}

json_t *session_measure(struct session *session, const struct request *request, struct samples *samples)
{
    struct error error;
    struct trial trial;
    samples_free(samples);
    if (catalog_read_axes(request->experiment, request->axes, &trial, &error) < 0)
        return verdict(STATUS_FAILED, error.text);
    trial.problem.device = &session->device;
    AUTO_FREE char *axes = json_dumps(request->axes, JSON_COMPACT);
    AUTO_FREE char *name = xformat("%s %s", request->experiment, axes ? axes : "{}");
    RANGE(name);
    json_t *line = run_trial(session, request, &trial, samples);
    add_resolved(line, &trial, gpu_memory_within(session->device.memory, request->gpu_memory_limit));
    return line;
}
