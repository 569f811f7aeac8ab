#include "solve/root.h"
#include "problem/problem.h"
#include "support/check.h"

static random_stream stream;

TEST(alpha_is_two_where_the_variance_ends)
{
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (int i = 0; i < 1000; i++) {
        double d = floor(log_uniform(generator, 1, i % 2 ? 100 : 1e7));
        double b = floor(log_uniform(generator, 1, i % 3 ? 100 : 1e9));
        alphacalc_estimate alpha = alpha_of("d=%.0f b=%.0f eta=%.17g", d, b, 2 * b / (d + b + 1));
        assert_covers(alpha, 2, 0);
        assert_true(d > 300 || b > 1000 || alpha.error <= 2e-10);
    }
}

TEST(alpha_runs_from_a_millionth_to_the_limit)
{
    gsl_rng *generator = random_start(&stream, 2, 0);
    for (int i = 0; i < 60; i++) {
        double target = log_uniform(generator, 1e-6, 1e9);
        alphacalc_problem *problem = problem_from(
            "schedule=%s d=%.0f b=%.0f", i % 2 ? "iid" : "constant",
            floor(log_uniform(generator, 1, 100)), floor(log_uniform(generator, 1, 100)));
        alphacalc_estimate eta;
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        assert_int_equal(alphacalc_set(problem, "tol", "1e-14"), ALPHACALC_OK);
        assert_int_equal(alphacalc_tune(problem, "eta", target, &eta), ALPHACALC_OK);
        assert_int_equal(alphacalc_set_number(problem, "eta", eta.value), ALPHACALC_OK);
        assert_int_equal(alphacalc_set(problem, "tol", NULL), ALPHACALC_OK);
        assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
        assert_near(alpha.value, target, 1e-10 * larger(1, target));
        assert_near(alpha.value, target, 1e-4 * target);
        alphacalc_free(problem);
    }
}

/* Here a far mode grows from nothing to dominance between two Newton steps. */
TEST(a_mode_that_appears_nearby_is_not_missed)
{
    assert_covers(alpha_of("schedule=markov p=0.1 d=200 b=12 eta=0.00338 range=0.00085"),
                  4979.6326198434940708, 0);
    assert_covers(alpha_of("d=589050501 b=1 eta=3.2073358793647874e-09"), 346296461.58, 0.005);
}

static alphacalc_status status_of(const char *options)
{
    alphacalc_problem *problem = problem_from("%s", options);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
    assert_true(isnan(alpha.value) && isfinite(rho.value));
    alphacalc_free(problem);
    return status;
}

TEST(every_answer_without_an_alpha_has_its_status)
{
    assert_int_equal(status_of("d=1 b=1 eta=1e-10"), ALPHACALC_ABOVE_LIMIT);
    assert_int_equal(status_of("d=1e12 b=1e9 eta=1e-200"), ALPHACALC_ABOVE_LIMIT);
    assert_int_equal(status_of("d=1e12 b=1 eta=1e50"), ALPHACALC_UNSTABLE);
    assert_int_equal(status_of("d=2 b=1 eta=1e50"), ALPHACALC_UNSTABLE);
    assert_int_equal(status_of("d=1e12 b=1 eta=1.999999999996e-12"), ALPHACALC_BORDERLINE);
}

static alphacalc_status jump(rate *self, double s, growth *result)
{
    (void)self;
    *result = (growth){.value = s < 3 ? -1 : 1, .error = 1e-12, .slope = 1};
    return ALPHACALC_OK;
}

static bool no_more_effort(rate *self, double factor)
{
    (void)self;
    (void)factor;
    return false;
}

static double start_at_one(rate *self)
{
    (void)self;
    return 1;
}

TEST(a_sign_change_without_a_root_is_refused)
{
    alphacalc_problem *problem = problem_from("d=1 b=1");
    const setting *run = NULL;
    assert_int_equal(setting_of(problem, &run), ALPHACALC_OK);
    rate broken = {.evaluate = jump, .refine = no_more_effort, .guess = start_at_one};
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(find_alpha(run, &broken, &alpha, &rho), ALPHACALC_INACCURATE);
    assert_true(isnan(alpha.value));
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alpha_is_two_where_the_variance_ends),
        cmocka_unit_test(alpha_runs_from_a_millionth_to_the_limit),
        cmocka_unit_test(a_mode_that_appears_nearby_is_not_missed),
        cmocka_unit_test(every_answer_without_an_alpha_has_its_status),
        cmocka_unit_test(a_sign_change_without_a_root_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
