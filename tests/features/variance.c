/* The exact lambda(2) and the end of the variance, where they are known by other means. */
#include "support/check.h"

#include "features/dense_moment.h"
#include "features/variance.h"
#include "problem/problem.h"
#include "support/reference.h"

#include <stdio.h>

/* Frees the problem. */
static alphacalc_estimate variance_rate(alphacalc_problem *problem)
{
    alphacalc_estimate result;
    assert_int_equal(alphacalc_rate(problem, 2, &result, NULL), ALPHACALC_OK);
    assert_true(result.error < 1e-9);
    alphacalc_free(problem);
    return result;
}

/* Frees the problem. */
static void assert_rate(alphacalc_problem *problem, double truth, double slack)
{
    alphacalc_estimate found = variance_rate(problem);
    assert_covers(found, truth, slack);
}

/* The spectrum k^-decay. */
static alphacalc_problem *power_law(size_t d, double decay, const char *options)
{
    double *spectrum = test_malloc(d * sizeof *spectrum);
    for (size_t k = 0; k < d; k++) {
        spectrum[k] = pow((double)k + 1, -decay);
    }
    alphacalc_problem *problem = problem_from("%s", options);
    assert_int_equal(alphacalc_set_array(problem, "spectrum", spectrum, d, 1), ALPHACALC_OK);
    test_free(spectrum);
    return problem;
}

/* Frees the problem. */
static double variance_end(alphacalc_problem *problem)
{
    alphacalc_estimate end;
    assert_int_equal(alphacalc_regime_end(problem, 2, &end), ALPHACALC_OK);
    assert_true(end.error < 1e-9 * end.value);
    alphacalc_free(problem);
    return end.value;
}

static void check_row(const reference_row *row)
{
    if (row->alpha == 2) {
        assert_near(variance_rate(alphacalc_copy(row->problem)).value, 0, 2e-9);
    }
}

TEST(it_is_one_on_the_reference_rows)
{
    assert_true(each_reference_row("spectra.csv", check_row) > 0);
}

static void check_end(const reference_row *row)
{
    double eta = alphacalc_get(row->problem, "eta")->number;
    assert_near(variance_end(alphacalc_copy(row->problem)) / eta, 1, 1e-9);
}

TEST(the_variance_ends_at_the_reference_stepsizes_with_momentum)
{
    assert_int_equal(each_reference_row("variance_end.csv", check_end), 3);
}

TEST(unscaled_columns_end_where_the_kronecker_matrix_does)
{
    small_problem close = {.count = 6,
                           .columns = 3,
                           .b = 1,
                           .states = 1,
                           .steps = {5.475e-6},
                           .weights = {1},
                           .table = {{410, 490, 0.25},
                                     {650, 220, 0.45},
                                     {580, 260, 0.53},
                                     {140, 410, 0.53},
                                     {300, 420, 0.36},
                                     {370, 150, 0.43}}};
    const double houses[] = {1200, 3, 40, 2100, 4, 12, 850,  2, 65,
                             1650, 3, 25, 3000, 5, 8,  1400, 2, 33};
    alphacalc_estimate truth = dense_log_rate(&close);
    assert_rate(problem_of(&close), truth.value, truth.error);
    assert_near(variance_end(problem_of(&close)), 5.4849917e-6, 5e-14);
    assert_near(variance_end(problem_on_table(houses, 6, 3, "b=1")), 3.5441109e-7, 1e-14);
}

/* The top axis swings with the period 20 at eta = 0.098, far below the end of any one stepsize. */
TEST(the_variance_ends_at_the_first_resonance)
{
    small_problem small = {.columns = 2,
                           .table = {{1, 0.3}},
                           .b = 1000,
                           .law = CYCLIC,
                           .states = 2,
                           .steps = {0.9, 1.1},
                           .weights = {5, 5},
                           .momenta = {0.99, 0.99}};
    double end = variance_end(problem_of(&small));
    assert_near(end, 0.095, 0.003);

    /* So does the mean, since the mean step is unstable there. */
    alphacalc_problem *problem = problem_of(&small);
    alphacalc_estimate mean_end;
    assert_int_equal(alphacalc_regime_end(problem, 1, &mean_end), ALPHACALC_OK);
    assert_near(mean_end.value / end, 1, 0.02);
    alphacalc_free(problem);

    scale_steps(&small, end);
    assert_near(dense_log_rate(&small).value, 0, 1e-12);
}

TEST(a_flat_spectrum_matches_isotropic_data)
{
    static const char *const schedules[] = {
        "schedule=constant",
        "schedule=uniform",
        "schedule=iid steps=0,1,2,9 weights=1,3,2,0",
        "schedule=cyclic steps=0,3,1 durations=2,1,5",
        "schedule=cosine levels=3000",
        "schedule=markov p=1e-6",
        "schedule=markov p=1 levels=5",
        "schedule=markov p=0.6 levels=11",
        "schedule=markov p=0.2 levels=40",
    };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (size_t trial = 0; trial < 10 * LENGTH(schedules); trial++) {
        size_t d = 1 + gsl_rng_uniform_int(generator, 12);
        double b = floor(log_uniform(generator, 1, trial % 2 ? 1e9 : 30));
        double eta = log_uniform(generator, 1e-3, 3) * 2 * b / ((double)d + b + 1);
        char options[160];
        snprintf(options, sizeof options, "%s b=%.0f eta=%.17g",
                 schedules[trial % LENGTH(schedules)], b, eta);
        alphacalc_estimate truth = variance_rate(problem_from("%s d=%zu", options, d));
        assert_rate(power_law(d, 0, options), truth.value, truth.error);
    }
}

enum { WIDE = 2000, BATCH = 5 };

/* For a spectrum, lambda is where the sum of n / (lambda - (1 - eta l)^2 - n) is 1, with
 * n = (eta l)^2 / b. It is infinite up to its last pole. */
static long double secular_sum(double decay, double eta, double log_rate)
{
    long double sum = 0;
    for (int k = WIDE; k > 0; k--) {
        long double t = eta * pow(k, -decay);
        long double gap = expm1l(log_rate) + t * (2 - t - t / BATCH);
        sum += gap > 0 ? t * t / BATCH / gap : INFINITY;
    }
    return sum;
}

/* Next to the end of the variance, a crowd of slow axes is nearly critical. */
TEST(a_wide_spectrum_solves_the_secular_equation)
{
    static const double shares[] = {0.9, 1 - 1e-4, 1 - 1e-9, 1, 1 + 1e-9, 1 + 1e-6, 1.1};
    for (int decay = 1; decay <= 4; decay++) {
        alphacalc_problem *problem = power_law(WIDE, decay, "b=5");
        alphacalc_estimate end;
        assert_int_equal(alphacalc_regime_end(problem, 2, &end), ALPHACALC_OK);
        assert_true(end.error < 1e-11 * end.value);
        assert_true(secular_sum(decay, end.value - end.error, 0) <= 1);
        assert_true(secular_sum(decay, end.value + end.error, 0) >= 1);
        for (size_t i = 0; i < LENGTH(shares); i++) {
            double eta = shares[i] * end.value;
            alphacalc_set_number(problem, "eta", eta);
            alphacalc_estimate found = variance_rate(alphacalc_copy(problem));
            assert_true(secular_sum(decay, eta, found.value - found.error) >= 1);
            assert_true(secular_sum(decay, eta, found.value + found.error) <= 1);
        }
        alphacalc_free(problem);
    }
}

/* Each row of a one-hot table acts on its own axis, with chance 1/3 or 2/3. */
TEST(axes_that_never_mix_give_the_largest_rate)
{
    const double table[] = {1.1, 0, 0, 1, 0, 1};
    for (int tenths = 1; tenths < 30; tenths++) {
        double eta = tenths / 10.;
        alphacalc_problem *problem = problem_on_table(table, 3, 2, "b=1");
        alphacalc_set_number(problem, "eta", eta);
        double rate = larger(2 + square(1 - 1.21 * eta), 1 + 2 * square(1 - eta)) / 3;
        assert_rate(problem, log(rate), 1e-15);
    }
}

/* The first axis shrinks by e^-2800 in one half of the cycle, and makes up for it in the other. */
TEST(an_axis_that_underflows_within_a_cycle_still_counts)
{
    const double table[] = {1, 0, 0, 0.3};
    double first = square(1 - 1.8 / 2) + square(1.8) / 4 / 16;
    double second = square(1 - 12. / 2) + square(12) / 4 / 16;
    assert_rate(problem_on_table(table, 2, 2, "b=16 steps=1.8,12 durations=1000,1000"),
                log(first * second) / 2, 1e-15);
}

TEST(a_step_that_is_always_zero_gives_minus_infinity)
{
    assert_true(variance_rate(problem_on_table(&(double){2}, 1, 1, "b=1 eta=0.25")).value ==
                -INFINITY);
}

TEST(work_past_the_budget_is_declined)
{
    alphacalc_problem *problem = problem_from("spectrum=1,0.5 b=2 steps=0.1,0.2 durations=1e8,1e8");
    const setting *run = NULL;
    alphacalc_estimate log_rate;
    assert_int_equal(setting_of(problem, &run), ALPHACALC_OK);
    assert_int_equal(variance_growth(run, 1e10, &log_rate), ALPHACALC_NONE);
    alphacalc_free(problem);
}

TEST(a_table_without_scatter_has_the_rate_of_its_mean)
{
    const double table[] = {2, -2};
    assert_rate(problem_on_table(table, 2, 1, "b=1 eta=0.1"), 2 * log(0.6), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_one_on_the_reference_rows),
        cmocka_unit_test(the_variance_ends_at_the_reference_stepsizes_with_momentum),
        cmocka_unit_test(unscaled_columns_end_where_the_kronecker_matrix_does),
        cmocka_unit_test(the_variance_ends_at_the_first_resonance),
        cmocka_unit_test(a_flat_spectrum_matches_isotropic_data),
        cmocka_unit_test(a_wide_spectrum_solves_the_secular_equation),
        cmocka_unit_test(axes_that_never_mix_give_the_largest_rate),
        cmocka_unit_test(an_axis_that_underflows_within_a_cycle_still_counts),
        cmocka_unit_test(a_step_that_is_always_zero_gives_minus_infinity),
        cmocka_unit_test(work_past_the_budget_is_declined),
        cmocka_unit_test(a_table_without_scatter_has_the_rate_of_its_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
