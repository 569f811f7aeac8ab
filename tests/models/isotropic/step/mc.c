#include "models/isotropic/step/one_step.h"
#include "support/check.h"
#include "support/reference.h"

#include <stdio.h>
#include <string.h>

/* One interval in a hundred misses. Twice its width is five standard errors, which none should. */
#define assert_nearly_covers(estimate, truth, slack)                                               \
    assert_near((estimate).value, (truth), 2 * (estimate).error + (slack))

static void check_row(const reference_row *row)
{
    if (row->alpha < 1e-5) {
        return; /* as in rho_near_zero_is_borderline */
    }
    assert_int_equal(alphacalc_set(row->problem, "method", "mc"), ALPHACALC_OK);
    assert_int_equal(alphacalc_set(row->problem, "threads", "1"), ALPHACALC_OK);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(row->problem, &alpha, &rho);
    assert_int_equal(status, isnan(row->alpha) ? ALPHACALC_UNSTABLE : ALPHACALC_OK);
    assert_nearly_covers(rho, row->rho, 1e-13 * fabs(row->rho));
    if (status == ALPHACALC_OK) {
        assert_nearly_covers(alpha, row->alpha, 1e-13 * row->alpha);
        assert_true(alpha.error <= 0.01 * larger(1, alpha.value));
    }
}

TEST(matches_the_reference_rows)
{
    assert_true(each_reference_row("alpha.csv", check_row) > 80);
}

TEST(rho_near_zero_is_borderline)
{
    alphacalc_problem *problem = problem_from("d=1 b=1 eta=2.42124 method=mc samples=1e5");
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_BORDERLINE);
    assert_nearly_covers(rho, -2.5143721160687e-06, 0);
    alphacalc_free(problem);
}

/* At the stated rate, 12 misses in 400 have a probability below 0.001. */
enum { TRIALS = 400, TOO_MANY_MISSES = 12 };

TEST(covers_quad_on_random_steps)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 1);
    int misses = 0;
    for (int i = 0; i < TRIALS; i++) {
        step_case input = random_step_case(generator);
        char options[32];
        snprintf(options, sizeof options, "method=mc seed=%d", i);
        growth mine = one_step(mc_method_new, input, options);
        growth tuned = one_step(quad_method_new, input, "");
        double slack = mine.rounding + total_error(&tuned);
        assert_nearly_covers(mine, tuned.value, slack);
        assert_near(mine.slope, tuned.slope,
                    2 * mine.slope_error + tuned.slope_error + 1e-9 * fabs(tuned.slope));
        misses += fabs(mine.value - tuned.value) > mine.error + slack;
    }
    assert_true(misses < TOO_MANY_MISSES);
}

TEST(intervals_cover_at_their_rate_and_are_no_wider_than_that_needs)
{
    static const char *const problems[] = {"schedule=markov p=0.3 d=20 b=4", "d=1 b=1 eta=1",
                                           "schedule=cyclic d=2 b=1", "d=10 b=32 eta=0.01"};
    int misses = 0;
    double squares = 0;
    for (int seed = 0; seed < TRIALS; seed++) {
        const char *text = problems[(size_t)seed % LENGTH(problems)];
        alphacalc_estimate alpha = alpha_of("%s method=mc threads=1 seed=%d", text, seed);
        double distance = fabs(alpha.value - alpha_of("%s", text).value) / alpha.error;
        misses += distance > 1;
        squares += square(distance * STUDENT_99) / TRIALS;
    }
    assert_true(misses < TOO_MANY_MISSES);
    assert_true(squares > 0.6);
}

TEST(sees_the_tail_that_carries_a_high_moment)
{
    alphacalc_estimate alpha = alpha_of("d=1 b=1 eta=0.1 method=mc");
    assert_nearly_covers(alpha, 17.2846, 5e-5);
    assert_true(alpha.error < 0.05);
}

TEST(seeds_that_gsl_would_confuse_differ)
{
    static const char *const seeds[] = {"0", "1", "4357", "4294967297"};
    double alphas[LENGTH(seeds)];
    for (size_t i = 0; i < LENGTH(seeds); i++) {
        alphas[i] = alpha_of("d=20 b=4 method=mc seed=%s", seeds[i]).value;
        for (size_t j = 0; j < i; j++) {
            assert_true(alphas[i] != alphas[j]);
        }
    }
}

TEST(threads_do_not_change_the_result)
{
    const char *options = "schedule=markov p=0.3 d=20 b=4 method=mc seed=7";
    alphacalc_estimate single = alpha_of("%s threads=1", options);
    for (int threads = 2; threads <= 5; threads += 3) {
        alphacalc_estimate several = alpha_of("%s threads=%d", options, threads);
        assert_memory_equal(&several, &single, sizeof single);
    }
}

TEST(effort_follows_samples_or_tol)
{
    alphacalc_estimate few = alpha_of("d=20 b=4 method=mc samples=1");
    alphacalc_estimate many = alpha_of("d=20 b=4 method=mc samples=2e5");
    alphacalc_estimate tight = alpha_of("d=20 b=4 method=mc tol=2e-4");
    assert_true(few.error > 0.01 * few.value && many.error < few.error / 10);
    assert_true(tight.error <= 2e-4 * tight.value);
    assert_nearly_covers(few, 7.2565952560638, 0);
    assert_nearly_covers(many, 7.2565952560638, 0);
    assert_nearly_covers(tight, 7.2565952560638, 0);
}

/* With common random numbers, the difference between near stepsizes is far surer than either. */
TEST(near_stepsizes_share_their_noise)
{
    step_case low = {20, 4, 0.288, 5};
    step_case high = {20, 4, 0.28801, 5};
    growth first = one_step(mc_method_new, low, "");
    double difference = one_step(mc_method_new, high, "").value - first.value;
    double truth =
        one_step(quad_method_new, high, "").value - one_step(quad_method_new, low, "").value;
    assert_near(difference, truth, first.error / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_reference_rows),
        cmocka_unit_test(rho_near_zero_is_borderline),
        cmocka_unit_test(covers_quad_on_random_steps),
        cmocka_unit_test(intervals_cover_at_their_rate_and_are_no_wider_than_that_needs),
        cmocka_unit_test(sees_the_tail_that_carries_a_high_moment),
        cmocka_unit_test(seeds_that_gsl_would_confuse_differ),
        cmocka_unit_test(threads_do_not_change_the_result),
        cmocka_unit_test(effort_follows_samples_or_tol),
        cmocka_unit_test(near_stepsizes_share_their_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
