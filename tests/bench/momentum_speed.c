/* The processor time of a solve with momentum, on one thread, as a ratio to one two-state solve
 * without it by another build of the library.
 *
 * Usage: momentum_speed PATH_OF_LIBALPHACALC [SECONDS]   with SECONDS for --method mc on each row
 */
#include "bench/peer.h"
#include "core/context.h"
#include "support/check.h"
#include "support/reference.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 3, CYCLE_STEPS = 1000 };

static double mc_budget;
static double log_seconds, log_ratios;

/* NaN without an answer. */
static double time_solve(alphacalc_problem *problem, alphacalc_estimate *alpha)
{
    alphacalc_estimate rho;
    double start = processor_seconds();
    alphacalc_set(problem, "threads", "1");
    alphacalc_status status = alphacalc_solve(problem, alpha, &rho);
    return status == ALPHACALC_OK ? processor_seconds() - start : NAN;
}

static void time_row(const reference_row *row)
{
    alphacalc_estimate alpha;
    double own = INFINITY;
    double theirs = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        theirs = fmin(theirs, time_peer());
        own = fmin(own, time_solve(row->problem, &alpha));
    }
    log_seconds += log(own);
    log_ratios += log(own / theirs);
    printf("%-10.7g %7.1f ms %6.0f times %.0f us", row->alpha, 1e3 * own, own / theirs,
           1e6 * theirs);
    if (mc_budget > 0) {
        alphacalc_set(row->problem, "method", "mc");
        alphacalc_set_number(row->problem, "budget", mc_budget);
        double seconds = time_solve(row->problem, &alpha);
        printf("   mc: %.2f s, %.4g +- %.2g", seconds, alpha.value, alpha.error);
    }
    putchar('\n');
}

static double along_cosine(double from, double to, double share)
{
    return to + (from - to) * (1 + cos(M_PI * share)) / 2;
}

/* PyTorch's OneCycleLR(max_lr=0.11, total_steps=1000). */
static void time_long_cycle(void)
{
    double steps[CYCLE_STEPS];
    double momenta[CYCLE_STEPS];
    for (int i = 0; i < CYCLE_STEPS; i++) {
        bool rises = i < 300;
        double from_peak = rises ? 1 - i / 299.0 : (i - 299) / 700.0;
        steps[i] = along_cosine(0.11, 0.11 / (rises ? 25 : 25e4), from_peak);
        momenta[i] = along_cosine(0.85, 0.95, from_peak);
    }
    alphacalc_problem *problem = problem_from("d=20 b=16 loss=mse");
    alphacalc_set_array(problem, "steps", steps, CYCLE_STEPS, 1);
    alphacalc_set_array(problem, "momenta", momenta, CYCLE_STEPS, 1);
    alphacalc_estimate alpha;
    double seconds = time_solve(problem, &alpha);
    printf("one cycle of %d steps: %.1f s, alpha = %.7g\n", CYCLE_STEPS, seconds, alpha.value);
    alphacalc_free(problem);
}

int main(int count, char **words)
{
    if (count < 2 || !open_peer(words[1])) {
        fputs("usage: momentum_speed PATH_OF_LIBALPHACALC [SECONDS]\n", stderr);
        return 2;
    }
    mc_budget = count > 2 ? strtod(words[2], NULL) : 0;
    int rows = each_reference_row("momentum.csv", time_row);
    printf("geometric mean: %.1f ms, %.0f times the peer\n", 1e3 * exp(log_seconds / rows),
           exp(log_ratios / rows));
    time_long_cycle();
    return 0;
}
