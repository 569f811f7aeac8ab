/* The population beside its peer: running SGD for the same processor time, and applying Hill's
 * estimate to the norms. The peer gets the same O(d) step, and the size of tail that turns out
 * best. Usage: bench_particles_hill [SEEDS] */
#include "support/check.h"

#include "hill.h"
#include "particles/cases.h"
#include "support/sgd.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_COLUMNS = 50, WARM_UP = 1000, TAILS = 8, LONGEST_TAIL = 65610, MOST_NORMS = 1 << 25 };

typedef struct {
    const char *name;
    recipe rows;
    unsigned b;
    double eta, alpha;
} contest;

/* The label's noise is one more coordinate, which stays at 1. `deviations` are those of a row. */
static void gaussian_step(const contest *game, const double *deviations, gsl_rng *generator,
                          double *x)
{
    double normals[MOST_COLUMNS];
    double loss = 1;
    double overlap = gsl_ran_gaussian_ziggurat(generator, 1);
    for (size_t i = 0; i < game->rows.columns; i++) {
        normals[i] = gsl_ran_gaussian_ziggurat(generator, 1);
        loss += square(deviations[i] * x[i]);
        overlap += deviations[i] * x[i] * normals[i];
    }
    double chi = gsl_ran_chisq(generator, game->b);
    double reach = sqrt(chi * loss);
    double pull = chi - reach * overlap / loss;
    for (size_t i = 0; i < game->rows.columns; i++) {
        x[i] -= game->eta / game->b * deviations[i] *
                (pull * deviations[i] * x[i] + reach * normals[i]);
    }
}

static void table_step(const contest *game, const double *table, gsl_rng *generator, double *x)
{
    const sgd_data data = {game->rows.columns, game->b, 1, .table = table,
                           .rows = game->rows.count};
    sgd_step(&data, generator, game->eta, x, 1);
}

/* Returns the number of norms written. */
static size_t simulate(const contest *game, uint64_t seed, clock_t allowance, double *norms)
{
    double *values = make_rows(game->rows);
    for (size_t i = 0; game->rows.count == 0 && i < game->rows.columns; i++) {
        values[i] = sqrt(values[i]);
    }
    random_stream stream;
    gsl_rng *generator = random_start(&stream, seed, 0);
    double x[MOST_COLUMNS] = {0};
    size_t steps = 0;
    for (clock_t end = clock() + allowance; steps < MOST_NORMS && (steps % 4096 || clock() < end);
         steps++) {
        (game->rows.count > 0 ? table_step : gaussian_step)(game, values, generator, x);
        norms[steps] = sgd_length(x, game->rows.columns);
    }
    free(values);
    return steps;
}

static void compare(const contest *game, long seeds, double *norms)
{
    double own = 0;
    double peer[TAILS] = {0};
    double seconds = 0;
    alphacalc_problem *problem = problem_with(game->rows, "threads=1");
    alphacalc_set_number(problem, "b", game->b);
    alphacalc_set_number(problem, "eta", game->eta);
    for (long seed = 1; seed <= seeds; seed++) {
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        alphacalc_set_number(problem, "seed", (double)seed);
        clock_t start = clock();
        alphacalc_solve(problem, &alpha, &rho);
        clock_t spent = clock() - start;
        seconds += (double)spent / CLOCKS_PER_SEC / (double)seeds;
        own += square(alpha.value - game->alpha) / (double)seeds;
        size_t count = simulate(game, (uint64_t)seed, spent, norms);
        /* The longest tail comes first: it sorts the norms, and the others read their end. */
        size_t used = count - WARM_UP;
        for (size_t k = 0, tail = LONGEST_TAIL; k < TAILS; k++, tail /= 3) {
            double estimate = hill_estimate(norms + count - used, used, tail);
            peer[k] += square(estimate - game->alpha) / (double)seeds;
            used = tail < used ? tail : used;
        }
    }
    double best = INFINITY;
    for (size_t k = 0; k < TAILS; k++) {
        best = fmin(best, peer[k]);
    }
    printf("| %s | %g | %.1f | %.2g | %.2g | %.0f |\n", game->name, game->alpha, seconds, sqrt(own),
           sqrt(best), sqrt(best / own));
    fflush(stdout);
    alphacalc_free(problem);
}

int main(int count, char **arguments)
{
    /* The stepsizes are those of spectra.csv and truths.inc. */
    static const contest games[] = {
        {"1/k, d = 50", {0, 50, 1, 0}, 8, 1.500503614, 2},
        {"1/k, d = 30", {0, 30, 1, 0}, 8, 1.212145502, 4},
        {"table with outliers", {200, 3, 0.8, 0.4}, 1, 0.0003704630319, 4},
    };
    long seeds = count > 1 ? strtol(arguments[1], NULL, 10) : 20;
    double *norms = calloc(MOST_NORMS, sizeof *norms);
    if (!norms) {
        return 1;
    }
    puts("| Case | α | CPU seconds | RMS error | RMS error of Hill | Ratio |");
    puts("| --- | --- | --- | --- | --- | --- |");
    for (size_t i = 0; i < LENGTH(games); i++) {
        compare(&games[i], seeds, norms);
    }
    free(norms);
    return 0;
}
