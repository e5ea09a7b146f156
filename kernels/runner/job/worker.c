#include "runner/job/worker.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/format.h"
#include "runner/job/lifetime.h"
#include "util/fs.h"
#include "util/process.h"

enum { POLL_MILLISECONDS = 50, KILL_PATIENCE = 10 };

int worker_start(struct worker *worker, enum worker_kind kind, const struct plan *plan,
                 const struct policy *policy, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot start a worker");
    const pid_t supervisor = getpid(), pid = fork();
    if (pid == 0) {
        close(ends[0]);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != supervisor)
            _exit(RUNNER_TERMINATED);
        signal(SIGTERM, SIG_DFL);
        serve(ends[1], kind, plan, policy);
    }
    const int status = pid < 0 ? fail_errno(error, "cannot start a worker") : 0;
    close(ends[1]);
    if (status < 0)
        close(ends[0]);
    else
        *worker = (struct worker){kind, pid, ends[0]};
    return status;
}

/* A worker that has died shows in worker_await. */
void worker_send(const struct worker *worker, const json_t *order)
{
    AUTO_TEXT text = {0};
    text_add_json_line(&text, order);
    fs_write_all(worker->socket, text.data, text.length);
}

static enum outcome listen_to(const struct worker *worker, double deadline, struct journal *journal,
                              struct answer *answer)
{
    AUTO_TEXT text = {0};
    struct pollfd watched = {worker->socket, POLLIN, 0};
    while (!lifetime_ended(0)) {
        if (poll(&watched, 1, POLL_MILLISECONDS) > 0) {
            char block[65536];
            const ssize_t length = read(worker->socket, block, sizeof block);
            if (length <= 0) {
                watched.fd = -1;
                continue;
            }
            text_add_bytes(&text, block, (size_t)length);
            if (block[length - 1] != '\n')
                continue;
            answer->line = journal_parse_line(text.data, text.length, &answer->samples);
            return answer->line ? WORKER_ANSWERED : WORKER_DIED;
        }
        if (waitpid(worker->pid, &answer->wait_status, WNOHANG) == worker->pid)
            return WORKER_DIED;
        if (lifetime_used() > deadline)
            return WORKER_LATE;
        struct error at_next_append;
        journal_sync(journal, false, &at_next_append);
    }
    return WORKER_INTERRUPTED;
}

enum outcome worker_await(struct worker *worker, double deadline, struct journal *journal,
                          struct answer *answer)
{
    answer_free(answer);
    const enum outcome outcome = listen_to(worker, deadline, journal, answer);
    if (outcome != WORKER_ANSWERED)
        worker_stop(worker);
    return outcome;
}

void worker_stop(struct worker *worker)
{
    if (worker->kind == WORKER_NONE)
        return;
    close(worker->socket);
    process_kill_descendants(KILL_PATIENCE);
    *worker = (struct worker){0};
}

void answer_free(struct answer *answer)
{
    json_decref(answer->line);
    samples_free(&answer->samples);
    *answer = (struct answer){0};
}
