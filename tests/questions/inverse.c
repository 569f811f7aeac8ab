#include "support/check.h"

#include <stdio.h>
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

TEST(a_rise_and_fall_in_the_first_interval_is_found)
{
    double eta = tuned("schedule=cyclic levels=6 range=2.13 d=2 b=100", "eta", 1.3).value;
    assert_true(eta > 2.14 && eta < 2.15);
}

TEST(a_crossing_within_rounding_of_p_1_is_named)
{
    const char *options = "schedule=markov steps=0.445,0.899 d=1 b=300";
    alphacalc_problem *problem = problem_from("%s", options);
    alphacalc_estimate p;
    assert_int_equal(alphacalc_tune(problem, "p", 378.038, &p), ALPHACALC_INACCURATE);
    assert_non_null(strstr(alphacalc_message(problem), "within rounding of p = 1"));
    assert_true(isnan(p.value));
    alphacalc_free(problem);
    assert_near(tuned(options, "p", alpha_of("%s p=1", options).value).value, 1, 0);
    for (int digits = 2; digits <= 14; digits += 2) {
        double truth = 1 - pow(10, -digits);
        p = tuned(options, "p", alpha_of("%s p=%.17g", options, truth).value);
        assert_covers(p, truth, 0);
        assert_true(p.error < (1 - truth) / 10);
    }
}

/* 0 if unstable. */
static alphacalc_estimate alpha_with(alphacalc_problem *problem, const char *name, double value)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_set_number(problem, name, value), ALPHACALC_OK);
    alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
    assert_true(status >= ALPHACALC_OK);
    return status == ALPHACALC_OK
               ? alpha
               : (alphacalc_estimate){status == ALPHACALC_ABOVE_LIMIT ? ALPHA_LIMIT : 0, 0};
}

enum { SWEEP_POINTS = 300 };

/* A target just within the reach of a fine sweep must be found, no later than the sweep crosses
 * it, and solve must confirm the value. A target that is unreachable may not be crossed. */
static void compare_with_a_sweep(gsl_rng *generator, const char *options, const char *name,
                                 double low, double high)
{
    alphacalc_problem *problem = problem_from("%s", options);
    double x[SWEEP_POINTS];
    double alphas[SWEEP_POINTS];
    double top = 0;
    for (int i = 0; i < SWEEP_POINTS; i++) {
        x[i] = smaller(low + (high - low) * i / (SWEEP_POINTS - 1), high);
        alphas[i] = alpha_with(problem, name, x[i]).value;
        top = larger(top, alphas[i]);
    }
    double targets[] = {0.999 * top, 1.1 * top,
                        alphas[gsl_rng_uniform_int(generator, SWEEP_POINTS)] * 0.99};
    for (size_t k = 0; k < LENGTH(targets); k++) {
        double target = targets[k];
        if (target < 0.01) {
            continue;
        }
        int crossed = 1;
        while (crossed < SWEEP_POINTS && (alphas[crossed] > target) == (alphas[0] > target)) {
            crossed++;
        }
        alphacalc_estimate value;
        alphacalc_status status = alphacalc_tune(problem, name, target, &value);
        if (status == ALPHACALC_INACCURATE && strstr(alphacalc_message(problem), "rounding of p")) {
            assert_int_equal(crossed, SWEEP_POINTS - 1);
        } else if (status < ALPHACALC_OK ||
                   (crossed < SWEEP_POINTS && !(value.value <= x[crossed]))) {
            fail_msg("%s: %s for alpha %.17g is %g, but a sweep crosses by %g. %s", options, name,
                     target, value.value, x[crossed % SWEEP_POINTS], alphacalc_message(problem));
        } else if (status == ALPHACALC_OK) {
            alphacalc_estimate at = alpha_with(problem, name, value.value);
            assert_covers(at, target, 1e-7 * target + 2 * at.error);
        }
    }
    alphacalc_free(problem);
}

TEST(solving_and_sweeping_confirm_tuning)
{
    static const char *const schedules[] = {"cyclic", "cosine", "markov p=0.99", "iid"};
    gsl_rng *generator = random_start(&stream, 2, 0);
    for (size_t i = 0; i < 36; i++) {
        double d = floor(log_uniform(generator, 1, 30));
        double b = floor(log_uniform(generator, 2, 1e5));
        double size = log_uniform(generator, 0.3, 3) * b / (d + b + 1);
        int levels = 2 + (int)gsl_rng_uniform_int(generator, 5);
        const char *kind = i % 3 == 2 ? "markov" : schedules[i / 3 % LENGTH(schedules)];
        char options[128];
        snprintf(options, sizeof options, "d=%.0f b=%.0f levels=%d schedule=%s %s=%.17g", d, b,
                 levels, kind, i % 3 ? "eta" : "range", size);
        if (i % 3 == 0) {
            compare_with_a_sweep(generator, options, "eta", size, size + 2.5 * b / (d + b + 1));
        } else if (i % 3 == 1) {
            compare_with_a_sweep(generator, options, "range", 0, size);
        } else {
            compare_with_a_sweep(generator, options, "p", 0.01, 1);
        }
    }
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

static alphacalc_problem *random_problem(gsl_rng *generator, size_t trial)
{
    static const char *const schedules[] = {"cyclic levels=3", "iid", "markov p=0.2", "uniform",
                                            "markov p=0.9 levels=4"};
    double d = floor(log_uniform(generator, 1, 50));
    double b = floor(log_uniform(generator, 1, 100));
    double eta = 2 * b / (d + b + 1) * log_uniform(generator, 0.3, 1.2);
    return problem_from("d=%.0f b=%.0f eta=%.17g schedule=%s", d, b, eta,
                        schedules[trial % LENGTH(schedules)]);
}

TEST(every_smaller_batch_falls_short_of_the_tuned_one)
{
    gsl_rng *generator = random_start(&stream, 3, 0);
    for (size_t trial = 0; trial < 20; trial++) {
        alphacalc_problem *problem = random_problem(generator, trial);
        double target = log_uniform(generator, 0.5, 10);
        alphacalc_estimate batch;
        alphacalc_status status = alphacalc_tune(problem, "b", target, &batch);
        assert_true(status == ALPHACALC_OK || status == ALPHACALC_NONE);
        for (int b = 1; b < 100 && !(b >= batch.value); b++) {
            assert_true(alpha_with(problem, "b", b).value < target);
        }
        double enough = status == ALPHACALC_OK ? batch.value : 1e9;
        assert_true((alpha_with(problem, "b", enough).value >= target) == (status == ALPHACALC_OK));
        alphacalc_free(problem);
    }
}

TEST(a_sweep_stays_in_a_regime_up_to_its_end)
{
    gsl_rng *generator = random_start(&stream, 4, 0);
    for (size_t trial = 0; trial < 15; trial++) {
        alphacalc_problem *problem = random_problem(generator, trial);
        double s = (double)(trial % 3);
        alphacalc_estimate end;
        assert_int_equal(alphacalc_regime_end(problem, s, &end), ALPHACALC_OK);
        for (int i = 1; i <= 40; i++) {
            assert_true(alpha_with(problem, "eta", end.value * (1 - 1e-7) * i / 40).value > s);
        }
        assert_true(alpha_with(problem, "eta", end.value * (1 + 1e-7)).value <= s);
        alphacalc_free(problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuning_undoes_solving),
        cmocka_unit_test(the_smallest_batch_is_found),
        cmocka_unit_test(the_smaller_of_two_solutions_is_given),
        cmocka_unit_test(a_target_out_of_reach_names_the_reach_and_its_top_can_be_tuned),
        cmocka_unit_test(a_rise_and_fall_in_the_first_interval_is_found),
        cmocka_unit_test(a_crossing_within_rounding_of_p_1_is_named),
        cmocka_unit_test(solving_and_sweeping_confirm_tuning),
        cmocka_unit_test(regimes_end_where_they_are_known_to),
        cmocka_unit_test(monte_carlo_finds_a_crossing_after_a_flat_stretch),
        cmocka_unit_test(a_slow_axis_below_the_first_moment_gives_no_confident_answer),
        cmocka_unit_test(a_regime_can_have_ended_before_the_range_allows_a_stepsize),
        cmocka_unit_test(every_smaller_batch_falls_short_of_the_tuned_one),
        cmocka_unit_test(a_sweep_stays_in_a_regime_up_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
