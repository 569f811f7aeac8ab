/* The mean loss against a dense recursion in long double, and the sampled series against real runs.
 */
#include "questions/law.h"
#include "support/check.h"
#include "support/reference.h"
#include "support/sgd.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

enum { MOST_STEPS = 400, SERIES_ARRAYS = 3 };

typedef struct {
    loss_forecast found;
    spike_level level;
    double arrays[SERIES_COUNT][SERIES_ARRAYS][MOST_STEPS];
} held_forecast;

static const loss_forecast *forecast_of(alphacalc_problem *problem, size_t steps, size_t runs,
                                        double spike)
{
    static held_forecast held;
    held.level = (spike_level){spike, no_quantity};
    held.found =
        (loss_forecast){.steps = steps, .runs = runs, .level_count = 1, .levels = &held.level};
    for (series_id id = 0; id < SERIES_COUNT; id++) {
        held.found.series[id] =
            (loss_series){held.arrays[id][0], held.arrays[id][1], held.arrays[id][2]};
    }
    assert_int_equal(forecast_find(problem, &held.found), ALPHACALC_OK);
    return &held.found;
}

static alphacalc_estimate at_step(const loss_forecast *found, series_id id, size_t step)
{
    return (alphacalc_estimate){found->series[id].values[step - 1],
                                found->series[id].errors[step - 1]};
}

/* The rows with a table are checked by pytorch.py, which has the table. */
static void check_row(const reference_row *row)
{
    if (reference_text(row, "data")) {
        return;
    }
    alphacalc_set(row->problem, "loss", "mse");
    alphacalc_set(row->problem, "momentum-column", "momentum");
    assert_int_equal(alphacalc_read(row->problem, "steps-file", ONE_CYCLE), ALPHACALC_OK);
    const loss_forecast *found = forecast_of(row->problem, 200, 1, 1);
    assert_near(at_step(found, SERIES_MEAN, 100).value / reference_number(row, "loss_at_100"), 1,
                1e-9);
    assert_near(found->log_final_loss.at.value, log(reference_number(row, "final_loss")), 1e-9);
    assert_near(found->log_peak_loss.at.value, log(reference_number(row, "peak_loss")), 1e-9);
    assert_int_equal(found->peak_step, reference_number(row, "peak_step"));
}

TEST(the_reference_rows_are_met)
{
    assert_int_equal(each_reference_row("forecast.csv", check_row), 6);
}

/* ---- The state (weights, v, 1), in the table's own columns ---- */

enum { D = 3, SIZE = 2 * D + 1, MOST_ROWS = 81, STATES = 3 };

typedef long double square_matrix[SIZE][SIZE];

typedef struct {
    size_t count;
    double rows[MOST_ROWS][D + 1], chances[MOST_ROWS]; /* the target comes last */
    double b, decay, scale;
    bool nesterov;
    double steps[STATES], momenta[STATES], moves[STATES][STATES], shares[STATES], start[D];
} dense_problem;

static void step_of_row(const dense_problem *dense, size_t state, size_t row, square_matrix step)
{
    const double *a = dense->rows[row];
    long double eta = dense->steps[state];
    long double beta = dense->momenta[state];
    memset(step, 0, sizeof(square_matrix));
    step[SIZE - 1][SIZE - 1] = 1;
    for (size_t i = 0; i < D; i++) {
        for (size_t j = 0; j < SIZE; j++) {
            long double entry = j < D ? a[j] : j == SIZE - 1 ? -a[D] : 0;
            long double gradient = dense->scale * entry * a[i] + (i == j) * dense->decay;
            step[D + i][j] = beta * (j == D + i) + gradient;
            step[i][j] = (i == j) - eta * (dense->nesterov ? gradient + beta * step[D + i][j]
                                                           : step[D + i][j]);
        }
    }
}

/* sum += weight A Z A^T */
static void add_product(square_matrix sum, long double weight, square_matrix a, square_matrix z)
{
    square_matrix half = {{0}};
    for (size_t k = 0; k < (size_t)SIZE * SIZE * SIZE; k++) {
        half[k % SIZE][k / SIZE % SIZE] +=
            a[k % SIZE][k / SIZE / SIZE] * z[k / SIZE / SIZE][k / SIZE % SIZE];
    }
    for (size_t k = 0; k < (size_t)SIZE * SIZE * SIZE; k++) {
        sum[k % SIZE][k / SIZE % SIZE] +=
            weight * half[k % SIZE][k / SIZE / SIZE] * a[k / SIZE % SIZE][k / SIZE / SIZE];
    }
}

/* Returns the mean loss after the step. */
static double advance(const dense_problem *dense, square_matrix moments[STATES])
{
    square_matrix next[STATES] = {{{0}}};
    long double loss = 0;
    for (size_t state = 0; state < STATES; state++) {
        square_matrix mean = {{0}};
        square_matrix after = {{0}};
        for (size_t row = 0; row < dense->count; row++) {
            square_matrix step;
            step_of_row(dense, state, row, step);
            add_product(after, dense->chances[row] / (long double)dense->b, step, moments[state]);
            for (size_t k = 0; k < (size_t)SIZE * SIZE; k++) {
                mean[k / SIZE][k % SIZE] += dense->chances[row] * step[k / SIZE][k % SIZE];
            }
        }
        add_product(after, 1 - 1 / (long double)dense->b, mean, moments[state]);
        for (size_t k = 0; k < (size_t)STATES * SIZE * SIZE; k++) {
            size_t to = k / SIZE / SIZE;
            next[to][k / SIZE % SIZE][k % SIZE] +=
                dense->moves[state][to] * after[k / SIZE % SIZE][k % SIZE];
        }
        for (size_t k = 0; k < dense->count * (D + 1) * (D + 1); k++) {
            const double *a = dense->rows[k / (D + 1) / (D + 1)];
            size_t i = k % (D + 1);
            size_t j = k / (D + 1) % (D + 1);
            loss += dense->chances[k / (D + 1) / (D + 1)] * (i < D ? a[i] : -a[D]) *
                    (long double)(j < D ? a[j] : -a[D]) *
                    after[i < D ? i : SIZE - 1][j < D ? j : SIZE - 1];
        }
    }
    memcpy(moments, next, sizeof next);
    return (double)(dense->scale / 2 * loss);
}

/* Gauss's three-point rule has the first five moments of a normal law, which is all that counts. */
static void draw_gaussian_rows(dense_problem *dense, alphacalc_problem *problem, gsl_rng *generator,
                               bool is_round)
{
    double variances[D];
    double deviations[D + 1];
    for (size_t i = 0; i <= D; i++) {
        deviations[i] =
            is_round && i > 0 && i < D ? deviations[0] : log_uniform(generator, 0.2, 1.5);
        variances[i % D] = i < D ? square(deviations[i]) : variances[0];
    }
    dense->count = MOST_ROWS;
    for (size_t row = 0; row < MOST_ROWS; row++) {
        dense->chances[row] = 1;
        for (size_t i = 0, rest = row; i <= D; i++, rest /= 3) {
            dense->rows[row][i] = deviations[i] * sqrt(3) * ((double)(rest % 3) - 1);
            dense->chances[row] *= rest % 3 == 1 ? 2. / 3 : 1. / 6;
        }
    }
    for (size_t i = 0; i < D; i++) {
        dense->start[i] = 2 / sqrt(D);
    }
    alphacalc_set_number(problem, "start", 2);
    alphacalc_set_number(problem, "noise", deviations[D]);
    if (is_round) {
        alphacalc_set_number(problem, "d", D);
        alphacalc_set_number(problem, "sigma", deviations[0]);
    } else {
        alphacalc_set_array(problem, "spectrum", variances, D, 1);
    }
}

static void draw_table(dense_problem *dense, alphacalc_problem *problem, gsl_rng *generator)
{
    double features[MOST_ROWS][D];
    double target[MOST_ROWS];
    double thin = log_uniform(generator, 1e-3, 1);
    dense->count = 2 + gsl_rng_uniform_int(generator, 12);
    for (size_t row = 0; row < dense->count; row++) {
        for (size_t i = 0; i < D; i++) {
            dense->rows[row][i] = features[row][i] =
                0.5 + gsl_ran_gaussian(generator, i ? 1 : thin);
        }
        dense->rows[row][D] = target[row] =
            30 + square(features[row][1]) + gsl_ran_gaussian(generator, 1);
        dense->chances[row] = 1 / (double)dense->count;
    }
    alphacalc_set_array(problem, "data", features[0], dense->count, D);
    alphacalc_set_array(problem, "response", target, dense->count, 1);
}

static void draw_schedule(dense_problem *dense, alphacalc_problem *problem, gsl_rng *generator,
                          size_t kind)
{
    static const double weights[STATES] = {0.5, 0.125, 0.375};
    static const double doubly_stochastic[STATES] = {0.625, 0.25, 0.125};
    bool has_momentum = gsl_rng_uniform(generator) < 0.7;
    for (size_t i = 0; i < STATES; i++) {
        dense->steps[i] = log_uniform(generator, 0.01, 0.4);
        dense->momenta[i] = has_momentum * log_uniform(generator, 0.3, 0.95);
        dense->shares[i] = kind == 0 ? i == 0 : kind == 1 ? weights[i] : 1. / STATES;
        for (size_t j = 0; j < STATES; j++) {
            dense->moves[i][j] = kind == 0   ? j == (i + 1) % STATES
                                 : kind == 1 ? weights[j]
                                             : doubly_stochastic[(STATES + j - i) % STATES];
        }
    }
    dense->nesterov = has_momentum && gsl_rng_uniform(generator) < 0.5;
    alphacalc_set(problem, "nesterov", dense->nesterov ? "true" : NULL);
    alphacalc_set_array(problem, "steps", dense->steps, STATES, 1);
    alphacalc_set_array(problem, "momenta", dense->momenta, STATES, 1);
    if (kind > 0) {
        alphacalc_set_array(problem, kind == 1 ? "weights" : "transitions",
                            kind == 1 ? weights : dense->moves[0], STATES, kind == 1 ? 1 : STATES);
    }
}

TEST(the_mean_is_that_of_a_dense_recursion)
{
    enum { STEPS = 25 };
    for (unsigned long seed = 0; seed < 45; seed++) {
        random_stream stream;
        gsl_rng *generator = random_start(&stream, seed, 0);
        dense_problem dense = {.b = floor(log_uniform(generator, 1, 300)),
                               .decay = seed % 2 ? log_uniform(generator, 0.01, 1) : 0,
                               .scale = seed % 4 < 2 ? 1 : 2};
        alphacalc_problem *problem =
            problem_from("b=%g weight_decay=%.17g loss=%s threads=1", dense.b, dense.decay,
                         dense.scale > 1 ? "mse" : "half_mse");
        draw_schedule(&dense, problem, generator, seed % 3);
        if (seed % 5 < 2) {
            draw_gaussian_rows(&dense, problem, generator, seed % 5);
        } else {
            draw_table(&dense, problem, generator);
        }
        square_matrix moments[STATES];
        double z[SIZE] = {dense.start[0], dense.start[1], dense.start[2], [SIZE - 1] = 1};
        for (size_t k = 0; k < (size_t)STATES * SIZE * SIZE; k++) {
            moments[k / SIZE / SIZE][k / SIZE % SIZE][k % SIZE] =
                (long double)dense.shares[k / SIZE / SIZE] * z[k / SIZE % SIZE] * z[k % SIZE];
        }
        const loss_forecast *found = forecast_of(problem, STEPS, 1, 1);
        for (size_t step = 1; step <= STEPS; step++) {
            double truth = advance(&dense, moments);
            assert_covers(at_step(found, SERIES_MEAN, step), truth, 1e-14 * (double)step * truth);
            assert_true(at_step(found, SERIES_MEAN, step).error < 1e-7 * truth);
            assert_true(found->optimal_loss.known.low <= truth);
        }
        alphacalc_free(problem);
    }
}

TEST(uniform_stepsizes_have_the_mean_of_two_with_their_variance)
{
    alphacalc_problem *uniform =
        problem_from("d=5 b=2 start=3 momentum=0.5 schedule=uniform eta=0.2 range=0.15");
    alphacalc_problem *two = problem_from(
        "d=5 b=2 start=3 momentum=0.5 schedule=iid eta=0.2 range=%.17g", 0.15 / sqrt(3));
    double truth = at_step(forecast_of(two, 50, 1, 1), SERIES_MEAN, 50).value;
    assert_covers(at_step(forecast_of(uniform, 50, 1, 1), SERIES_MEAN, 50), truth, 0);
    alphacalc_free(uniform);
    alphacalc_free(two);
}

/* Without noise the mean is the product of the steps' h(2). */
TEST(a_run_passes_the_range_of_a_double_and_comes_back)
{
    alphacalc_problem *problem =
        problem_from("d=1 b=1e6 noise=0 start=1 steps=1001,1 durations=150,200");
    const loss_forecast *found = forecast_of(problem, 350, 200, 1e300);
    double rise = 150 * log(1e6 + 2 * square(1001) / 1e6);
    assert_covers(found->log_peak_loss.at, rise - M_LN2, 1e-11);
    assert_covers(found->log_final_loss.at, rise + 200 * log(2e-6) - M_LN2, 1e-11);
    assert_int_equal(found->peak_step, 150);
    assert_true(isinf(at_step(found, SERIES_MEDIAN, 150).value));
    assert_true(isnormal(at_step(found, SERIES_MEDIAN, 290).value));
    assert_near(found->levels[0].risk.at.value, 1, 0);
    for (size_t k = 0; k < (size_t)350 * SERIES_COUNT; k++) {
        alphacalc_estimate loss = at_step(found, k % SERIES_COUNT, 1 + k / SERIES_COUNT);
        assert_false(isnan(loss.value) || isnan(loss.error));
    }
    alphacalc_free(problem);
}

TEST(the_median_the_band_and_the_risk_cover_those_of_real_runs)
{
    enum { RUNS = 200000, STEPS = 6, SEEDS = 150 };
    static const double shares[SERIES_COUNT] = {NAN, 0.5, 0.005, 0.995};
    static double losses[RUNS];
    sgd_data data = {.d = 4, .b = 2, .noise = 0.5, .sigma = 2};
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    double risk = 0;
    for (size_t run = 0; run < RUNS; run++) {
        double x[4] = {1};
        bool has_spiked = false;
        for (int step = 0; step < STEPS; step++) {
            sgd_step(&data, generator, gsl_rng_uniform(generator) < 0.25 ? 0.3 : 0.1, x, 1);
            losses[run] = (0.25 + 4 * square(sgd_length(x, 4))) / 2;
            has_spiked |= losses[run] > 3 * 2.125;
        }
        risk += (double)has_spiked / RUNS;
    }
    gsl_sort(losses, 1, RUNS);
    int misses[SERIES_COUNT] = {0};
    for (int seed = 0; seed < SEEDS; seed++) {
        alphacalc_problem *problem =
            problem_from("%s b=2 noise=0.5 start=1 steps=0.1,0.3 weights=3,1 threads=1 seed=%d",
                         seed % 2 ? "d=4 sigma=2" : "spectrum=4,4,4,4", seed);
        const loss_forecast *found = forecast_of(problem, STEPS, 2000, 3);
        misses[SERIES_MEAN] +=
            !is_near(found->levels[0].risk.at.value, risk, found->levels[0].risk.at.error);
        for (series_id id = SERIES_MEDIAN; id < SERIES_COUNT; id++) {
            alphacalc_estimate own = at_step(found, id, STEPS);
            misses[id] += !is_near(own.value, losses[(size_t)(shares[id] * RUNS)], own.error);
        }
        assert_true(at_step(found, SERIES_MEDIAN, STEPS).error < 0.2 * losses[RUNS / 2]);
        alphacalc_free(problem);
    }
    for (series_id id = 0; id < SERIES_COUNT; id++) {
        assert_in_range(misses[id], 0, 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_rows_are_met),
        cmocka_unit_test(the_mean_is_that_of_a_dense_recursion),
        cmocka_unit_test(uniform_stepsizes_have_the_mean_of_two_with_their_variance),
        cmocka_unit_test(a_run_passes_the_range_of_a_double_and_comes_back),
        cmocka_unit_test(the_median_the_band_and_the_risk_cover_those_of_real_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
