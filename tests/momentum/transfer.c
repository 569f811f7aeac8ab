/* The transfer operator against values that were found in other ways. */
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reference_row_is_met),
        cmocka_unit_test(a_vanishing_momentum_is_plain_sgd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
