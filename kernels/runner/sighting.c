#include "runner/sighting.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "instruments.h"
#include "util/mem.h"

/* A control group hides a GPU by refusing to open its device file. */
static int count_forbidden(void)
{
    int count = 0;
    for (int minor = 0; minor < MOST_GPUS; minor++) {
        AUTO_FREE char *path = xformat("/dev/nvidia%d", minor);
        const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        count += descriptor < 0 && (errno == EPERM || errno == EACCES);
        if (descriptor >= 0)
            close(descriptor);
    }
    return count;
}

static json_t *describe(const struct sighting *gpu)
{
    json_t *line = json_object();
    set_text(line, "gpu", gpu->device.name);
    set_text(line, "gpu_uuid", gpu->device.uuid);
    set_text(line, "gpu_bus_id", gpu->device.bus_id);
    set_integer(line, "minor", gpu->minor);
    set_integer(line, "processes", gpu->processes);
    set_integer(line, "pid", gpu->pid);
    set_integer(line, "memory_used", gpu->memory_used);
    return line;
}

json_t *sighting_report(void)
{
    static struct sighting gpus[MOST_GPUS];
    struct error error;
    json_t *list = json_array(), *report = json_pack("{so}", "gpus", list);
    const int count =
        instruments.absence ? fail(&error, "%s", instruments.absence) : instruments.sight_gpus(gpus, &error);
    if (count < 0)
        set_text(report, "reason", error.text);
    for (int i = 0; i < count; i++)
        json_array_append_new(list, describe(&gpus[i]));
    set_integer(report, "forbidden", instruments.absence ? 0 : count_forbidden());
    return report;
}
