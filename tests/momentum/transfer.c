/* The transfer operator against values that were found in other ways. */
#include "momentum/settings.h"
#include "problem/problem.h"
#include "support/check.h"
#include "support/reference.h"

static void solve_row(const reference_row *row)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(row->problem, &alpha, &rho), ALPHACALC_OK);
    assert_covers(alpha, row->alpha, row->tolerance);
    assert_true(alpha.error <= 1e-5 * larger(1, row->alpha));
    assert_true(rho.value + rho.error < 0);
}

TEST(every_reference_row_is_met)
{
    assert_int_equal(each_reference_row("momentum.csv", solve_row), 14);
}

TEST(a_vanishing_momentum_is_plain_sgd)
{
    static const char *const settings[] = {
        "d=20 b=4 eta=0.3",
        "d=1 b=1 eta=1.2",
        "d=2 b=8 eta=1",
        "d=100 b=32 eta=0.35",
        "d=1000000 b=100 eta=0.00019997",
        "d=20 b=4 eta=0.3 weight_decay=0.2",
        "d=20 b=4 eta=0.14 loss=mse schedule=uniform",
        "d=20 b=4 schedule=iid levels=30",
        "d=20 b=4 schedule=cosine levels=5",
        "d=20 b=4 schedule=markov levels=3 p=0.3",
        "d=20 b=4 steps=0.2,0,0.3 durations=3,2,4",
    };
    for (size_t i = 0; i < LENGTH(settings); i++) {
        alphacalc_estimate alpha[2];
        alphacalc_estimate rho[2];
        for (int k = 0; k < 2; k++) {
            alphacalc_problem *problem = problem_from("%s momentum=%g nesterov=%s", settings[i],
                                                      k * 1e-13, k && i % 2 ? "true" : "false");
            assert_int_equal(alphacalc_solve(problem, &alpha[k], &rho[k]), ALPHACALC_OK);
            alphacalc_free(problem);
        }
        assert_covers(alpha[1], alpha[0].value, alpha[0].error + 1e-8 * alpha[0].value);
        assert_covers(rho[1], rho[0].value, rho[0].error + 1e-12);
    }
}

/* From the power method on the exact matrices, of size 153 to 231. A far hump matters in the first
 * two and the last. */
TEST(high_moments_are_met)
{
    static const struct {
        const char *options;
        double s, log_rate;
    } moments[] = {
        {"d=20 b=4 eta=0.02", 40, -0.0073466505},
        {"d=1 b=1 eta=0.004", 36, -0.5423346803},
        {"d=5 b=32 eta=0.125 nesterov=true", 32, -2.8970871487},
        {"d=3 b=16 eta=0.05", 36, -1.2256145749},
        {"d=60 b=1 eta=0.002 tol=1e-3", 36, -0.1830992964},
    };
    for (size_t i = 0; i < LENGTH(moments); i++) {
        alphacalc_problem *problem = problem_from("momentum=0.9 %s", moments[i].options);
        alphacalc_estimate log_rate;
        assert_int_equal(alphacalc_rate(problem, moments[i].s, &log_rate, NULL), ALPHACALC_OK);
        assert_covers(log_rate, moments[i].log_rate, 1e-9);
        alphacalc_free(problem);
    }
}

/* A quick sample of tests/bench/momentum_random.c. */
TEST(errors_cover_the_truth_on_random_settings)
{
    int exact = 0;
    for (unsigned long seed = 84; seed < 103; seed++) {
        known_problem drawn = setting_draw(seed);
        setting_outcome found = setting_judge(&drawn, 0.02);
        assert_int_equal(found.status, ALPHACALC_OK);
        assert_true(found.alpha.error <= 1e-5 * larger(1, found.alpha.value));
        assert_false(fabs(found.alpha_miss) > 1 || fabs(found.rate_miss) > 1 ||
                     fabs(found.rho_miss) > 1);
        exact += found.is_exact;
        known_free(&drawn);
    }
    assert_true(exact >= 5);
}

/* A cycle this long samples the errors of its steps. */
TEST(a_long_cycle_meets_its_exact_moment)
{
    alphacalc_problem *problem = problem_from(
        "d=20 b=16 steps=0.01,0.12,0.2,0.05 momenta=0.95,0.85,0.85,0.9 durations=100,150,1,49");
    alphacalc_estimate log_rate;
    assert_int_equal(alphacalc_rate(problem, 6, &log_rate, NULL), ALPHACALC_OK);
    assert_covers(log_rate, exact_log_rate(problem, 6, INFINITY), 0);
    alphacalc_set(problem, "durations", "100000,1,1,1");
    assert_int_equal(alphacalc_rate(problem, 6, &log_rate, NULL), ALPHACALC_BAD_INPUT);
    alphacalc_free(problem);
}

TEST(an_index_that_is_out_of_reach_gets_a_true_bracket)
{
    static const char *const settings[] = {"d=20 b=4 eta=0.01", "d=1000000 b=100 eta=0.00018"};
    for (size_t i = 0; i < LENGTH(settings); i++) {
        double truth = alpha_of("%s", settings[i]).value;
        alphacalc_problem *problem = problem_from("%s momentum=1e-9", settings[i]);
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_INACCURATE);
        interval known = problem->caller.known;
        assert_true(truth / 4 < known.low && known.low < truth && truth < known.high);
        assert_true(rho.value + rho.error < 0);
        alphacalc_free(problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reference_row_is_met),
        cmocka_unit_test(a_vanishing_momentum_is_plain_sgd),
        cmocka_unit_test(high_moments_are_met),
        cmocka_unit_test(errors_cover_the_truth_on_random_settings),
        cmocka_unit_test(a_long_cycle_meets_its_exact_moment),
        cmocka_unit_test(an_index_that_is_out_of_reach_gets_a_true_bracket),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
