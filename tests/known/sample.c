/* The sampled solver on a few known problems. tests/bench/known.c runs thousands. */
#include "known/known.h"
#include "support/check.h"

enum { PROBLEMS = 30, MOST_OUTSIDE = 3 };

/* Seconds for each. How many are answered in time is the benchmark's to judge: under a sanitizer
 * most may not be, and those that are must still be right. */
#define BUDGET 1.0

static void solve_sample(known_problem (*draw)(unsigned long))
{
    size_t tally[KNOWN_VERDICTS] = {0};
    for (unsigned long seed = 1; seed <= PROBLEMS; seed++) {
        known_problem known = draw(seed);
        known_outcome outcome = known_solve(&known, BUDGET);
        known_free(&known);
        assert_int_not_equal(outcome.status, ALPHACALC_BAD_INPUT);
        if (outcome.verdict == KNOWN_WRONG || outcome.rho_verdict == KNOWN_WRONG) {
            fail_msg("seed %lu is %s: alpha misses by %.2f errors, and rho by %.2f", seed,
                     alphacalc_status_name(outcome.status), outcome.alpha_miss, outcome.rho_miss);
        }
        tally[outcome.verdict]++;
    }
    /* At 1% each, more than 3 of 30 lie outside their error once in 4,500 runs. */
    assert_in_range(tally[KNOWN_OUTSIDE], 0, MOST_OUTSIDE);
    assert_in_range(tally[KNOWN_WITHIN], PROBLEMS / 4, PROBLEMS);
}

TEST(no_answer_is_wrong)
{
    solve_sample(known_draw);
}

TEST(no_answer_with_momentum_is_wrong)
{
    solve_sample(known_draw_momentum);
}

/* Each takes a different safeguard: a table's own fourth moments along a cycle, a rare row in a
 * sticky chain, a start's first generations, a start on a slow axis, and for the last three the
 * tangent where the moment grew. */
TEST(misleading_problems_get_no_wrong_answer)
{
    known_problem problems[] = {known_draw(10538), known_draw(31360),          known_draw(10275),
                                known_draw(21818), known_draw_momentum(20051), known_draw(71011),
                                known_draw(71364), known_draw(71948)};
    for (size_t i = 0; i < LENGTH(problems); i++) {
        assert_int_not_equal(known_solve(&problems[i], 2 * BUDGET).verdict, KNOWN_WRONG);
        known_free(&problems[i]);
    }
}

TEST(a_chain_with_much_momentum_gets_a_bracket_that_holds)
{
    known_problem problem = known_draw_momentum(80057);
    assert_int_not_equal(known_solve(&problem, 2 * BUDGET).verdict, KNOWN_WRONG);
    known_free(&problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_answer_is_wrong),
        cmocka_unit_test(no_answer_with_momentum_is_wrong),
        cmocka_unit_test(misleading_problems_get_no_wrong_answer),
        cmocka_unit_test(a_chain_with_much_momentum_gets_a_bracket_that_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
