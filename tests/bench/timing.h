/* Timing for the benchmarks. */
#ifndef ALPHACALC_TESTS_BENCH_TIMING_H
#define ALPHACALC_TESTS_BENCH_TIMING_H

#include "support/check.h"

#include <omp.h>

/* The mean time of a solve with one thread, in the best of several short rounds. */
static inline double seconds_per_solve(alphacalc_problem *problem, alphacalc_estimate *alpha)
{
    alphacalc_estimate rho;
    double best = INFINITY;
    alphacalc_set(problem, "threads", "1");
    for (int round = 0; round < 10; round++) {
        double start = omp_get_wtime();
        double elapsed = 0;
        int count = 0;
        do {
            /* Setting an option discards all that the problem has derived. */
            alphacalc_set(problem, "threads", "1");
            assert_int_equal(alphacalc_solve(problem, alpha, &rho), ALPHACALC_OK);
            count++;
        } while ((elapsed = omp_get_wtime() - start) < 0.03);
        best = smaller(best, elapsed / count);
    }
    return best;
}

#endif
