/* What simulating SGD and applying Hill's estimate gives for the headline problem.
 *
 *     simulation [SECONDS]
 *
 * It runs one path on one thread for that much processor time, 60 by default. Hill's estimate
 * depends on how much of the sample is taken for the tail, so several choices are shown. */
#include "core/random.h"
#include "hill.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { D = 20, B = 4, BURN_IN = 1000, MOST_NORMS = 1 << 26 };

/* --schedule markov --p 0.3 --d 20 --b 4 */
static const double stepsizes[] = {0.288 - 0.072, 0.288 + 0.072};
static const double switching = 0.3;
static const double alpha = 2.721215195;

/* One step on a fresh batch. Returns the new distance to the optimum. */
static double sgd_step(gsl_rng *generator, double eta, double x[D])
{
    double gradient[D] = {0};
    for (int i = 0; i < B; i++) {
        double row[D];
        double misfit = gsl_ran_gaussian_ziggurat(generator, 1);
        for (int j = 0; j < D; j++) {
            row[j] = gsl_ran_gaussian_ziggurat(generator, 1);
            misfit += row[j] * x[j];
        }
        for (int j = 0; j < D; j++) {
            gradient[j] += misfit * row[j] / B;
        }
    }
    double squares = 0;
    for (int j = 0; j < D; j++) {
        x[j] -= eta * gradient[j];
        squares += x[j] * x[j];
    }
    return sqrt(squares);
}

static size_t simulate(double seconds, double *norms)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    double x[D] = {0};
    size_t count = 0;
    int state = 0;
    while (count < MOST_NORMS && (count % 4096 || (double)clock() < seconds * CLOCKS_PER_SEC)) {
        state ^= gsl_rng_uniform(generator) < switching;
        norms[count++] = sgd_step(generator, stepsizes[state], x);
    }
    return count;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    double seconds = argc > 1 ? strtod(argv[1], &end) : 60;
    if (argc > 2 || (end && *end) || !(seconds >= 0.1)) {
        fprintf(stderr, "usage: simulation [SECONDS], with at least 0.1 seconds\n");
        return 2;
    }
    double *norms = malloc(MOST_NORMS * sizeof *norms);
    if (!norms) {
        fprintf(stderr, "simulation: out of memory\n");
        return 1;
    }
    size_t count = simulate(seconds, norms);
    printf("%zu steps in %.1f s; the true alpha is %.9f\n", count, (double)clock() / CLOCKS_PER_SEC,
           alpha);
    printf("%12s %8s %8s\n", "largest", "Hill", "off by");
    for (size_t tail = 100; 10 * tail < count; tail *= 10) {
        double estimate = hill_estimate(norms + BURN_IN, count - BURN_IN, tail);
        printf("%12zu %8.3f %7.1f%%\n", tail, estimate, 100 * (estimate / alpha - 1));
    }
    free(norms);
    return 0;
}
