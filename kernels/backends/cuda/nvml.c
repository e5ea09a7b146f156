/* Some toolkits lack NVIDIA's header, so the little that is used of it is declared here. Nothing here sets
 * anything on the card. */
#include "backends/cuda/nvml.h"

#include "backends/cuda/library.h"
#include "util/mem.h"

enum { SUCCESS = 0, INSUFFICIENT_SIZE = 7 };
enum { SM_CLOCK = 1, MEMORY_CLOCK = 2, DIE_TEMPERATURE = 0 };

struct process {
    unsigned pid;
    unsigned long long memory;
    unsigned gpu_instance, compute_instance;
};

static struct {
    int (*init)(void);
    int (*shutdown)(void);
    const char *(*explain)(int status);
    int (*find)(const char *bus_id, void **card);
    int (*clock)(void *card, int which, unsigned *megahertz);
    int (*temperature)(void *card, int which, unsigned *degrees);
    int (*power)(void *card, unsigned *milliwatts);
    int (*throttling)(void *card, unsigned long long *reasons);
    int (*processes)(void *card, unsigned *count, struct process *list);
} nvml;

static const struct symbol symbols[] = {
    {"nvmlInit_v2", &nvml.init},
    {"nvmlShutdown", &nvml.shutdown},
    {"nvmlErrorString", &nvml.explain},
    {"nvmlDeviceGetHandleByPciBusId_v2", &nvml.find},
    {"nvmlDeviceGetClockInfo", &nvml.clock},
    {"nvmlDeviceGetTemperature", &nvml.temperature},
    {"nvmlDeviceGetPowerUsage", &nvml.power},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", &nvml.throttling},
    {"nvmlDeviceGetComputeRunningProcesses_v3", &nvml.processes},
};

static void *card;

static int check(int status, struct error *error)
{
    return status == SUCCESS ? 0 : fail(error, "NVML says \"%s\"", nvml.explain(status));
}

/* NVML numbers the cards its own way, whatever CUDA_VISIBLE_DEVICES says. */
int nvml_open(const struct device *device, struct error *error)
{
    if (library_load("libnvidia-ml.so.1", symbols, COUNT_OF(symbols), error) < 0 ||
        check(nvml.init(), error) < 0)
        return -1;
    if (check(nvml.find(device->bus_id, &card), error) == 0)
        return 0;
    nvml.shutdown();
    return fail_within(error, "looking for the card at %s, ", device->bus_id);
}

void nvml_close(void)
{
    nvml.shutdown();
}

/* Being idle, or held at a clock that the administrator chose, is no throttling. */
static int read_throttling(double *value, struct error *error)
{
    static const unsigned long long masks[THROTTLE_COUNT] = {[THROTTLE_POWER] = 0x4 | 0x80,
                                                             [THROTTLE_THERMAL] = 0x20 | 0x40,
                                                             [THROTTLE_HARDWARE] = 0x8,
                                                             [THROTTLE_SYNC_BOOST] = 0x10};
    unsigned long long reasons = 0;
    unsigned causes = 0;
    int status = nvml.throttling(card, &reasons);
    for (int cause = 0; cause < THROTTLE_COUNT; cause++)
        causes |= reasons & masks[cause] ? 1U << cause : 0;
    *value = causes;
    return check(status, error);
}

/* Counted, not matched by pid: in a container NVML's pids are not ours. */
static int count_others(double *value, struct error *error)
{
    struct process list[64];
    unsigned count = COUNT_OF(list);
    int status = nvml.processes(card, &count, list);
    if (status != INSUFFICIENT_SIZE && check(status, error) < 0)
        return -1;
    *value = (double)count - 1;
    return count ? 0 : fail(error, "NVML shows no process here, not even this one");
}

int nvml_read(enum sensor sensor, double *value, struct error *error)
{
    unsigned number = 0;
    int status;
    switch (sensor) {
    case SENSOR_THROTTLING:
        return read_throttling(value, error);
    case SENSOR_OTHERS:
        return count_others(value, error);
    case SENSOR_TEMPERATURE:
        status = nvml.temperature(card, DIE_TEMPERATURE, &number);
        break;
    case SENSOR_POWER:
        status = nvml.power(card, &number);
        break;
    default:
        status = nvml.clock(card, sensor == SENSOR_SM_CLOCK ? SM_CLOCK : MEMORY_CLOCK, &number);
    }
    *value = sensor == SENSOR_POWER ? number / 1e3 : number;
    return check(status, error);
}
