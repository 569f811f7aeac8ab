/* Digits of lambda(s), and of the paper's own quantity. */
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 132 };

typedef struct {
    char rate[SIZE], log_rate[SIZE], h[SIZE];
} answer;

static answer rate_of(alphacalc_problem *problem, const char *s, int digits)
{
    answer result;
    if (alphacalc_rate_digits(problem, s, digits, result.rate, result.log_rate, result.h, SIZE)) {
        fail_msg("%s", alphacalc_message(problem));
    }
    return result;
}

static answer rate_from(const char *options, const char *s, int digits)
{
    alphacalc_problem *problem = problem_from("%s", options);
    answer result = rate_of(problem, s, digits);
    alphacalc_free(problem);
    return result;
}

/* At d = b = 1, h(2) = 1 - 2 eta + 3 eta^2: 11/16 at 1/4, and 19/16 at 3/4. */
#define QUARTERS "d=1 b=1 eta=0.5 range=0.25 "

TEST(second_moments_match_their_closed_forms)
{
    assert_string_equal(rate_from(QUARTERS "schedule=iid", "2", 20).h, "0.93750000000000000000");
    assert_string_equal(rate_from(QUARTERS "schedule=uniform", "2", 20).h,
                        "0.81250000000000000000");
    answer cycle = rate_from(QUARTERS "schedule=cyclic", "2.0", 20);
    assert_string_equal(cycle.h, "0.81640625000000000000");
    assert_string_equal(cycle.rate, "0.90355201842506001897");
    assert_string_equal(rate_from(QUARTERS "schedule=markov p=0.25", "2", 20).h,
                        "0.98905529953917050691");
    assert_string_equal(rate_from(QUARTERS "schedule=markov p=0.15", "2", 20).h, "");
    /* (1 - p) h(2) is exactly 1 at the stepsize 1 */
    assert_string_equal(rate_from("d=1 b=1 schedule=markov p=0.5 steps=0.5,1", "2", 20).h, "");
}

/* E|1 - X| = 4 / sqrt(2 pi e) */
TEST(the_first_moment_crosses_the_kink)
{
    assert_string_equal(rate_from("d=1 b=1 eta=1", "1", 50).rate,
                        "0.96788289807657339919132077174224261931468788294974");
}

TEST(exact_ties_round_to_even)
{
    assert_string_equal(rate_from(QUARTERS "schedule=iid", "2", 3).rate, "0.938");
    assert_string_equal(rate_from(QUARTERS "schedule=uniform", "2", 3).rate, "0.812");
    assert_string_equal(rate_from(QUARTERS "schedule=cyclic", "2", 7).h, "0.8164062");
    assert_string_equal(rate_from(QUARTERS "schedule=markov p=0.5", "2", 3).rate, "0.938");
    assert_string_equal(rate_from("d=1 b=1 eta=0.5", "2", 1).rate, "0.8");
    assert_string_equal(rate_from("d=1 b=1 eta=0.499999999999999999999999999999", "2", 1).rate,
                        "0.7");
}

TEST(a_rate_of_exactly_one_has_the_log_zero)
{
    static const char *const cases[][2] = {
        {"d=20 b=4 schedule=markov p=0.3", "0"},
        {"d=20 b=4 eta=0.32", "2"},
        {"d=1 b=1 schedule=markov p=0.5 eta=0.6 range=0.2", "2"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        answer result = rate_from(cases[i][0], cases[i][1], 5);
        assert_string_equal(result.rate, "1.0000");
        assert_string_equal(result.log_rate, "0");
        assert_string_equal(result.h, "1.0000");
    }
    answer near = rate_from("d=1 b=1 eta=0.6666666666666666666666666666666666666667", "2", 5);
    assert_string_equal(near.log_rate, "6.6667e-41");
}

TEST(s_can_be_tiny_or_huge)
{
    assert_string_equal(rate_from("d=1 b=1 eta=1", "1e-900", 10).log_rate, "-4.169916369e-901");
    /* E (X - 1)^s = 2^s Gamma(s + 1/2) / sqrt(pi e) (1 + O(1 / s)) */
    assert_string_equal(rate_from("d=1 b=1 eta=1", "1e9", 6).rate, "4.94421e+8866735513");
    answer long_cycle = rate_from("d=1 b=1 steps=1,1 durations=1e15,1e15", "1e9", 6);
    assert_string_equal(long_cycle.rate, "4.94421e+8866735513");
    assert_string_equal(long_cycle.h, "");
}

static void assert_matches_doubles(alphacalc_problem *problem, double s)
{
    char order[32];
    snprintf(order, sizeof order, "%.3g", s);
    answer precise = rate_of(problem, order, 15);
    alphacalc_estimate log_rate;
    alphacalc_estimate h;
    assert_int_equal(alphacalc_rate(problem, strtod(order, NULL), &log_rate, &h), ALPHACALC_OK);
    assert_covers(log_rate, strtod(precise.log_rate, NULL), 1e-14 * fabs(log_rate.value));
    assert_covers(h, *precise.h ? strtod(precise.h, NULL) : INFINITY,
                  1e-14 * fmin(h.value, DBL_MAX));
    alphacalc_free(problem);
}

TEST(every_schedule_agrees_with_the_tuned_kernel)
{
    static const char *const schedules[] = {"cyclic levels=4", "iid levels=3", "cosine levels=6",
                                            "markov p=0.2", "markov p=0.7 levels=5"};
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 4, 0);
    for (size_t i = 0; i < 6 * LENGTH(schedules); i++) {
        double d = floor(log_uniform(generator, 1, 1e4));
        double b = floor(log_uniform(generator, 1, 1e4));
        assert_matches_doubles(
            problem_from("d=%g b=%g schedule=%s", d, b, schedules[i % LENGTH(schedules)]),
            log_uniform(generator, 0.01, 100));
    }
    assert_matches_doubles(problem_from("d=1 b=1 schedule=uniform eta=1 range=1"), 0.5);
    assert_matches_doubles(problem_from("d=1 b=1000 schedule=uniform eta=1 range=0.9"), 300);
}

TEST(a_dense_matrix_agrees_with_the_tuned_kernel)
{
    enum { STATES = 7 };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 5, 0);
    double matrix[STATES][STATES] = {0};
    for (size_t i = 0; i < STATES; i++) {
        matrix[i][(i + 1) % STATES] = 1. / 64;
        for (int draw = 1; draw < 64; draw++) {
            matrix[i][gsl_rng_uniform_int(generator, STATES)] += 1. / 64;
        }
    }
    for (int s = 1; s < 100; s *= 3) {
        alphacalc_problem *problem = problem_from("d=1 b=20 eta=1.5");
        alphacalc_set_array(problem, "transitions", matrix[0], STATES, STATES);
        assert_matches_doubles(problem, s);
    }
}

TEST(a_bad_s_is_refused)
{
    static const char *const orders[] = {"-1", "1000000000.1", "", "two", "1,5", "1e-2000"};
    alphacalc_problem *problem = problem_from("d=1 b=1");
    for (size_t i = 0; i < LENGTH(orders); i++) {
        answer result;
        assert_int_equal(alphacalc_rate_digits(problem, orders[i], 5, result.rate, result.log_rate,
                                               result.h, SIZE),
                         ALPHACALC_BAD_INPUT);
        assert_non_null(strstr(alphacalc_message(problem), "--s"));
        assert_string_equal(result.rate, "");
    }
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(second_moments_match_their_closed_forms),
        cmocka_unit_test(the_first_moment_crosses_the_kink),
        cmocka_unit_test(exact_ties_round_to_even),
        cmocka_unit_test(a_rate_of_exactly_one_has_the_log_zero),
        cmocka_unit_test(s_can_be_tiny_or_huge),
        cmocka_unit_test(every_schedule_agrees_with_the_tuned_kernel),
        cmocka_unit_test(a_dense_matrix_agrees_with_the_tuned_kernel),
        cmocka_unit_test(a_bad_s_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
