/* The questions besides alpha itself, with momentum. */
#include "momentum/settings.h"
#include "problem/problem.h"
#include "support/check.h"

#include <string.h>

#define HEADLINE "d=20 b=4 momentum=0.9 "

TEST(a_tuned_option_encloses_the_zero_of_an_exact_moment)
{
    static const char *const cases[][2] = {
        {"eta", HEADLINE "schedule=cyclic levels=9"},
        {"eta", "d=100000 b=512 momentum=0.99 nesterov=true weight_decay=0.01 loss=mse"},
        {"eta", "d=3 b=16 steps=1,4,2 momenta=0.95,0.85,0.9"},
        {"momentum", "d=20 b=4 eta=0.0339"},
        {"momentum", "d=20 b=4 eta=0.1 nesterov=true"},
        {"range", HEADLINE "eta=0.0339 schedule=uniform"},
        {"p", HEADLINE "eta=0.0302 range=0.008 schedule=markov"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        alphacalc_problem *problem = problem_from("%s", cases[i][1]);
        alphacalc_estimate value;
        if (alphacalc_tune(problem, cases[i][0], 6, &value) != ALPHACALC_OK) {
            fail_msg("%s: %s", cases[i][1], alphacalc_message(problem));
        }
        double ends[2];
        for (int k = 0; k < 2; k++) {
            alphacalc_set_number(problem, cases[i][0], value.value + (2 * k - 1) * value.error);
            ends[k] = exact_log_rate(problem, 6, INFINITY);
        }
        assert_true(ends[0] * ends[1] < 0 && value.error < 1e-4 * value.value);
        alphacalc_free(problem);
    }
}

/* The variance ends inside a window of resonance, and comes back past it. */
TEST(the_first_end_of_the_variance_is_found_in_a_narrow_window)
{
    alphacalc_problem *problem = problem_from("d=2 b=1000 momentum=0.98 schedule=cyclic levels=5");
    alphacalc_estimate end;
    assert_int_equal(alphacalc_regime_end(problem, 2, &end), ALPHACALC_OK);
    for (int i = 1; i <= 400; i++) {
        alphacalc_set_number(problem, "eta", (end.value - end.error) * i / 400);
        assert_true(exact_log_rate(problem, 2, INFINITY) < 0);
    }
    alphacalc_set_number(problem, "eta", end.value + end.error);
    assert_true(exact_log_rate(problem, 2, INFINITY) > 0);
    alphacalc_set_number(problem, "eta", 2 * end.value);
    assert_true(exact_log_rate(problem, 2, INFINITY) < 0);
    alphacalc_free(problem);
}

TEST(the_regimes_end_where_solving_says_they_do)
{
    alphacalc_problem *problem = problem_from(HEADLINE "schedule=markov p=0.3");
    for (int s = 0; s <= 2; s++) {
        alphacalc_estimate end;
        assert_int_equal(alphacalc_regime_end(problem, s, &end), ALPHACALC_OK);
        for (int side = -1; side <= 1; side += 2) {
            alphacalc_estimate alpha;
            alphacalc_estimate rho;
            alphacalc_set_number(problem, "eta", end.value * (1 + side * 1e-4));
            alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
            assert_int_equal(status, s == 0 && side > 0 ? ALPHACALC_UNSTABLE : ALPHACALC_OK);
            assert_true(status != ALPHACALC_OK || side * (alpha.value - s) < 0);
        }
    }
    alphacalc_free(problem);
}

TEST(only_a_cycle_at_the_momentums_frequency_resonates)
{
    static const struct {
        const char *options;
        bool resonates;
    } cases[] = {
        {"schedule=cyclic levels=9", true},
        {"schedule=cosine levels=10", true},
        {"steps=1,2,1,2 durations=8,9,8,9", true},
        {"schedule=cyclic levels=2", false},
        {"schedule=cyclic levels=4", false},
        {"schedule=cyclic levels=200", false},
        {"schedule=cyclic levels=9 range=0.0005", false},
        {"schedule=iid levels=9", false},
        {"", false},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        alphacalc_problem *problem = problem_from(HEADLINE "eta=0.0339 %s", cases[i].options);
        const setting *run = NULL;
        assert_int_equal(setting_of(problem, &run), ALPHACALC_OK);
        assert_int_equal(!isnan(run->model->resonance(run)), cases[i].resonates);
        alphacalc_free(problem);
    }
}

static void assert_refused(alphacalc_problem *problem, alphacalc_status status, const char *words)
{
    assert_int_equal(status, ALPHACALC_BAD_INPUT);
    assert_non_null(strstr(alphacalc_message(problem), words));
}

TEST(what_holds_only_without_momentum_is_refused_by_name)
{
    alphacalc_problem *problem = problem_from("d=2 b=4 momentum=0.5");
    char texts[2][64];
    alphacalc_estimate result;
    double steps = 0;
    const char *name = "not available for --momentum";
    assert_refused(problem, alphacalc_solve_digits(problem, 20, texts[0], texts[1], 64), name);
    assert_refused(problem, alphacalc_moment_bound(problem, 1, &result), name);
    assert_refused(problem, alphacalc_second_moment(problem, &result), name);
    assert_refused(problem, alphacalc_contraction(problem, 1, 10, &result, &steps), name);
    assert_refused(problem, alphacalc_norm_bound(problem, &result), name);
    assert_refused(problem, alphacalc_tune(problem, "momentum", 3, &result), "needs --eta");
    alphacalc_set(problem, "method", "cubature");
    assert_refused(problem, alphacalc_validate(problem), "with --momentum");
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tuned_option_encloses_the_zero_of_an_exact_moment),
        cmocka_unit_test(the_first_end_of_the_variance_is_found_in_a_narrow_window),
        cmocka_unit_test(the_regimes_end_where_solving_says_they_do),
        cmocka_unit_test(only_a_cycle_at_the_momentums_frequency_resonates),
        cmocka_unit_test(what_holds_only_without_momentum_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
