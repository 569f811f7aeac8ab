/* Real SGD on a loss that is neither quadratic nor convex has the tail of its curvatures. */
#include "support/check.h"

#include <stdio.h>

enum { SAMPLES = 3, BATCH = 2, STEPS = 10000000 };

/* Far beyond the bounded part of the gradient. */
#define LEVEL 100.0

/* Of curvature x^2 / 2 + 2 sqrt(1 + (x - centre)^2) + 3 / (1 + x^2): a robust loss, and a bump. */
static double gradient(size_t sample, double x)
{
    static const double curvatures[SAMPLES] = {-1, 1, 4};
    static const double centres[SAMPLES] = {1.5, -2, 0.5};
    double residual = x - centres[sample];
    return curvatures[sample] * x + 2 * residual / sqrt(1 + square(residual)) -
           6 * x / square(1 + x * x);
}

/* Hill's estimate from one run, whose stepsize switches between eta -+ range with the chance p. */
static double simulated_index(double eta, double range, double p)
{
    random_stream stream;
    gsl_rng *generator = random_start_quick(&stream, 1, 0);
    double x = 0;
    double above = 0;
    double excess = 0;
    for (long step = 0; step < STEPS; step++) {
        double sum = 0;
        for (int i = 0; i < BATCH; i++) {
            sum += gradient(gsl_rng_uniform_int(generator, SAMPLES), x);
        }
        range = gsl_rng_uniform(generator) < p ? -range : range;
        x -= (eta + range) * sum / BATCH;
        if (fabs(x) > LEVEL) {
            above++;
            excess += log(fabs(x) / LEVEL);
        }
    }
    return above / excess;
}

TEST(the_tail_of_a_run_has_the_index)
{
    double alpha[] = {
        alpha_of("curvatures=-1,1,4 b=2 eta=0.75").value,
        alpha_of("curvatures=-1,1,4 b=2 eta=0.75 schedule=markov range=0.3 p=0.1").value};
    double simulated[] = {simulated_index(0.75, 0, 0), simulated_index(0.75, 0.3, 0.1)};
    for (int i = 0; i < 2; i++) {
        printf("# alpha %.3f, and %.3f in a run\n", alpha[i], simulated[i]);
        assert_near(simulated[i], alpha[i], 0.05 * alpha[i]);
    }
    assert_true(alpha[1] < 0.7 * alpha[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tail_of_a_run_has_the_index)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
