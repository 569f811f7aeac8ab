#include "questions/claims/claims.h"
#include "support/check.h"

#include <mpfr.h>
#include <stdio.h>
#include <stdlib.h>

static alphacalc_finding finding_of(const char *id, const char *options)
{
    alphacalc_problem *problem = problem_from("%s", options);
    const alphacalc_finding *found = NULL;
    assert_int_equal(alphacalc_check(problem, id, &found), ALPHACALC_OK);
    alphacalc_finding copy = *found;
    alphacalc_free(problem);
    return copy;
}

TEST(the_known_counterexamples_fail_outside_their_hypotheses)
{
    static const struct {
        const char *id, *options;
        double heavier, lighter, slack;
        int proved_at;
    } known[] = {
        {"iid_vs_constant", "d=1 b=2 eta=1.978 range=0.099", 0.407193, 0.407024, 5e-7, 0},
        {"cyclic_vs_constant", "d=5 b=32 eta=1.5 range=0.375", 6.11928, 4.89246, 5e-6, 6},
        {"cyclic_vs_constant", "d=15 b=12 eta=0.509 range=0.024", 20.00033, 19.97928, 5e-6, 20},
    };
    for (size_t i = 0; i < LENGTH(known); i++) {
        alphacalc_finding found = finding_of(known[i].id, known[i].options);
        assert_int_equal(found.verdict, ALPHACALC_NOT_APPLICABLE);
        assert_int_equal(found.observed, ALPHACALC_VIOLATED);
        assert_int_equal(found.proved_at, known[i].proved_at);
        assert_covers(found.heavier, known[i].heavier, known[i].slack);
        assert_covers(found.lighter, known[i].lighter, known[i].slack);
    }
}

TEST(the_headline_orderings_hold_and_one_is_proved_at_four)
{
    for (size_t i = 0; i < 8; i++) {
        const char *id = alphacalc_claim_at(i)->id;
        assert_int_equal(finding_of(id, "schedule=markov p=0.3 d=20 b=4").verdict, ALPHACALC_HOLDS);
    }
    assert_int_equal(finding_of("markov_vs_cyclic", "schedule=markov p=0.3 d=20 b=4").proved_at, 4);
    assert_int_equal(finding_of("markov_vs_iid", "schedule=markov p=0.3 d=20 b=4").proved_at, 0);
}

/* The hypothesis of Prop. 3 was found on a grid; this tries its edge off that grid. */
TEST(cyclic_is_heavier_at_the_edge_of_its_hypothesis)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (int i = 0; i < 300; i++) {
        double b = floor(log_uniform(generator, 4, 100));
        double d = floor(b * log_uniform(generator, 1, i % 2 ? 1.2 : 20)) + 3;
        alphacalc_problem *constant = problem_from("d=%.0f b=%.0f", d, b);
        alphacalc_estimate eta;
        assert_int_equal(alphacalc_tune(constant, "eta", 11.999 * (d - 3) / b, &eta), ALPHACALC_OK);
        alphacalc_free(constant);
        char options[128];
        snprintf(options, sizeof options, "schedule=cyclic d=%.0f b=%.0f eta=%.13g range=%.3g", d,
                 b, eta.value, eta.value * log_uniform(generator, 1e-3, 0.99));
        alphacalc_finding found = finding_of(i % 3 ? "cyclic_vs_constant" : "range", options);
        /* A wide range can leave both it and its half unstable. */
        assert_int_equal(found.verdict,
                         found.lighter.value > 0 ? ALPHACALC_HOLDS : ALPHACALC_NOT_APPLICABLE);
    }
}

TEST(known_equalities_are_ties)
{
    static const char *const ties[][2] = {
        {"markov_vs_iid", "p=0.5 d=20 b=4"},           {"markov_vs_cyclic", "p=1 d=20 b=4"},
        {"iid_vs_cyclic", "range=0 d=20 b=4"},         {"variance", "d=994 b=5 eta=0.01"},
        {"markov_vs_iid", "p=0.5 d=20 b=4 method=mc"}, {"norm_bound", "d=1 b=1 eta=1.5"},
    };
    for (size_t i = 0; i < LENGTH(ties); i++) {
        alphacalc_finding found = finding_of(ties[i][0], ties[i][1]);
        assert_int_equal(found.verdict, ALPHACALC_HOLDS);
        assert_true(found.is_tie);
    }
}

TEST(more_digits_decide_what_doubles_cannot)
{
    alphacalc_finding found = finding_of("iid_vs_cyclic", "d=20 b=4 eta=0.288 range=1e-10");
    assert_true(fabs(found.lighter.value - found.heavier.value) <
                found.heavier.error + found.lighter.error);
    assert_int_equal(found.verdict, ALPHACALC_HOLDS);
    assert_int_equal(finding_of("iid_vs_cyclic", "d=20 b=4 eta=0.288 range=1e-30").verdict,
                     ALPHACALC_UNDECIDED);
}

TEST(unstable_settings_are_ordered_only_beside_stable_ones)
{
    assert_int_equal(finding_of("cyclic_vs_constant", "d=20 b=4 eta=0.33").verdict,
                     ALPHACALC_HOLDS);
    assert_int_equal(finding_of("cyclic_vs_constant", "d=20 b=4 eta=0.4").observed,
                     ALPHACALC_NOT_APPLICABLE);
}

static bool always(claim_case *at)
{
    return at != NULL;
}

static alphacalc_verdict verdict_on(comparison pair, const char *options)
{
    claim_entry entry = {{"made up", "", "", ""}, {pair}};
    alphacalc_problem *problem = problem_from("%s", options);
    judgement outcome;
    assert_int_equal(claim_judge(problem, &entry, &outcome), ALPHACALC_OK);
    alphacalc_free(problem);
    return outcome.found.verdict;
}

TEST(a_false_claim_is_violated)
{
    comparison backwards = {.heavier = SIDE_CONSTANT, .lighter = SIDE_IID};
    comparison false_tie = {.heavier = SIDE_IID, .lighter = SIDE_CONSTANT, .tie = always};
    assert_int_equal(verdict_on(backwards, "d=20 b=4"), ALPHACALC_VIOLATED);
    assert_int_equal(verdict_on(backwards, "d=20 b=4 method=mc"), ALPHACALC_VIOLATED);
    assert_int_equal(verdict_on(false_tie, "d=20 b=4"), ALPHACALC_VIOLATED);
    assert_int_equal(verdict_on(false_tie, "d=20 b=4 method=mc"), ALPHACALC_VIOLATED);
}

/* At d = 1 the norm bound equals alpha, so about one interval in a hundred misses it. */
TEST(monte_carlo_never_violates_a_true_claim_by_chance)
{
    for (int seed = 0; seed < 150; seed++) {
        char options[64];
        snprintf(options, sizeof options, "d=1 b=1 eta=1.5 seed=%d", seed);
        assert_int_equal(finding_of("norm_bound", options).verdict, ALPHACALC_HOLDS);
    }
}

/* With h = 1 for the pauses, each schedule's index is the root of the other stepsize's h. */
TEST(a_stepsize_of_zero_beside_one_other_makes_ties)
{
    static const char *const ids[] = {"iid_vs_cyclic", "markov_vs_cyclic", "markov_vs_iid"};
    static const char *const settings[] = {"eta=0.15 range=0.15 p=0.3", "steps=0.3,0 p=0.8"};
    for (size_t i = 0; i < LENGTH(ids) * LENGTH(settings); i++) {
        char options[96];
        snprintf(options, sizeof options, "schedule=markov d=20 b=4 %s", settings[i / LENGTH(ids)]);
        alphacalc_finding found = finding_of(ids[i % LENGTH(ids)], options);
        assert_int_equal(found.verdict, ALPHACALC_HOLDS);
        assert_true(found.is_tie);
    }
    assert_true(finding_of(ids[0], "d=20 b=4 steps=0,0.3,0.3,0 durations=5,1,2,1").is_tie);
    assert_false(finding_of(ids[0], "d=20 b=4 steps=0,0.3,0.2").is_tie);
    assert_false(finding_of(ids[0], "d=20 b=4 schedule=iid eta=0.15 range=0.15 levels=3").is_tie);
}

TEST(the_callers_mpfr_flags_are_left_as_they_were)
{
    mpfr_clear_flags();
    mpfr_set_erangeflag();
    assert_int_equal(finding_of("iid_vs_cyclic", "d=20 b=4 eta=0.288 range=1e-10").verdict,
                     ALPHACALC_HOLDS);
    assert_int_equal(finding_of("markov_vs_cyclic", "schedule=markov p=0.3 d=20 b=4").proved_at, 4);
    assert_int_equal(mpfr_flags_save(), MPFR_FLAGS_ERANGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_known_counterexamples_fail_outside_their_hypotheses),
        cmocka_unit_test(the_headline_orderings_hold_and_one_is_proved_at_four),
        cmocka_unit_test(cyclic_is_heavier_at_the_edge_of_its_hypothesis),
        cmocka_unit_test(known_equalities_are_ties),
        cmocka_unit_test(more_digits_decide_what_doubles_cannot),
        cmocka_unit_test(unstable_settings_are_ordered_only_beside_stable_ones),
        cmocka_unit_test(a_false_claim_is_violated),
        cmocka_unit_test(monte_carlo_never_violates_a_true_claim_by_chance),
        cmocka_unit_test(a_stepsize_of_zero_beside_one_other_makes_ties),
        cmocka_unit_test(the_callers_mpfr_flags_are_left_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
