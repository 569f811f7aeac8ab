/* What every computation needs from its caller: a place for the cause of a failure, someone to tell
 * of progress, and a time to stop. */
#ifndef ALPHACALC_CORE_CONTEXT_H
#define ALPHACALC_CORE_CONTEXT_H

#include "alphacalc/alphacalc.h"
#include "core/memo.h"

#include <stdatomic.h>
#include <stdbool.h>

/* An end that is not known is infinite. */
typedef struct {
    double low, high;
} interval;

typedef struct {
    void (*report)(void *user, double fraction);
    void *user;
    double deadline;                 /* on the clock of processor_seconds(); 0 for none */
    bool (*is_stopped)(void *asker); /* for any thread; or NULL */
    void *asker;
    memo_table *memo; /* of the request, or NULL */
    char message[2048];
    /* After INACCURATE from a question: what is known of its result, and of rho. */
    interval known, known_rho;
} call_context;

/* Records the message and returns `status`. */
__attribute__((format(printf, 3, 4))) alphacalc_status
context_say(call_context *caller, alphacalc_status status, const char *format, ...);

static inline alphacalc_status context_no_memory(call_context *caller)
{
    context_say(caller, ALPHACALC_NO_MEMORY, "out of memory");
    return ALPHACALC_NO_MEMORY;
}

/* Only from the thread that called the library. */
void context_progress(const call_context *caller, double fraction);

/* The processor time of the calling thread within a parallel region, where other threads work on
 * other problems, and else that of the process. */
double processor_seconds(void);

/* Starts a question that may take `budget` seconds, which can be infinite; nothing is known yet. A
 * question within another keeps the outer deadline. Pass the result to context_finish(). */
bool context_start(call_context *caller, double budget);
void context_finish(call_context *caller, bool started_clock);

/* Whether the caller no longer wants the answer. Work that may last a second looks often, on any
 * thread, either here or in context_seconds_left(). It may then fail in any way. */
bool context_is_stopped(const call_context *caller);

/* The same for turn number `turn` of a loop whose turns are too short for a look at the clock. */
static inline bool context_stops_at(const call_context *caller, size_t turn)
{
    enum { TURNS_PER_LOOK = 1024 };
    return turn % TURNS_PER_LOOK == 0 && context_is_stopped(caller);
}

/* Infinite without a deadline, and 0 or less once it has passed or the work is stopped. */
double context_seconds_left(const call_context *caller);

#endif
