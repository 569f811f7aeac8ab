/* Searches for where the claims that need a log-convex h begin to fail: for each d and b, the least
 * constant-stepsize alpha on a ladder at which some range and schedule break one of them.
 *
 * Usage: bench_search. Prints a Markdown table; "-" means no failure up to the ladder's top. */
#include "support/check.h"

#include <stdbool.h>
#include <stdio.h>

static const double batch_sizes[] = {1, 2, 3, 5, 8, 12, 20, 50, 200, 2000, 1e5};
static const double ratios[] = {1, 1.5, 2, 3, 5, 10, 100}; /* d = ratio b + 3 */
static const double ladder[] = {0.1, 0.5, 1,   2,   4,   6,   8,   10,  11,  12, 13,
                                14,  15,  16,  18,  20,  23,  26,  30,  35,  40, 50,
                                60,  80,  100, 125, 150, 200, 300, 500, 1000};
static const double ranges[] = {0.003, 0.03, 0.1, 0.2, 0.35, 0.6, 1};

static const struct {
    const char *claim, *schedule;
} trials[] = {
    {"cyclic_vs_constant", "schedule=cyclic"},
    {"range", "schedule=cyclic"},
    {"range", "schedule=cyclic levels=4"},
    {"range", "schedule=markov p=0.95"},
    {"grid", "schedule=cyclic"},
    {"grid", "schedule=cyclic levels=3"},
};

static bool fails_at(double d, double b, double alpha)
{
    alphacalc_problem *constant = problem_from("d=%.0f b=%.0f", d, b);
    alphacalc_estimate eta;
    assert_int_equal(alphacalc_tune(constant, "eta", alpha, &eta), ALPHACALC_OK);
    alphacalc_free(constant);
    bool failed = false;
    for (size_t i = 0; i < LENGTH(ranges) * LENGTH(trials) && !failed; i++) {
        size_t trial = i % LENGTH(trials);
        alphacalc_problem *problem =
            problem_from("d=%.0f b=%.0f eta=%.9g range=%.9g %s", d, b, eta.value,
                         eta.value * ranges[i / LENGTH(trials)], trials[trial].schedule);
        const alphacalc_finding *found = NULL;
        assert_int_equal(alphacalc_check(problem, trials[trial].claim, &found), ALPHACALC_OK);
        failed = found->observed == ALPHACALC_VIOLATED;
        alphacalc_free(problem);
    }
    return failed;
}

int main(void)
{
    printf("| d |");
    for (size_t j = 0; j < LENGTH(batch_sizes); j++) {
        printf(j ? " %g |" : " b = %g |", batch_sizes[j]);
    }
    printf("\n| --- |");
    for (size_t j = 0; j < LENGTH(batch_sizes); j++) {
        printf(" ---: |");
    }
    for (size_t i = 0; i < LENGTH(ratios); i++) {
        size_t rungs[LENGTH(batch_sizes)] = {0};
#pragma omp parallel for schedule(dynamic)
        for (size_t j = 0; j < LENGTH(batch_sizes); j++) {
            double d = ceil(ratios[i] * batch_sizes[j]) + 3;
            while (rungs[j] < LENGTH(ladder) && !fails_at(d, batch_sizes[j], ladder[rungs[j]])) {
                rungs[j]++;
            }
        }
        printf("\n| %gb + 3 |", ratios[i]);
        for (size_t j = 0; j < LENGTH(batch_sizes); j++) {
            printf(rungs[j] < LENGTH(ladder) ? " %g |" : " - |", ladder[rungs[j] % LENGTH(ladder)]);
        }
        fflush(stdout);
    }
    putchar('\n');
    return 0;
}
