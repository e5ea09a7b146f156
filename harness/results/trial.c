#include "results/trial.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/process.h"

enum { SECONDS_FOR_ANY_FILE = 2, SLOWEST_BYTES_A_SECOND = 2000000 };

static void limit_self(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    const time_t seconds = SECONDS_FOR_ANY_FILE + status.st_size / SLOWEST_BYTES_A_SECOND;
    signal(SIGPROF, SIG_DFL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
}

bool trial_survives(void (*reading)(const char *path), const char *path)
{
    const pid_t child = fork();
    if (child == 0) {
        limit_self(path);
        reading(path);
        _exit(0);
    }
    /* A trial that could not start, or was killed from outside, says nothing against the file. */
    const int status = child < 0 ? 0 : process_wait(child);
    return status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}
