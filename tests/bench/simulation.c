/* What simulating SGD and applying Hill's estimate gives for the headline problem.
 *
 *     simulation [SECONDS]
 *
 * It runs one path on one thread for that much processor time, 60 by default. Hill's estimate
 * depends on how much of the sample is taken for the tail, so several choices are shown. */
#include "core/random.h"
#include "hill.h"
#include "support/sgd.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { D = 20, B = 4, BURN_IN = 1000, MOST_NORMS = 1 << 26 };

/* --schedule markov --p 0.3 --d 20 --b 4 */
static const double stepsizes[] = {0.288 - 0.072, 0.288 + 0.072};
static const double switching = 0.3;
static const double alpha = 2.721215195;

static size_t simulate(double seconds, double *norms)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    const sgd_data data = {D, B, .noise = 1, .sigma = 1};
    double x[D] = {0};
    size_t count = 0;
    int state = 0;
    while (count < MOST_NORMS && (count % 4096 || (double)clock() < seconds * CLOCKS_PER_SEC)) {
        state ^= gsl_rng_uniform(generator) < switching;
        sgd_step(&data, generator, stepsizes[state], x, 1);
        norms[count++] = sgd_length(x, D);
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
