/* Proofs in exact rationals. */
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

/* Takes over the problem. */
static int sign_of(alphacalc_problem *problem, int s)
{
    int sign = 2;
    if (alphacalc_prove(problem, s, &sign) != ALPHACALC_OK) {
        fail_msg("%s", alphacalc_message(problem));
    }
    alphacalc_free(problem);
    return sign;
}

TEST(a_cycle_can_be_lighter_than_a_constant)
{
    assert_int_equal(sign_of(problem_from("d=15 b=12 eta=0.509"), 20), 1);
    assert_int_equal(sign_of(problem_from("d=15 b=12 eta=0.509 range=0.024 schedule=cyclic"), 20),
                     -1);
}

TEST(four_separates_the_headline_indices)
{
    assert_int_equal(sign_of(problem_from("d=20 b=4 schedule=markov p=0.3"), 2), -1);
    assert_int_equal(sign_of(problem_from("d=20 b=4 schedule=markov p=0.3"), 4), 1);
    assert_int_equal(sign_of(problem_from("d=20 b=4 schedule=cyclic"), 4), -1);
}

/* `options` has lambda(2) = 1 and ends in a decimal. Raising that by 1e-40 raises lambda. */
static void assert_boundary(const char *options)
{
    assert_int_equal(sign_of(problem_from("%s", options), 2), 0);
    assert_int_equal(sign_of(problem_from("%s%038d", options, 1), 2), 1);
    assert_int_equal(sign_of(problem_from("sigma=0.9999999999999999999999999 %s", options), 2), -1);
}

/* At d = b = 1, h(2) = 1 - 2 eta + 3 eta^2, which is 3/4 at 1/2, and 2 at 1. */
TEST(equality_is_exact_for_every_schedule)
{
    assert_boundary("d=20 b=4 eta=0.32");
    assert_boundary("d=999999999998 b=1 eta=0.000000000002");
    assert_boundary("d=1 b=1 schedule=iid range=0.2 eta=0.6");
    assert_boundary("d=1 b=1 steps=0.5,1 weights=0.8,0.2");
    assert_boundary("d=1 b=1 schedule=uniform range=0.5 eta=0.5");
    assert_boundary("d=1 b=1 schedule=markov p=0.5 range=0.2 eta=0.6");
    assert_boundary("d=20 b=4 schedule=markov p=0.3 levels=9 range=0 eta=0.32");
    assert_boundary("d=20 b=4 durations=1e15,7 steps=0,0.32");
}

/* h = 3/4 and 2. State 2 must return to 1, so lambda = 1 where (1 - q) 3/4 + q 3/2 = 1: q = 1/3.
 * The shares are then 3/4 and 1/4, and the mean stepsize is 5/8. */
static alphacalc_problem *boundary_chain(const char *stepsizes)
{
    const double rows[] = {0.6666666, 0.3333333, 1, 0};
    alphacalc_problem *problem = problem_from("d=1 b=1 %s", stepsizes);
    alphacalc_set_array(problem, "transitions", rows, 2, 2);
    return problem;
}

TEST(a_matrix_is_normalised_exactly)
{
    assert_int_equal(sign_of(boundary_chain("steps=0.5,1"), 2), 0);
    assert_int_equal(sign_of(boundary_chain("steps=7,14 eta=0.625"), 2), 0);
    assert_int_equal(sign_of(boundary_chain("steps=7,14 eta=0.62500000000000000000001"), 2), 1);
    assert_int_equal(sign_of(boundary_chain("steps=7,14 eta=0.62499999999999999999999"), 2), -1);
}

/* The exact sign changes within 1e-9 of where doubles put the end of the moment. */
static void assert_brackets_end(alphacalc_problem *problem, int s)
{
    alphacalc_estimate eta;
    assert_int_equal(alphacalc_regime_end(problem, s, &eta), ALPHACALC_OK);
    for (int side = -1; side <= 1; side += 2) {
        alphacalc_set_number(problem, "eta", eta.value * (1 + side * 1e-9));
        assert_int_equal(sign_of(alphacalc_copy(problem), s), side);
    }
    alphacalc_free(problem);
}

TEST(proofs_agree_with_the_tuned_kernel)
{
    static const char *const schedules[] = {
        "constant",     "cyclic levels=5",        "iid levels=4",
        "uniform",      "cosine levels=4",        "cyclic steps=1,0,3 durations=4,2,6",
        "markov p=0.1", "markov p=0.35 levels=7", "markov p=0.8 steps=3,1,2,5"};
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 6, 0);
    for (size_t i = 0; i < 10 * LENGTH(schedules); i++) {
        double d = floor(log_uniform(generator, 1, 1e4));
        double b = floor(log_uniform(generator, 1, 1e4));
        assert_brackets_end(
            problem_from("d=%g b=%g schedule=%s", d, b, schedules[i % LENGTH(schedules)]),
            2 * (int)log_uniform(generator, 1, 40));
    }
}

TEST(matrices_of_any_bandwidth_agree_with_the_tuned_kernel)
{
    enum { STATES = 8 };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 7, 0);
    for (long width = 1; width < STATES; width++) {
        double matrix[STATES][STATES] = {0};
        for (long i = 0; i < STATES; i++) {
            for (int draw = 0; draw < 128; draw++) {
                long j = i - width + (long)gsl_rng_uniform_int(generator, 2 * width + 1);
                matrix[i][j < 0 || j >= STATES ? i : j] += 1. / 128;
            }
        }
        alphacalc_problem *problem = problem_from("d=10 b=3 steps=5,1,4,2,8,0,7,3");
        alphacalc_set_array(problem, "transitions", matrix[0], STATES, STATES);
        assert_brackets_end(problem, 2 * (int)width);
    }
}

static void assert_declined(const char *options, int s, alphacalc_status status, const char *cause)
{
    alphacalc_problem *problem = problem_from("%s", options);
    int sign = 0;
    assert_int_equal(alphacalc_prove(problem, s, &sign), status);
    assert_non_null(strstr(alphacalc_message(problem), cause));
    alphacalc_free(problem);
}

TEST(what_cannot_be_proved_is_declined)
{
    assert_declined("d=20 b=4 schedule=cosine levels=5", 2, ALPHACALC_NONE, "irrational");
    assert_declined("d=20 b=4", 2000000000, ALPHACALC_NONE, "too large");
    assert_declined("d=20 b=4 schedule=cyclic levels=1e6", 2, ALPHACALC_NONE, "too large");
    assert_declined("d=20 b=4 schedule=markov p=0.3 levels=1000", 6, ALPHACALC_NONE, "too large");
    assert_declined("d=20 b=4 steps=0.2,0.4 durations=1e15,7", 2, ALPHACALC_NONE, "too large");
    assert_declined("d=20 b=4", 3, ALPHACALC_BAD_INPUT, "even");
    assert_declined("d=20 b=4", 0, ALPHACALC_BAD_INPUT, "even");
    assert_declined("spectrum=1,2 b=4", 2, ALPHACALC_BAD_INPUT, "isotropic");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_can_be_lighter_than_a_constant),
        cmocka_unit_test(four_separates_the_headline_indices),
        cmocka_unit_test(equality_is_exact_for_every_schedule),
        cmocka_unit_test(a_matrix_is_normalised_exactly),
        cmocka_unit_test(proofs_agree_with_the_tuned_kernel),
        cmocka_unit_test(matrices_of_any_bandwidth_agree_with_the_tuned_kernel),
        cmocka_unit_test(what_cannot_be_proved_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
