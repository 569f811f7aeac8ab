#include "core/context.h"

#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

alphacalc_status context_say(call_context *caller, alphacalc_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(caller->message, sizeof caller->message, format, arguments);
    va_end(arguments);
    return status;
}

void context_progress(const call_context *caller, double fraction)
{
    if (caller->report) {
        caller->report(caller->user, fraction);
    }
}

double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(omp_in_parallel() ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool context_start(call_context *caller, double budget)
{
    caller->known = caller->known_rho = (interval){-INFINITY, INFINITY};
    if (caller->deadline > 0 || isinf(budget)) {
        return false;
    }
    caller->deadline = processor_seconds() + budget;
    return true;
}

void context_finish(call_context *caller, bool started_clock)
{
    if (started_clock) {
        caller->deadline = 0;
    }
}

bool context_is_stopped(const call_context *caller)
{
    return caller->is_stopped && caller->is_stopped(caller->asker);
}

double context_seconds_left(const call_context *caller)
{
    if (context_is_stopped(caller)) {
        return 0;
    }
    return caller->deadline > 0 ? caller->deadline - processor_seconds() : INFINITY;
}
