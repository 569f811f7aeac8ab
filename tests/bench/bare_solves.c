/* The solves that speed.py compares a long list with. Prints seconds.
 *
 * Usage: bench_bare_solves list COUNT | headline */
#include "bench/timing.h"

#include <stdio.h>
#include <stdlib.h>

/* From stepsizes in memory to alpha and the growth within the cycle, for half a cosine from 0.4
 * down to 0. */
static double time_list(size_t count)
{
    double *steps = malloc(count * sizeof *steps);
    assert_non_null(steps);
    for (size_t i = 0; i < count; i++) {
        steps[i] = 0.2 * (1 + cos(M_PI * (double)i / (double)count));
    }
    alphacalc_problem *problem = problem_from("d=20 b=4");
    assert_int_equal(alphacalc_set_array(problem, "steps", steps, count, 1), ALPHACALC_OK);
    alphacalc_estimate alpha;
    double seconds = seconds_per_solve(problem, &alpha);
    alphacalc_estimate log_growth;
    double start = processor_seconds();
    assert_int_equal(alphacalc_cycle_growth(problem, &log_growth), ALPHACALC_OK);
    seconds += processor_seconds() - start;
    alphacalc_free(problem);
    free(steps);
    return seconds;
}

int main(int argc, char **argv)
{
    alphacalc_problem *problem = problem_from("schedule=markov p=0.3 d=20 b=4 threads=1");
    alphacalc_estimate alpha;
    size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    printf("%g\n", count < 2 ? seconds_per_solve(problem, &alpha) : time_list(count));
    alphacalc_free(problem);
    return 0;
}
