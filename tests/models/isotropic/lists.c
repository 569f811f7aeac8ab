#include "models/isotropic/step/step.h"
#include "problem/problem.h"
#include "support/check.h"

#include <stdlib.h>

static random_stream stream;

static alphacalc_problem *list_problem(const char *options, const double *steps, size_t count)
{
    alphacalc_problem *problem = problem_from("%s", options);
    assert_int_equal(alphacalc_set_array(problem, "steps", steps, count, 1), ALPHACALC_OK);
    return problem;
}

/* log lambda from an integral for every stepsize, with no panels. */
static alphacalc_estimate rate_by_every_step(alphacalc_problem *problem, double s)
{
    const setting *run = NULL;
    assert_int_equal(setting_of(problem, &run), ALPHACALC_OK);
    step_method *method = quad_method_new(run);
    long double sum = 0;
    double error = 0;
    for (size_t i = 0; i < run->plan.states; i++) {
        step_point point;
        step_point_init(&point, run, schedule_step(&run->plan, i));
        assert_int_equal(evaluate_steps(method, &point, 1, s), ALPHACALC_OK);
        double share = schedule_weight(&run->plan, i) / run->plan.total_weight;
        long double h = run->plan.law == LAW_IID ? expl(point.result.value) : 1;
        sum += share * (run->plan.law == LAW_IID ? h : point.result.value);
        error += (double)(share * h * total_error(&point.result));
    }
    free(method);
    return (alphacalc_estimate){(double)(run->plan.law == LAW_IID ? logl(sum) : sum), error};
}

static void check_against_every_step(alphacalc_problem *problem)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_estimate log_rate;
    assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
    assert_true(alpha.error <= 1e-10 * larger(1, alpha.value));
    assert_int_equal(alphacalc_rate(problem, alpha.value, &log_rate, NULL), ALPHACALC_OK);
    alphacalc_estimate direct = rate_by_every_step(problem, alpha.value);
    assert_covers(log_rate, direct.value, direct.error);
    assert_near(direct.value, 0, 1e-9 * larger(1, alpha.value * 1e-3));
    alphacalc_free(problem);
}

TEST(panels_match_an_integral_for_every_stepsize)
{
    static const char *const models[] = {"d=20 b=4", "d=1 b=1", "d=3 b=500", "d=200 b=2"};
    static const double scales[] = {0.3, 0.6, 1.9, 0.018};
    gsl_rng *generator = random_start(&stream, 1, 0);
    double steps[400];
    double weights[400];
    for (int trial = 0; trial < 32; trial++) {
        size_t count = (size_t)log_uniform(generator, 41, 400);
        double top = scales[trial % 4] * (trial % 3 ? 1 : 1e-3);
        for (size_t i = 0; i < count; i++) {
            steps[i] = i % 17 ? top * pow(gsl_rng_uniform(generator), 1 + trial % 5) : 0;
            weights[i] = log_uniform(generator, 1e-6, 1);
        }
        alphacalc_problem *problem = list_problem(models[trial % 4], steps, count);
        if (trial >= 16) {
            assert_int_equal(alphacalc_set_array(problem, "weights", weights, count, 1),
                             ALPHACALC_OK);
        }
        check_against_every_step(problem);
    }
}

TEST(bins_match_an_integral_for_every_stepsize)
{
    enum { COUNT = 20500 };
    static double steps[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        steps[i] = 0.004 * exp(-6.0 * (double)i / COUNT);
    }
    check_against_every_step(list_problem("d=300 b=8", steps, COUNT));
    check_against_every_step(list_problem("d=300 b=8 schedule=iid eta=0.012", steps, COUNT));
}

/* The trapezoid rule is exact for a smooth periodic function, so few levels give the same alpha. */
TEST(a_million_stepsizes_keep_the_full_accuracy)
{
    enum { COUNT = 1000000 };
    double *steps = malloc(COUNT * sizeof *steps);
    assert_non_null(steps);
    for (size_t i = 0; i < COUNT; i++) {
        steps[i] = 0.2 + 0.2 * cos(M_PI * ((double)i + 0.5) / COUNT);
    }
    alphacalc_problem *problem = list_problem("d=20 b=4", steps, COUNT);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
    alphacalc_estimate few =
        alpha_of("schedule=cosine levels=21 eta=0.2 range=0.2 d=20 b=4 tol=1e-13");
    assert_covers(alpha, few.value, 1e-11);
    assert_true(alpha.error < 1e-10 * alpha.value);
    alphacalc_free(problem);
    free(steps);
}

TEST(zero_stepsizes_durations_and_scaling_are_identities)
{
    static const char *const twins[][2] = {
        {"steps=0,0.3,0", "eta=0.3"},
        {"schedule=iid steps=0.3,0 weights=1,99", "eta=0.3"},
        {"schedule=iid steps=0.3,7 weights=1,0", "eta=0.3"},
        {"steps=0.1,0.4 durations=3,1", "steps=0.1,0.1,0.4,0.1"},
        {"steps=3,5 eta=0.288", "schedule=cyclic"},
        {"schedule=cosine levels=3", "schedule=cyclic levels=3"},
        {"schedule=markov p=0.3 steps=0.216,0.36", "steps=0.216,0.36 transitions=.7,.3,.3,.7"},
        {"schedule=uniform range=0", "schedule=constant"},
    };
    for (size_t i = 0; i < LENGTH(twins); i++) {
        alphacalc_estimate second = alpha_of("d=20 b=4 %s", twins[i][1]);
        assert_covers(alpha_of("d=20 b=4 %s", twins[i][0]), second.value, second.error);
    }
}

/* The panels far from the top of the range are left out, but must keep their share. */
TEST(uniform_at_a_large_alpha_matches_mpfr)
{
    assert_covers(
        alpha_of("schedule=uniform d=4 b=367 eta=1.01518393525274 range=0.296614658110828"),
        124.223066016454, 1e-12);
    assert_covers(
        alpha_of(
            "schedule=uniform d=106960 b=603488 eta=0.751101291422659 range=0.423515327082769"),
        207624.469224, 5e-7);
    assert_covers(
        alpha_of("schedule=uniform d=4 b=349127686 eta=1.40858814216081 range=0.515803110514218"),
        7027743.12906, 5e-6);
    assert_covers(
        alpha_of("schedule=uniform d=1 b=13 eta=3.7352324923332e-08 range=3.7352324923332e-08"),
        312460926.342, 5e-4);
}

static double rho_of(double eta)
{
    alphacalc_problem *problem = problem_from("d=20 b=4 eta=%.17g", eta);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_true(alphacalc_solve(problem, &alpha, &rho) >= ALPHACALC_OK);
    alphacalc_free(problem);
    return rho.value;
}

static void check_growth(alphacalc_problem *problem, double expected)
{
    alphacalc_estimate growth;
    assert_int_equal(alphacalc_cycle_growth(problem, &growth), ALPHACALC_OK);
    assert_covers(growth, expected, 1e-9);
    assert_true(growth.error < 1e-3 * (expected + 1));
    alphacalc_free(problem);
}

TEST(growth_within_a_cycle_is_the_greatest_partial_sum)
{
    check_growth(problem_from("d=20 b=4 steps=0.1,0.2"), 0);
    check_growth(problem_from("d=20 b=4 steps=0.5,0.1,0.6,0.3 durations=2,900,5,1"),
                 2 * rho_of(0.5) + 5 * rho_of(0.6) + rho_of(0.3));
    double expected = 0;
    for (int i = 0; i < 1998; i++) {
        expected += larger(rho_of(0.25 + 0.2 * cos(M_PI * i / 999)), 0);
    }
    check_growth(problem_from("d=20 b=4 schedule=cosine levels=1000 eta=0.25 range=0.2"), expected);
}

/* `count` copies of one stepsize between two others. */
static alphacalc_problem *plateau(const char *options, const double steps[3], size_t count)
{
    double *typed = malloc((count + 2) * sizeof *typed);
    assert_non_null(typed);
    for (size_t i = 0; i < count + 2; i++) {
        typed[i] = steps[i == 0 ? 0 : i <= count ? 1 : 2];
    }
    alphacalc_problem *problem = list_problem(options, typed, count + 2);
    free(typed);
    return problem;
}

TEST(one_far_stepsize_does_not_blur_the_others)
{
    check_growth(plateau("d=10 b=256", (double[]){0, 1.5, 500}, 128), 6.226090843);
    alphacalc_problem *problem = plateau("d=20 b=4", (double[]){0.15, 0.16, 1000}, 4998);
    alphacalc_estimate bound;
    assert_int_equal(alphacalc_moment_bound(problem, 2, &bound), ALPHACALC_OK);
    assert_covers(bound, 167650699.9, 0.05);
    assert_true(bound.error < 0.1);
    alphacalc_free(problem);
}

/* At a large d, log h is so near a parabola that one rule resolves the whole range. Its shares must
 * still serve stepsizes that crowd at one end, and the roundings of equal entries may not add up.
 */
TEST(a_long_plateau_keeps_its_digits)
{
    for (int k = 0; k < 7; k++) {
        double level = 7.3e-11 * pow(7, k);
        const double steps[] = {0, level, 1e-5};
        alphacalc_problem *problems[] = {
            plateau("d=2e6 b=3 tol=1e-13", steps, 400000),
            list_problem("d=2e6 b=3 tol=1e-13 durations=1,4e5,1", steps, 3)};
        alphacalc_estimate log_rates[2];
        for (int i = 0; i < 2; i++) {
            assert_int_equal(alphacalc_rate(problems[i], 2, &log_rates[i], NULL), ALPHACALC_OK);
            alphacalc_free(problems[i]);
        }
        assert_covers(log_rates[0], log_rates[1].value, log_rates[1].error);
        assert_true(log_rates[0].error < 1e-10 * level);
    }
}

/* Independent draws give a level its weight times h(2); the inner ones weigh double. */
TEST(tail_shares_are_limited_only_by_the_capacity)
{
    enum { LEVELS = 100 };
    double stepsizes[LEVELS];
    double shares[LEVELS];
    size_t count = 1;
    alphacalc_problem *problem = problem_from("d=20 b=4 schedule=iid levels=%d", LEVELS);
    assert_int_equal(alphacalc_tail_shares(problem, 2, stepsizes, shares, LEVELS - 1, &count),
                     ALPHACALC_NONE);
    assert_int_equal(count, 0);
    assert_int_equal(alphacalc_tail_shares(problem, 2, stepsizes, shares, LEVELS, &count),
                     ALPHACALC_OK);
    assert_int_equal(count, LEVELS);
    double expected[LEVELS];
    double total = 0;
    for (size_t j = 0; j < LEVELS; j++) {
        double eta = 0.216 + 0.144 * (double)j / (LEVELS - 1);
        assert_near(stepsizes[j], eta, 1e-15);
        total += expected[j] = (j % (LEVELS - 1) ? 2 : 1) * (1 - 2 * eta + 6.25 * square(eta));
    }
    for (size_t j = 0; j < LEVELS; j++) {
        assert_near(shares[j], expected[j] / total, 1e-12);
    }
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(panels_match_an_integral_for_every_stepsize),
        cmocka_unit_test(bins_match_an_integral_for_every_stepsize),
        cmocka_unit_test(a_million_stepsizes_keep_the_full_accuracy),
        cmocka_unit_test(zero_stepsizes_durations_and_scaling_are_identities),
        cmocka_unit_test(uniform_at_a_large_alpha_matches_mpfr),
        cmocka_unit_test(growth_within_a_cycle_is_the_greatest_partial_sum),
        cmocka_unit_test(one_far_stepsize_does_not_blur_the_others),
        cmocka_unit_test(a_long_plateau_keeps_its_digits),
        cmocka_unit_test(tail_shares_are_limited_only_by_the_capacity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
