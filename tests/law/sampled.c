/* The sampled law. tests/bench/law_random.c measures its coverage on many more settings. */
#include "law/settings.h"
#include "runs/confidence.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

enum { SETTINGS = 10 };

TEST(intervals_cover_the_solved_law)
{
    coverage tally = {0};
    size_t missing = 0;
    for (unsigned long seed = 0; seed < SETTINGS; seed++) {
        missing += compare_sampled(seed, 1e6, &tally);
    }
    assert_in_range(missing, 0, 2);
    assert_in_range(tally.values[OF_QUANTILE], 6 * SETTINGS, 8 * SETTINGS);
    assert_in_range(tally.values[OF_WAIT], SETTINGS / 2, 2 * SETTINGS);
    assert_in_range(tally.extrapolated, 1, 2 * SETTINGS);
}

TEST(exact_intervals_have_their_textbook_ends)
{
    interval seen = binomial_interval(3, 2000);
    assert_near(gsl_cdf_binomial_P(3, seen.high, 2000), 0.005, 1e-9);
    assert_near(gsl_cdf_binomial_Q(2, seen.low, 2000), 0.005, 1e-9);
    assert_near(binomial_interval(0, 100).high, 1 - pow(0.005, 0.01), 1e-12);
    for (int count = 1; count < 3000; count = 3 * count + 1) {
        interval mean = cluster_interval(count, count, 1);
        assert_near(gsl_cdf_poisson_P((unsigned)count, mean.high), 0.005, 2e-5);
        assert_near(gsl_cdf_poisson_Q((unsigned)count - 1, mean.low), 0.005, 2e-5);
    }
    interval ranks = quantile_ranks(0.005, 2000);
    assert_true(gsl_cdf_binomial_P((unsigned)ranks.low, 0.005, 2000) <= 0.005);
    assert_true(gsl_cdf_binomial_P((unsigned)ranks.low + 1, 0.005, 2000) > 0.005);
    assert_true(gsl_cdf_binomial_Q((unsigned)ranks.high, 0.005, 2000) <= 0.005);
}

enum { D = 3, ROWS = 12, BATCH = 3, STEPS = 400000, SKIPPED = 2000 };

typedef struct {
    double rows[ROWS][D + 1]; /* the target comes last */
    double deviations[D];     /* of Gaussian rows; 0 for the table */
    double eta, beta, decay;
} real_problem;

static double error_of(const double *row, const double *weights)
{
    return row[0] * weights[0] + row[1] * weights[1] + row[2] * weights[2] - row[D];
}

static double loss_of(const real_problem *real, const double *weights)
{
    double sum = real->deviations[0] > 0;
    for (size_t i = 0; i < D; i++) {
        sum += square(real->deviations[i] * weights[i]);
    }
    for (size_t row = 0; real->deviations[0] == 0 && row < ROWS; row++) {
        sum += square(error_of(real->rows[row], weights)) / ROWS;
    }
    return sum;
}

/* By gradient descent on the whole table. */
static void minimize(const real_problem *real, double decay, double *weights)
{
    for (int step = 0; real->deviations[0] == 0 && step < 20000; step++) {
        double gradient[D] = {0};
        for (size_t k = 0; k < (size_t)ROWS * D; k++) {
            gradient[k % D] +=
                error_of(real->rows[k / D], weights) * real->rows[k / D][k % D] / ROWS;
        }
        for (size_t i = 0; i < D; i++) {
            weights[i] -= 0.1 * (gradient[i] + decay * weights[i]);
        }
    }
}

/* PyTorch's SGD with Nesterov's momentum, row by row. Each quantile of the library must have about
 * its share of these steps below it. */
static void assert_real_run_agrees(const real_problem *real, alphacalc_problem *problem)
{
    found_law found;
    find_law(problem, NULL, 0, &found);
    assert_int_equal(found.status, ALPHACALC_OK);
    double best[D] = {0};
    double ridge[D] = {0};
    double weights[D] = {0};
    double velocity[D] = {0};
    double below[OBSERVABLES][QUANTILES] = {{0}};
    minimize(real, 0, best);
    minimize(real, real->decay, ridge);
    double optimal = loss_of(real, best);
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 3, 0);
    for (int step = -SKIPPED; step < STEPS; step++) {
        double gradient[D] = {0};
        for (int k = 0; k < BATCH; k++) {
            double drawn[D + 1] = {0};
            for (size_t i = 0; real->deviations[0] > 0 && i <= D; i++) {
                drawn[i] = gsl_ran_gaussian_ziggurat(generator, i < D ? real->deviations[i] : 1);
            }
            const double *row =
                real->deviations[0] > 0 ? drawn : real->rows[gsl_rng_uniform_int(generator, ROWS)];
            for (size_t i = 0; i < D; i++) {
                gradient[i] += error_of(row, weights) * row[i] / BATCH;
            }
        }
        double squared = 0;
        for (size_t i = 0; i < D; i++) {
            gradient[i] += real->decay * weights[i];
            velocity[i] = real->beta * velocity[i] + gradient[i];
            weights[i] -= real->eta * (gradient[i] + real->beta * velocity[i]);
            squared += square(weights[i] - ridge[i]);
        }
        double seen[OBSERVABLES] = {sqrt(squared), loss_of(real, weights) / optimal};
        for (size_t k = 0; step >= 0 && k < (size_t)OBSERVABLES * QUANTILES; k++) {
            below[k % 2][k / 2] += seen[k % 2] < found.law.quantiles[k % 2][k / 2].at.value;
        }
    }
    for (size_t k = 0; k < (size_t)OBSERVABLES * (QUANTILES - 1); k++) {
        double share = quantile_shares[k / 2];
        assert_near(below[k % 2][k / 2] / STEPS, share, 25 * sqrt(share * (1 - share) / STEPS));
    }
    alphacalc_free(problem);
}

#define OPTIMIZER "b=3 eta=0.08 momentum=0.6 nesterov=true weight_decay=0.2 samples=2e6"

TEST(real_sgd_has_the_sampled_quantiles)
{
    real_problem real = {.deviations = {1.5, 1.5, 1.5}, .eta = 0.08, .beta = 0.6, .decay = 0.2};
    assert_real_run_agrees(&real, problem_from("d=3 sigma=1.5 " OPTIMIZER));
    real.deviations[1] = 1;
    real.deviations[2] = 0.5;
    alphacalc_problem *problem = problem_from("spectrum=1,2.25,0.25 " OPTIMIZER);
    assert_real_run_agrees(&real, problem);

    random_stream stream;
    gsl_rng *generator = random_start(&stream, 4, 0);
    double features[ROWS][D];
    double target[ROWS];
    real = (real_problem){.eta = 0.08, .beta = 0.6, .decay = 0.2};
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t i = 0; i < D; i++) {
            real.rows[row][i] = features[row][i] =
                0.5 + gsl_ran_gaussian(generator, 1.5 / (double)(i + 1));
        }
        real.rows[row][D] = target[row] = 3 * features[row][1] + square(features[row][0]);
    }
    problem = problem_from(OPTIMIZER);
    alphacalc_set_array(problem, "data", features[0], ROWS, D);
    alphacalc_set_array(problem, "response", target, ROWS, 1);
    assert_real_run_agrees(&real, problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_the_solved_law),
        cmocka_unit_test(exact_intervals_have_their_textbook_ends),
        cmocka_unit_test(real_sgd_has_the_sampled_quantiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
