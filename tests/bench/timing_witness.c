/* Adds `witness` to each result: the median, by CUPTI's own records, of the last launches of the experiment.
 */
#include <string.h>

#include "backends/cuda/activity.h"
#include "record/stats.h"
#include "runner/session.h"
#include "util/mem.h"

/* As far as CUpti_ActivityKernel4 and its successors agree. */
struct kernel_record {
    uint32_t kind, configuration[3];
    uint64_t start, end, completed;
    uint32_t place_and_shape[14];
    int64_t grid_id;
    const char *name;
};

static double *durations;
static size_t count;

static void add_record(const void *any)
{
    static const char *const runners_own[] = {"4spinE", "5stampE", "4fillI"};
    const struct kernel_record *record = any;
    for (size_t i = 0; i < COUNT_OF(runners_own); i++)
        if (strstr(record->name, runners_own[i]))
            return;
    *PUSH(durations, count) = (double)(record->end - record->start) / 1e9;
}

json_t *__real_session_measure(struct session *session, const struct request *request,
                               struct samples *samples);

json_t *__wrap_session_measure(struct session *session, const struct request *request,
                               struct samples *samples)
{
    struct error error;
    count = 0;
    const bool watching = activity_start(ACTIVITY_KERNEL, add_record, &error) == 0;
    json_t *line = __real_session_measure(session, request, samples);
    if (!watching || activity_stop(&error) < 0) {
        set_text(line, "no_witness", error.text);
        return line;
    }
    const size_t timed = samples->count * (size_t)get_integer(line, "batch", 1);
    if (count >= timed)
        set_real(line, "witness", stats_summarise(durations + count - timed, timed).median);
    return line;
}
