/* A hook's run folder. Hooks run as root, in a folder that everyone can write to. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/health.h"
#include "results/collect.h"
#include "util/fs.h"
#include "util/mem.h"

/* The runner is started from in there, so it must be ours alone. */
static int lock_home(const char *home, struct error *error)
{
    if (mkdir(home, 0700) < 0 && errno != EEXIST)
        return fail_errno(error, "cannot make %s (set TMPDIR to use another folder)", home);
    const int lock = open(home, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat facts;
    if (lock < 0 || fstat(lock, &facts) < 0 || facts.st_uid != geteuid() || facts.st_mode & 077)
        error_set(error, "%s is not a folder of this user's alone; remove it, or set TMPDIR", home);
    else if (flock(lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        error_set(error, "not tested: another hook is testing this node");
    else
        return lock;
    if (lock >= 0)
        close(lock);
    return -1;
}

int scratch_take(struct scratch *scratch, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *home =
        xformat("%s/gpusweep-hook-%ld", temporary && *temporary ? temporary : "/tmp", (long)geteuid());
    scratch->lock = lock_home(home, error);
    if (scratch->lock < 0)
        return -1;
    scratch->dir = xformat("%s/run", home);
    if (fs_remove_tree(scratch->dir, error) == 0)
        return 0;
    free(scratch->dir);
    close(scratch->lock);
    return -1;
}

static int keep_results(const char *dir, const char *keep, struct error *error)
{
    AUTO_FREE char *from = xformat("%s/" RESULTS_FILE, dir);
    AUTO_FREE char *to = xformat("%s/" RESULTS_FILE, keep);
    AUTO_FREE char *plan = xformat("%s/plan.jsonl", keep);
    AUTO_TEXT bytes = {0};
    if (fs_exists(plan))
        return fail(error, "%s is a run folder, whose results a hook does not replace; give -o another",
                    keep);
    if (fs_read(from, GIB, &bytes, error) < 0 || fs_make_folders(keep, error) < 0)
        return -1;
    return fs_write(to, bytes.data, bytes.length, 0666, error);
}

int scratch_release(struct scratch *scratch, const char *keep, struct error *error)
{
    const int kept = keep ? keep_results(scratch->dir, keep, error) : 0;
    const int removed = fs_remove_tree(scratch->dir, error);
    free(scratch->dir);
    close(scratch->lock);
    return kept | removed;
}
