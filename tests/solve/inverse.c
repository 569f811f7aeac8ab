#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>

#include <stdlib.h>
#include <string.h>

static random_stream stream;

static alphacalc_estimate tuned(const char *options, const char *name, double alpha)
{
    alphacalc_problem *problem = problem_from("%s", options);
    alphacalc_estimate value;
    if (alphacalc_tune(problem, name, alpha, &value) != ALPHACALC_OK) {
        fail_msg("%s: %s", options, alphacalc_message(problem));
    }
    alphacalc_free(problem);
    return value;
}

static alphacalc_estimate regime_end(const char *options, double s)
{
    alphacalc_problem *problem = problem_from("%s", options);
    alphacalc_estimate eta;
    if (alphacalc_regime_end(problem, s, &eta) != ALPHACALC_OK) {
        fail_msg("%s: %s", options, alphacalc_message(problem));
    }
    alphacalc_free(problem);
    return eta;
}

TEST(tuning_undoes_solving)
{
    const double alpha = 2.721215195003613;
    assert_covers(tuned("schedule=markov p=0.3 d=20 b=4", "eta", alpha), 0.288, 0);
    assert_covers(tuned("schedule=markov p=0.3 d=20 b=4 range=0.072", "eta", alpha), 0.288, 0);
    assert_covers(tuned("schedule=markov p=0.3 d=20 b=4 steps=3,5", "eta", alpha), 0.288, 0);
    assert_covers(tuned("schedule=markov p=0.3 d=20 b=4", "range", alpha), 0.072, 0);
    assert_covers(tuned("schedule=markov d=20 b=4", "p", alpha), 0.3, 0);
    assert_covers(tuned("schedule=markov d=20 b=4", "p", 0.0025235641698165), 0.0001, 1e-16);
    assert_covers(tuned("schedule=markov p=0.3 d=20 b=4 method=cubature", "eta", alpha), 0.288, 0);
    assert_covers(tuned("schedule=markov p=0.3 d=20 b=4 method=mc", "eta", alpha), 0.288, 0);
    assert_true(tuned("schedule=markov d=20 b=4", "p", alpha).error < 1e-10);
}

TEST(the_smallest_batch_is_found)
{
    /* alpha >= 2 from b = eta (d + 1) / (2 - eta). */
    assert_near(tuned("d=20 eta=0.288", "b", 2).value, 4, 0);
    assert_near(tuned("d=994 eta=0.01", "b", 2).value, 5, 0);
    assert_near(tuned("d=1000000 eta=1.5", "b", 2).value, 3000003, 0);
    assert_near(tuned("d=2 eta=0.001", "b", 2).value, 1, 0);
}

TEST(the_smaller_of_two_solutions_is_given)
{
    /* alpha is 4.89, 8.41 and 6.80 at R = 0, 0.7 and 0.8. */
    double range = tuned("schedule=cyclic d=5 b=32 eta=1.5", "range", 7.5).value;
    assert_true(range < 0.7);
    assert_covers(alpha_of("schedule=cyclic d=5 b=32 eta=1.5 range=%.17g", range), 7.5, 1e-8);
}

TEST(a_target_out_of_reach_names_the_reach_and_its_top_can_be_tuned)
{
    alphacalc_problem *problem = problem_from("schedule=cyclic d=5 b=32 eta=1.5");
    alphacalc_estimate value;
    assert_int_equal(alphacalc_tune(problem, "range", 20, &value), ALPHACALC_NONE);
    double top = strtod(strstr(alphacalc_message(problem), " to ") + 4, NULL);
    assert_true(top > 8.41 && top < 9);
    /* This summit lies between two points of the scan. */
    assert_int_equal(alphacalc_tune(problem, "range", top - 1e-4, &value), ALPHACALC_OK);
    assert_int_equal(alphacalc_tune(problem, "range", top + 1e-4, &value), ALPHACALC_NONE);
    alphacalc_free(problem);
}

TEST(regimes_end_where_they_are_known_to)
{
    assert_covers(regime_end("d=1 b=1", 2), 2.0 / 3, 0);
    assert_covers(regime_end("d=1 b=1", 1), 1.052247, 5e-7);
    assert_covers(regime_end("d=1 b=1", 0), 2.421250, 5e-7);
    /* With R = 0.75 eta the variance returns at 3.153; the first end counts. */
    assert_covers(regime_end("steps=1,7 d=5 b=1000", 2), 1.465, 5e-4);
    assert_true(alpha_of("steps=1,7 d=5 b=1000 eta=3.8").value > 2);
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (int i = 0; i < 40; i++) {
        double d = floor(log_uniform(generator, 1, 1e12));
        double b = floor(log_uniform(generator, 1, 1e9));
        char options[96];
        snprintf(options, sizeof options, "schedule=iid sigma=3 d=%.0f b=%.0f", d, b);
        /* E eta^2 = 17/16 of the mean's square. */
        double truth = 2 * b / (9 * (d + b + 1)) * 16 / 17;
        alphacalc_estimate eta = regime_end(options, 2);
        assert_covers(eta, truth, 4 * ROUNDOFF * truth);
        assert_true(eta.error <= 1e-10 * truth);
    }
}

/* A slow direction keeps log lambda just below 0 up to the crossing, and leaves that in place. */
TEST(monte_carlo_finds_a_crossing_after_a_flat_stretch)
{
    assert_covers(regime_end("spectrum=1,1 b=4 tol=0.02", 0), regime_end("d=2 b=4", 0).value, 0);
    alphacalc_estimate eta = regime_end("spectrum=1,1,1e-6 b=4 tol=0.02", 3);
    assert_covers(eta, regime_end("d=2 b=4", 3).value, 1e-4);
    assert_true(eta.error <= 0.02 * eta.value);
}

/* 3e7 steps of SGD give rho = +4.5e-6 +- 1.3e-6 at eta = 1.5: rare kicks outweigh the slow axis's
 * decay, although the fast axes alone have alpha = 0.7. */
TEST(a_slow_axis_below_the_first_moment_gives_no_confident_answer)
{
    for (int seed = 0; seed < 4; seed++) {
        alphacalc_problem *problem =
            problem_from("spectrum=1,1,1e-6 b=4 eta=1.5 samples=1e5 seed=%d", seed);
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        assert_int_not_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
        assert_covers(rho, 4.5e-6, 3e-6);
        alphacalc_free(problem);
    }
}

TEST(a_regime_can_have_ended_before_the_range_allows_a_stepsize)
{
    alphacalc_problem *problem = problem_from("schedule=iid range=5 d=20 b=4");
    alphacalc_estimate eta;
    assert_int_equal(alphacalc_regime_end(problem, 2, &eta), ALPHACALC_NONE);
    assert_true(isnan(eta.value));
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuning_undoes_solving),
        cmocka_unit_test(the_smallest_batch_is_found),
        cmocka_unit_test(the_smaller_of_two_solutions_is_given),
        cmocka_unit_test(a_target_out_of_reach_names_the_reach_and_its_top_can_be_tuned),
        cmocka_unit_test(regimes_end_where_they_are_known_to),
        cmocka_unit_test(monte_carlo_finds_a_crossing_after_a_flat_stretch),
        cmocka_unit_test(a_slow_axis_below_the_first_moment_gives_no_confident_answer),
        cmocka_unit_test(a_regime_can_have_ended_before_the_range_allows_a_stepsize),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
