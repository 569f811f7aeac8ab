/* The moments and the rate of forgetting, against real SGD. */
#include "models/isotropic/sgd.h"
#include "support/check.h"

#include <stdio.h>

/* By LONG steps, which is whole cycles, what is left of the start is below the sampling error. */
enum { PATHS = 12000, SHORT = 5, WHOLE = 12, LONG = 48 };

#define NOISE 3.0
#define START 2.0

static const double orders[] = {0.5, 1, 1.5, 2, 3};

/* Of each schedule's paths after each number of steps: |x|, and the distance to a second path that
 * started 1 away and saw the same data and stepsizes. */
static const int times[] = {SHORT, WHOLE, LONG};
static double lengths[SGD_SCHEDULES][LENGTH(times)][PATHS];
static double distances[SGD_SCHEDULES][LENGTH(times)][PATHS];

static void run_path(size_t n, int path, gsl_rng *generator)
{
    const sgd_data data = {SGD_D, SGD_B, NOISE, .sigma = SGD_SIGMA};
    double x[2 * SGD_D] = {START, [SGD_D] = START - 0.6, 0.8};
    int state = -1;
    for (int k = 1, next = 0; k <= LONG; k++) {
        sgd_step(&data, generator, sgd_next_stepsize(&sgd_schedules[n], generator, &state), x, 2);
        if (k == times[next]) {
            double difference[SGD_D];
            for (int i = 0; i < SGD_D; i++) {
                difference[i] = x[i] - x[SGD_D + i];
            }
            lengths[n][next][path] = sgd_length(x, SGD_D);
            distances[n][next++][path] = sgd_length(difference, SGD_D);
        }
    }
}

static int simulate(void **state)
{
    (void)state;
    for (size_t n = 0; n < SGD_SCHEDULES; n++) {
        random_stream stream;
        gsl_rng *generator = random_start(&stream, 4, n);
        for (int path = 0; path < PATHS; path++) {
            run_path(n, path, generator);
        }
    }
    return 0;
}

static alphacalc_estimate observed_moment(const double values[PATHS], double s)
{
    static double powers[PATHS];
    for (int i = 0; i < PATHS; i++) {
        powers[i] = pow(values[i], s);
    }
    return sample_mean(powers, PATHS);
}

/* LONG steps stand for the limit. */
static alphacalc_problem *problem_at(size_t n, int steps, double noise, double start)
{
    char options[64];
    snprintf(options, sizeof options,
             steps == LONG ? "noise=%g start=%g" : "noise=%g start=%g iterations=%d", noise, start,
             steps);
    return sgd_problem(&sgd_schedules[n], options);
}

TEST(the_second_moment_is_exact)
{
    for (size_t n = 0; n < SGD_SCHEDULES; n++) {
        for (size_t k = 0; k < LENGTH(times); k++) {
            alphacalc_problem *problem = problem_at(n, times[k], NOISE, START);
            alphacalc_estimate moment;
            assert_int_equal(alphacalc_second_moment(problem, &moment), ALPHACALC_OK);
            alphacalc_estimate observed = observed_moment(lengths[n][k], 2);
            assert_true(observed.error < 0.08 * observed.value);
            assert_covers(observed, moment.value, 0);
            alphacalc_free(problem);
        }
    }
}

TEST(bounds_lie_above_what_is_observed)
{
    for (size_t n = 0; n < SGD_SCHEDULES; n++) {
        for (size_t k = 0; k < LENGTH(times); k++) {
            alphacalc_problem *problem = problem_at(n, times[k], NOISE, START);
            for (size_t i = 0; i < LENGTH(orders); i++) {
                alphacalc_estimate bound;
                assert_int_equal(alphacalc_moment_bound(problem, orders[i], &bound), ALPHACALC_OK);
                alphacalc_estimate observed = observed_moment(lengths[n][k], orders[i]);
                assert_true(bound.value > observed.value + observed.error);
                assert_true(bound.value < 20 * pow(5, orders[i]) * observed.value);
            }
            alphacalc_free(problem);
        }
    }
}

/* Without noise the bound is |x_0|^s E prod h, which is exactly the moment of the distance. */
TEST(coupled_paths_approach_by_the_product_of_h)
{
    for (size_t n = 0; n < SGD_SCHEDULES; n++) {
        for (size_t k = 0; times[k] < LONG; k++) {
            alphacalc_problem *problem = problem_at(n, times[k], 0, 1);
            for (size_t i = 0; i < LENGTH(orders); i++) {
                alphacalc_estimate product;
                assert_int_equal(alphacalc_moment_bound(problem, orders[i], &product),
                                 ALPHACALC_OK);
                alphacalc_estimate observed = observed_moment(distances[n][k], orders[i]);
                assert_true(observed.error < 0.08 * orders[i] * observed.value);
                assert_covers(observed, product.value, 0);
            }
            alphacalc_free(problem);
        }
    }
}

/* Asked for a little more than the shrinking seen after WHOLE steps, it needs more steps; asked
 * for half of it, no more. */
TEST(contraction_counts_the_steps_that_coupled_paths_need)
{
    for (size_t n = 0; n < SGD_SCHEDULES; n++) {
        alphacalc_problem *problem = sgd_problem(&sgd_schedules[n], "");
        alphacalc_estimate observed = observed_moment(distances[n][1], 1.5);
        double factor = pow(observed.value - observed.error, -1 / 1.5);
        alphacalc_estimate rate;
        double steps = 0;
        assert_int_equal(alphacalc_contraction(problem, 1.5, factor, &rate, &steps), ALPHACALC_OK);
        assert_true(steps > WHOLE);
        assert_near(rate.value, pow(factor, -1.0 / WHOLE), 0.01);
        assert_int_equal(alphacalc_contraction(problem, 1.5, factor / 2, &rate, &steps),
                         ALPHACALC_OK);
        assert_true(steps <= WHOLE);
        alphacalc_free(problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_second_moment_is_exact),
        cmocka_unit_test(bounds_lie_above_what_is_observed),
        cmocka_unit_test(coupled_paths_approach_by_the_product_of_h),
        cmocka_unit_test(contraction_counts_the_steps_that_coupled_paths_need),
    };
    return cmocka_run_group_tests(tests, simulate, NULL);
}
