/* Timing for the benchmarks. */
#ifndef ALPHACALC_TESTS_BENCH_TIMING_H
#define ALPHACALC_TESTS_BENCH_TIMING_H

#include "support/check.h"

#include <time.h>

static inline double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The mean processor time of a solve with one thread, in the best of several short rounds. */
static inline double seconds_per_solve(alphacalc_problem *problem, alphacalc_estimate *alpha)
{
    enum { SOLVES_AT_ONCE = 10 };
    alphacalc_estimate rho;
    double best = INFINITY;
    alphacalc_set(problem, "threads", "1");
    for (int round = 0; round < 10; round++) {
        double start = processor_seconds();
        double elapsed = 0;
        int count = 0;
        do {
            /* Reading this clock takes a system call, so it is read after several solves. */
            for (int i = 0; i < SOLVES_AT_ONCE; i++, count++) {
                /* Setting an option discards all that the problem has derived. */
                alphacalc_set(problem, "threads", "1");
                assert_int_equal(alphacalc_solve(problem, alpha, &rho), ALPHACALC_OK);
            }
        } while ((elapsed = processor_seconds() - start) < 0.03);
        best = smaller(best, elapsed / count);
    }
    return best;
}

#endif
