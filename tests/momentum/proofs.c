/* The exact even moments. */
#include "known/truth.h"
#include "momentum/settings.h"
#include "support/check.h"

#include <string.h>

static int proved_sign(alphacalc_problem *problem, int s)
{
    int sign = 2;
    if (alphacalc_prove(problem, s, &sign) != ALPHACALC_OK) {
        fail_msg("%s", alphacalc_message(problem));
    }
    return sign;
}

static double known_log_rate(const void *context, const known_schedule *stepsizes)
{
    const known_problem *drawn = context;
    return gram_log_rate(drawn, stepsizes, (size_t)drawn->alpha);
}

/* tests/known expands the step in another way, in doubles, which can lose six digits. */
TEST(signs_and_values_agree_with_another_expansion)
{
    int compared = 0;
    for (unsigned long seed = 0; seed < 60; seed++) {
        known_problem drawn = setting_draw(seed);
        drawn.d = 1 + drawn.d % 40;
        drawn.alpha = (double)(2 + 2 * (seed % (schedule_states(&drawn.schedule) > 1 ? 2 : 4)));
        drawn.schedule = schedule_scaled(&drawn.schedule, 0.01 / drawn.cells[0]);
        bool has_root = schedule_scale_to_root(&drawn.schedule, known_log_rate, &drawn);
        known_schedule at_root = drawn.schedule;
        for (int side = -1; has_root && side <= 1; side += 2) {
            drawn.schedule = schedule_scaled(&at_root, 1 + side * 1e-7);
            double log_rate = known_log_rate(&drawn, &drawn.schedule);
            alphacalc_problem *problem = setting_pose(&drawn);
            assert_int_equal(proved_sign(problem, (int)drawn.alpha), log_rate > 0 ? 1 : -1);
            assert_near(exact_log_rate(problem, (int)drawn.alpha, INFINITY), log_rate, 1e-9);
            alphacalc_free(problem);
        }
        compared += has_root;
        known_free(&drawn);
    }
    assert_true(compared >= 50);
}

/* The variance ends at 2 (1 - beta^2) / ((1 + beta) (d + 1) / b + 1 - beta) = 3 / 16. */
TEST(a_tie_is_told_from_its_neighbours)
{
    static const char *const stepsizes[] = {"0.18749999999999999999999999999", "0.1875",
                                            "0.18750000000000000000000000001"};
    static const char *const schedules[] = {"", "schedule=markov p=0.3 range=0",
                                            "schedule=uniform range=0", "schedule=cyclic range=0"};
    for (int i = 0; i < 12; i++) {
        alphacalc_problem *problem =
            problem_from("d=19 b=4 momentum=0.5 eta=%s %s", stepsizes[i % 3], schedules[i / 3]);
        assert_int_equal(proved_sign(problem, 2), i % 3 - 1);
        alphacalc_free(problem);
    }
}

TEST(the_default_stepsize_and_the_grids_are_read_as_the_solver_reads_them)
{
    static const char *const settings[] = {
        "momentum=0.9 sigma=0.7 weight_decay=0.3 loss=mse",
        "weight_decay=0.3",
        "momentum=0.8 schedule=cyclic levels=5",
        "momentum=0.8 schedule=cosine levels=4",
        "momentum=0.8 schedule=iid levels=4",
        "momentum=0.5 schedule=markov levels=3 p=1",
        "steps=1,3,2 momenta=0.9,0.5,0 eta=0.05",
    };
    for (size_t i = 0; i < LENGTH(settings); i++) {
        alphacalc_problem *problem = problem_from("d=20 b=4 %s", settings[i]);
        alphacalc_estimate log_rate;
        assert_int_equal(alphacalc_rate(problem, 4, &log_rate, NULL), ALPHACALC_OK);
        assert_covers(log_rate, exact_log_rate(problem, 4, INFINITY), 0);
        alphacalc_free(problem);
    }
}

TEST(a_resonant_cycle_is_proved_heavier_than_independent_draws)
{
    alphacalc_problem *problem =
        problem_from("d=20 b=4 momentum=0.9 eta=0.0339 range=0.0085 levels=9 schedule=cyclic");
    assert_int_equal(proved_sign(problem, 6), 1);
    const alphacalc_finding *found = NULL;
    assert_int_equal(alphacalc_check(problem, "iid_vs_cyclic", &found), ALPHACALC_OK);
    assert_int_equal(found->observed, ALPHACALC_VIOLATED);
    assert_int_equal(found->verdict, ALPHACALC_NOT_APPLICABLE);
    assert_int_equal(found->proved_at, 6);
    alphacalc_set(problem, "schedule", "iid");
    assert_int_equal(proved_sign(problem, 6), -1);
    alphacalc_free(problem);
}

TEST(what_can_not_be_proved_is_declined_with_the_cause)
{
    static const char *const declined[][2] = {{"nesterov=true", "irrational"},
                                              {"eta=0.001", "too large"}};
    for (size_t i = 0; i < LENGTH(declined); i++) {
        alphacalc_problem *problem = problem_from("d=20 b=4 momentum=0.9 %s", declined[i][0]);
        int sign = 2;
        assert_int_equal(alphacalc_prove(problem, 2000000000, &sign), ALPHACALC_NONE);
        assert_non_null(strstr(alphacalc_message(problem), declined[i][1]));
        alphacalc_free(problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signs_and_values_agree_with_another_expansion),
        cmocka_unit_test(a_tie_is_told_from_its_neighbours),
        cmocka_unit_test(the_default_stepsize_and_the_grids_are_read_as_the_solver_reads_them),
        cmocka_unit_test(a_resonant_cycle_is_proved_heavier_than_independent_draws),
        cmocka_unit_test(what_can_not_be_proved_is_declined_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
