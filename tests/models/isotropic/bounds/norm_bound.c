#include "models/isotropic/sgd.h"
#include "support/check.h"

#include <string.h>

/* Frees the problem. */
static alphacalc_estimate bound_of(alphacalc_problem *problem)
{
    alphacalc_estimate lower;
    if (alphacalc_norm_bound(problem, &lower) != ALPHACALC_OK) {
        fail_msg("%s", alphacalc_message(problem));
    }
    alphacalc_free(problem);
    return lower;
}

static void assert_no_bound(const char *options, alphacalc_status status, const char *words)
{
    alphacalc_problem *problem = problem_from("%s", options);
    alphacalc_estimate lower;
    assert_int_equal(alphacalc_norm_bound(problem, &lower), status);
    assert_true(isnan(lower.value));
    assert_non_null(strstr(alphacalc_message(problem), words));
    alphacalc_free(problem);
}

TEST(equals_alpha_in_one_dimension)
{
    static const char *const problems[] = {
        "b=1",
        "b=1 eta=1",
        "b=1 eta=0.0001",
        "b=256 eta=0.001",
        "b=1000 eta=1",
        "b=2 schedule=cyclic levels=4",
        "b=2 schedule=cosine levels=50 eta=0.3",
        "b=3 schedule=iid",
        "b=3 schedule=uniform eta=0.5",
        "b=1 schedule=markov p=0.3",
        "b=4 schedule=markov p=0.6 levels=4 eta=0.5",
    };
    for (size_t i = 0; i < LENGTH(problems); i++) {
        alphacalc_estimate lower =
            bound_of(problem_from("d=1 threads=1 seed=%zu %s", i, problems[i]));
        assert_near(lower.value, alpha_of("d=1 %s", problems[i]).value, 1.5 * lower.error);
        assert_true(lower.error <= 0.01 * larger(1, lower.value));
    }
}

TEST(lies_below_alpha_for_every_schedule)
{
    for (size_t n = 0; n < SGD_SCHEDULES; n++) {
        alphacalc_problem *problem = sgd_problem(&sgd_schedules[n], "threads=1");
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
        assert_int_equal(alphacalc_set(problem, "method", "mc"), ALPHACALC_OK);
        assert_int_equal(alphacalc_set(problem, "tol", "0.03"), ALPHACALC_OK);
        alphacalc_estimate lower = bound_of(problem);
        assert_true(lower.value > 1 && lower.value + lower.error < alpha.value);
    }
}

TEST(rises_with_the_batch_size)
{
    double below = 0;
    for (int b = 8; b <= 8000; b *= 10) {
        alphacalc_estimate lower = bound_of(problem_from("d=8 b=%d eta=0.1 threads=1", b));
        assert_true(lower.value - lower.error > below);
        below = lower.value + lower.error;
        assert_true(below < alpha_of("d=8 b=%d eta=0.1", b).value);
    }
}

TEST(says_why_there_is_none)
{
    assert_no_bound("d=20 b=4", ALPHACALC_NONE, "d > b");
    assert_no_bound("d=5 b=32 eta=1.5", ALPHACALC_NONE, "not below 0");
    assert_no_bound("d=1 b=1 eta=2.4212 samples=1000", ALPHACALC_NONE, "not surely below 0");
    assert_no_bound("d=10001 b=1e6", ALPHACALC_NONE, "10,000");
    assert_no_bound("d=2 b=4 eta=1e-12", ALPHACALC_ABOVE_LIMIT, "1e9");
    assert_no_bound("spectrum=1,2 b=4", ALPHACALC_BAD_INPUT, "isotropic");
}

TEST(one_seed_gives_one_result)
{
    const char *options = "d=3 b=10 eta=0.3 schedule=markov p=0.3";
    alphacalc_estimate single = bound_of(problem_from("%s threads=1", options));
    alphacalc_estimate several = bound_of(problem_from("%s threads=3", options));
    assert_memory_equal(&single, &several, sizeof single);
    assert_true(bound_of(problem_from("%s seed=2", options)).value != single.value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_alpha_in_one_dimension),
        cmocka_unit_test(lies_below_alpha_for_every_schedule),
        cmocka_unit_test(rises_with_the_batch_size),
        cmocka_unit_test(says_why_there_is_none),
        cmocka_unit_test(one_seed_gives_one_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
