#include "util/clock.h"

#include <math.h>
#include <time.h>

static double read_clock(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

void clock_sleep(double seconds)
{
    struct timespec span = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    nanosleep(&span, NULL);
}

struct label label_date(double wall)
{
    struct label label = {""};
    time_t seconds = wall > 0 && wall < 1e11 ? (time_t)wall : 0;
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        strftime(label.text, sizeof label.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return label;
}
