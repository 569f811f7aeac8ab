/* How often the 99% intervals of Monte Carlo miss the truth.
 *
 *     coverage mc|norm [SEEDS]
 *
 * Each problem is solved with SEEDS seeds of its own, 500 by default, at the default accuracy. The
 * truth is the tuned kernel's alpha, or for the norm bound at d > 1 a run of far greater effort. */
#include "support/check.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *const mc_problems[] = {
    "d=20 b=4",
    "schedule=markov p=0.3 d=20 b=4",
    "schedule=iid d=20 b=4",
    "schedule=cyclic d=100 b=10",
    "schedule=cyclic d=1 b=1",
    "schedule=markov p=0.3 d=5 b=32 eta=1.5",
    "schedule=iid d=2 b=1",
    "d=1 b=1 eta=1",
    "d=4 b=3 eta=0.9",
    "d=1 b=1 eta=0.1",
    "d=1 b=1 eta=0.0001",
    "d=3 b=1000 eta=1",
    "d=10000 b=64 eta=0.01",
    "d=999967 b=32 eta=0.00006399999",
};

static const char *const norm_problems[] = {
    "d=1 b=1 eta=0.3",
    "schedule=markov p=0.3 d=1 b=8 eta=1",
    "d=1 b=1 eta=0.001",
    "schedule=iid d=2 b=2 eta=0.1",
    "schedule=cyclic d=5 b=32 eta=0.5",
    "d=3 b=1000 eta=1",
    "d=10 b=12 eta=0.05",
    "d=30 b=300 eta=0.9",
};

static alphacalc_status solve(alphacalc_problem *problem, bool norm, alphacalc_estimate *alpha)
{
    alphacalc_estimate rho;
    return norm ? alphacalc_norm_bound(problem, alpha) : alphacalc_solve(problem, alpha, &rho);
}

static alphacalc_estimate truth_of(const char *text, bool norm)
{
    if (!norm || strstr(text, "d=1 ")) {
        return alpha_of("%s", text);
    }
    alphacalc_problem *problem = problem_from("%s method=mc samples=5e5 threads=1 seed=0", text);
    alphacalc_estimate truth;
    solve(problem, norm, &truth);
    alphacalc_free(problem);
    return truth;
}

/* Prints a row of the table, and returns the misses. A refusal counts as one. */
static long study(const char *text, bool norm, long first_seed, long seeds)
{
    alphacalc_estimate truth = truth_of(text, norm);
    long misses = 0;
    double worst = 0;
    double width = 0;
    clock_t start = clock();
    for (long seed = first_seed; seed < first_seed + seeds; seed++) {
        alphacalc_problem *problem = problem_from("%s method=mc threads=1 seed=%ld", text, seed);
        alphacalc_estimate alpha;
        solve(problem, norm, &alpha);
        alphacalc_free(problem);
        double distance = fabs(alpha.value - truth.value) / hypot(alpha.error, truth.error);
        misses += !(distance <= 1);
        worst = larger(worst, distance);
        width += alpha.error / larger(1, alpha.value) / (double)seeds;
    }
    printf("%-40s %10.5g %9.1e %6ld %6.2f %7.1f\n", text, truth.value, width, misses, worst,
           1e3 * (double)(clock() - start) / CLOCKS_PER_SEC / (double)seeds);
    fflush(stdout);
    return misses;
}

int main(int argc, char **argv)
{
    bool norm = argc > 1 && strcmp(argv[1], "norm") == 0;
    long seeds = argc > 2 ? strtol(argv[2], NULL, 10) : 500;
    if (argc < 2 || argc > 3 || !(norm || strcmp(argv[1], "mc") == 0) || seeds < 1) {
        fprintf(stderr, "usage: coverage mc|norm [SEEDS]\n");
        return 2;
    }
    long count = norm ? LENGTH(norm_problems) : LENGTH(mc_problems);
    long misses = 0;
    printf("%-40s %10s %9s %6s %6s %7s\n", "problem", "truth", "width", "misses", "worst", "ms");
    for (long i = 0; i < count; i++) {
        misses += study(norm ? norm_problems[i] : mc_problems[i], norm, 1 + i * seeds, seeds);
    }
    printf("%.2f%% of %ld intervals cover\n", 100 - 100 * (double)misses / (double)(count * seeds),
           count * seeds);
    return 0;
}
