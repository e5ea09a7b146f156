#include "util/suspension.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int continued;

static void count_one(int signal_number)
{
    (void)signal_number;
    continued++;
}

void suspension_watch(void)
{
    const struct sigaction action = {.sa_handler = count_one, .sa_flags = SA_RESTART};
    sigaction(SIGCONT, &action, NULL);
}

int suspension_count(void)
{
    return continued;
}
