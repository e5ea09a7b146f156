#include "runner/host_limit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/fs.h"
#include "util/mem.h"
#include "util/units.h"

#define NO_LIMIT INT64_MAX

/* `text` may be NULL. */
static int64_t leading_number(const char *text, int64_t unit)
{
    long long number = text ? strtoll(text, NULL, 10) : 0;
    return number > 0 && number < NO_LIMIT / unit ? number * unit : NO_LIMIT;
}

/* The number on the file's first line that starts with `label`. */
static int64_t read_number(const char *folder, const char *name, const char *label, int64_t unit)
{
    char line[256];
    AUTO_FREE char *path = xformat("%s/%s", folder, name);
    AUTO_CLOSE FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file))
        if (starts_with(line, label))
            return leading_number(line + strlen(label), unit);
    return NO_LIMIT;
}

/* A limit on any group above ours binds us too. */
static int64_t hierarchy_limit(const char *root, const char *mount, const char *group, const char *name)
{
    AUTO_FREE char *folder = xformat("%s%s%s", root, mount, group);
    char *below_mount = folder + strlen(root) + strlen(mount);
    int64_t least = NO_LIMIT;
    for (;;) {
        int64_t limit = read_number(folder, name, "", 1);
        least = MIN(least, limit);
        char *slash = strrchr(below_mount, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

static int64_t cgroup_limit(const char *root)
{
    static const struct {
        const char *marker, *mount, *name;
    } versions[] = {{"::", "/sys/fs/cgroup", "memory.max"},
                    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"}};
    char line[4096];
    int64_t least = NO_LIMIT;
    AUTO_FREE char *path = xformat("%s/proc/self/cgroup", root);
    AUTO_CLOSE FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file)) {
        const char *entry = strchr(trim(line), ':');
        for (size_t i = 0; entry && i < COUNT_OF(versions); i++) {
            if (!starts_with(entry, versions[i].marker))
                continue;
            const char *group = entry + strlen(versions[i].marker);
            int64_t limit = hierarchy_limit(root, versions[i].mount, group, versions[i].name);
            least = MIN(least, limit);
        }
    }
    return least;
}

static int64_t slurm_limit(void)
{
    int64_t per_node = leading_number(getenv("SLURM_MEM_PER_NODE"), MIB);
    int64_t per_cpu = leading_number(getenv("SLURM_MEM_PER_CPU"), MIB);
    if (per_node != NO_LIMIT || per_cpu == NO_LIMIT)
        return per_node;
    return leading_number(getenv("SLURM_CPUS_ON_NODE"), per_cpu);
}

static int64_t adjusted(int64_t limit, int64_t change)
{
    return limit == NO_LIMIT ? limit : MAX(limit + change, 0);
}

struct host_limit host_limit_find(const char *root, struct host_use use)
{
    int64_t available = read_number(root, "proc/meminfo", "MemAvailable:", KIB);
    const struct host_limit limits[] = {
        {use.ceiling ? use.ceiling : NO_LIMIT, "GPUSWEEP_HOST_MEMORY allows no more"},
        {adjusted(slurm_limit(), -use.own), "the job has no more; raise slurm.mem"},
        {adjusted(cgroup_limit(root), -use.own), "its control group has no more; in a job, raise slurm.mem"},
        {adjusted(available, use.held - use.own), "this machine has no more available"},
    };
    struct host_limit tightest = limits[0];
    for (size_t i = 1; i < COUNT_OF(limits); i++)
        if (limits[i].bytes < tightest.bytes)
            tightest = limits[i];
    return tightest;
}
