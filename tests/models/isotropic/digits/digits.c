/* Digits of alpha, of rho and of the ends of regimes. */
#include "support/check.h"
#include "support/reference.h"

#include <mpfr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 132 };

typedef struct {
    alphacalc_status status;
    char alpha[SIZE], rho[SIZE];
    char message[512];
} answer;

/* Takes over the problem. */
static answer solve(alphacalc_problem *problem, int digits)
{
    answer result = {.alpha = "?", .rho = "?"};
    result.status = alphacalc_solve_digits(problem, digits, result.alpha, result.rho, SIZE);
    snprintf(result.message, sizeof result.message, "%s", alphacalc_message(problem));
    alphacalc_free(problem);
    return result;
}

static void assert_alpha(const char *options, int digits, const char *expected)
{
    answer result = solve(problem_from("%s", options), digits);
    assert_int_equal(result.status, ALPHACALC_OK);
    assert_string_equal(result.alpha, expected);
}

static void assert_same(const char *options, const char *others)
{
    answer first = solve(problem_from("%s", options), 20);
    answer second = solve(problem_from("%s", others), 20);
    assert_int_equal(first.status, ALPHACALC_OK);
    assert_string_equal(first.alpha, second.alpha);
    assert_string_equal(first.rho, second.rho);
}

static void check_forty_digits(const reference_row *row)
{
    assert_string_equal(solve(alphacalc_copy(row->problem), 40).alpha, row->alpha_text);
}

TEST(forty_digits_match_the_reference)
{
    assert_int_equal(each_reference_row("digits.csv", check_forty_digits), 3);
}

static void check_row(const reference_row *row)
{
    const alphacalc_input *levels = alphacalc_get(row->problem, "levels");
    if (strcmp(row->tests, "ordinary") == 0 || (levels && levels->number > 11)) {
        return;
    }
    alphacalc_problem *problem = alphacalc_copy(row->problem);
    alphacalc_validate(problem);
    double eta = alphacalc_get(problem, "eta")->number;
    answer result = solve(problem, 12);
    assert_int_equal(result.status, isnan(row->alpha) ? ALPHACALC_UNSTABLE : ALPHACALC_OK);
    assert_near(strtod(result.rho, NULL), row->rho, 5e-12 * fabs(row->rho) + 1e-13 * eta);
    if (isnan(row->alpha)) {
        assert_string_equal(result.alpha, "");
    } else {
        assert_near(strtod(result.alpha, NULL), row->alpha, row->tolerance);
    }
}

TEST(the_hard_rows_of_the_reference_match)
{
    assert_true(each_reference_row("alpha.csv", check_row) > 80);
}

TEST(alpha_is_two_at_the_end_of_the_variance)
{
    char two[SIZE] = "2.";
    memset(two + 2, '0', 99);
    assert_alpha("d=20 b=4 eta=0.32", 100, two);
    assert_alpha("d=999999999998 b=1 eta=2e-12", 100, two);
    assert_alpha("d=999999999 b=1e9 sigma=0.1 eta=100", 100, two);
    assert_alpha("d=2 b=1 eta=0.5", 1, "2");
}

TEST(inputs_are_exact_decimals)
{
    assert_alpha("d=20 b=4 eta=0.3200000000000000000000001", 20, "2.0000000000000000000");
    answer above = solve(problem_from("d=20 b=4 eta=0.3200000000000000000000001"), 30);
    assert_memory_equal(above.alpha, "1.9999999999999999999999", 24);

    alphacalc_problem *problem = problem_from("d=20 b=4");
    alphacalc_set_number(problem, "eta", 0.32);
    assert_string_equal(solve(problem, 22).alpha, "2.000000000000000000000");
}

TEST(equivalent_descriptions_give_the_same_digits)
{
    assert_same("d=2 b=9 sigma=3 schedule=cyclic", "d=2 b=9 steps=1.0125,1.6875");
    assert_same("d=1 b=4 schedule=markov p=0.5", "d=1 b=4 schedule=iid method=mc samples=9");
    assert_same("d=1 b=4 schedule=markov p=1 levels=4", "d=1 b=4 schedule=cyclic levels=4");
    assert_same("d=1 b=4 schedule=cosine eta=1 range=1 levels=4",
                "d=1 b=4 steps=0,0.5,1.5,2 durations=1,2,2,1");
    assert_same("d=1 b=4 steps=1,2,9 weights=0.2,0.1,0 eta=0.8",
                "d=1 b=4 schedule=iid steps=0.6,0.6,1.2");
    assert_same("d=1 b=4 schedule=markov p=0.3 steps=1,2,4 eta=0.58",
                "d=1 b=4 schedule=markov p=0.3 steps=0.27,0.54,1.08 eta=0.58");
    assert_same("d=1 b=4 schedule=uniform range=0", "d=1 b=4");
}

TEST(zero_stepsizes_only_pause_a_cycle)
{
    answer paused = solve(problem_from("d=1 b=1 steps=0,1,0"), 30);
    assert_string_equal(paused.alpha, "1.09082647306631525773408617077");
}

/* Two equal rows make the chain i.i.d.; they sum to 1.0000001 and are scaled exactly. */
TEST(a_matrix_is_normalised_and_its_list_scaled_by_the_shares)
{
    const double rows[] = {0.250000025, 0.750000075, 0.25, 0.75};
    alphacalc_problem *problem = problem_from("d=1 b=4 steps=1,5 eta=1");
    alphacalc_set_array(problem, "transitions", rows, 2, 2);
    answer chain = solve(problem, 25);
    answer iid = solve(problem_from("d=1 b=4 steps=0.25,1.25 weights=1,3"), 25);
    assert_int_equal(chain.status, ALPHACALC_OK);
    assert_string_equal(chain.alpha, iid.alpha);
    assert_string_equal(chain.rho, iid.rho);
}

static void assert_proportional_to_p(const char *steps, int power)
{
    answer small = solve(problem_from("d=1 b=1 schedule=markov steps=%s p=1e-30", steps), 10);
    answer tiny = solve(problem_from("d=1 b=1 schedule=markov steps=%s p=1e-300", steps), 10);
    assert_int_equal(tiny.status, ALPHACALC_OK);
    assert_memory_equal(small.alpha, tiny.alpha, 12);
    assert_int_equal(strtol(small.alpha + 12, NULL, 10) - strtol(tiny.alpha + 12, NULL, 10),
                     270 * power);
}

/* alpha follows the rate at which the chain leaves its top: p, or p^(K - 2) on a ring. */
TEST(alpha_can_be_arbitrarily_small)
{
    assert_proportional_to_p("1,3", 1);
    assert_proportional_to_p("0.5,1,1,3,3", 3);
}

TEST(the_limit_on_alpha_holds)
{
    answer result = solve(problem_from("d=1 b=1 eta=1e-100"), 20);
    assert_int_equal(result.status, ALPHACALC_ABOVE_LIMIT);
    assert_string_equal(result.alpha, "");
    assert_string_equal(result.rho, "-1.0000000000000000000e-100");
}

/* Takes over the problem. */
static void assert_end(alphacalc_problem *problem, double s, int digits, const char *expected)
{
    char eta[SIZE] = "?";
    assert_int_equal(alphacalc_regime_end_digits(problem, s, digits, eta, SIZE),
                     *expected ? ALPHACALC_OK : ALPHACALC_NONE);
    assert_string_equal(eta, expected);
    alphacalc_free(problem);
}

/* At d = b = 1, h(2) = 1 - 2 eta + 3 eta^2. */
TEST(the_variance_ends_where_its_polynomial_says)
{
    assert_end(problem_from("d=1 b=1"), 2, 30, "0.666666666666666666666666666667");
    assert_end(problem_from("d=1 b=1 schedule=iid"), 2, 20, "0.62745098039215686275");
    assert_end(problem_from("d=1 b=1 schedule=iid range=0.2"), 2, 20, "0.60000000000000000000");
    assert_end(problem_from("d=1 b=1 schedule=iid steps=1,3"), 2, 20, "0.53333333333333333333");
    assert_end(problem_from("d=1 b=1 schedule=uniform"), 2, 12, "0.653061224490");
    assert_end(problem_from("d=1 b=1 schedule=uniform range=0.5"), 2, 8, "0.50000000");
    assert_end(problem_from("d=1 b=1 schedule=iid range=1"), 2, 20, "");
    assert_end(problem_from("d=14 b=1"), 2, 2, "0.12"); /* 0.125 */
}

TEST(what_doubles_call_borderline_is_decided)
{
    alphacalc_problem *problem = problem_from("d=1 b=1");
    char eta[SIZE];
    assert_int_equal(alphacalc_regime_end_digits(problem, 0, 30, eta, SIZE), ALPHACALC_OK);
    alphacalc_free(problem);
    assert_memory_equal(eta, "2.42124", 7);
    assert_in_range(eta[25], '0', '8');

    eta[26] = '\0';
    answer before = solve(problem_from("d=1 b=1 eta=%s", eta), 10);
    assert_int_equal(before.status, ALPHACALC_OK);
    assert_true(strtod(before.alpha, NULL) < 1e-23);
    eta[25]++;
    assert_int_equal(solve(problem_from("d=1 b=1 eta=%s", eta), 10).status, ALPHACALC_UNSTABLE);
}

TEST(the_mean_ends_where_alpha_is_one)
{
    alphacalc_problem *problem = problem_from("d=3 b=2 schedule=markov p=0.3 range=0.1");
    char eta[SIZE];
    assert_int_equal(alphacalc_regime_end_digits(problem, 1, 24, eta, SIZE), ALPHACALC_OK);
    alphacalc_set(problem, "eta", eta);
    assert_string_equal(solve(problem, 20).alpha, "1.0000000000000000000");
}

static void count_report(void *reports, double fraction)
{
    assert_true(fraction >= 0 && fraction <= 1);
    ++*(int *)reports;
}

TEST(threads_change_nothing_and_progress_is_reported)
{
    const char *format = "d=1 b=30 schedule=cosine levels=7 eta=1e-7 threads=%d";
    int reports = 0;
    alphacalc_problem *problem = problem_from(format, 1);
    alphacalc_on_progress(problem, count_report, &reports);
    answer alone = solve(problem, 20);
    assert_int_equal(alone.status, ALPHACALC_OK);
    assert_true(reports > 0);
    assert_string_equal(alone.alpha, solve(problem_from(format, 3), 20).alpha);
}

TEST(the_callers_mpfr_state_is_kept)
{
    mpfr_exp_t emax = mpfr_get_emax();
    mpfr_set_emax(20);
    mpfr_clear_flags();
    assert_alpha("d=1 b=1 eta=0.0001", 7, "17954.94");
    assert_int_equal(mpfr_get_emax(), 20);
    assert_int_equal(mpfr_flags_save(), 0);
    mpfr_set_emax(emax);
}

static void assert_refused(const char *options, int digits, const char *cause)
{
    answer result = solve(problem_from("%s", options), digits);
    assert_int_equal(result.status, ALPHACALC_BAD_INPUT);
    assert_non_null(strstr(result.message, cause));
    assert_string_equal(result.alpha, "");
    assert_string_equal(result.rho, "");
}

TEST(bad_input_names_its_cause)
{
    assert_refused("d=1 b=1", 0, "--digits");
    assert_refused("d=1 b=1", 101, "--digits");
    assert_refused("b=1", 10, "--d");
    assert_refused("spectrum=1,2 b=1", 10, "--spectrum");
    assert_refused("d=1 b=1 schedule=cyclic levels=2001", 10, "2,000");
    assert_refused("d=1 b=1 schedule=uniform", 41, "uniform");
    assert_refused("d=1 b=1 schedule=iid eta=0.5 range=0.50000000000000000000001", 10, "--range");
    assert_refused("d=1 b=1 schedule=markov p=1.00000000000000000000001", 10, "--p");

    alphacalc_problem *problem = problem_from("d=1 b=1");
    char alpha[8];
    char rho[8];
    assert_int_equal(alphacalc_solve_digits(problem, 10, alpha, rho, sizeof alpha),
                     ALPHACALC_BAD_INPUT);
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forty_digits_match_the_reference),
        cmocka_unit_test(the_hard_rows_of_the_reference_match),
        cmocka_unit_test(alpha_is_two_at_the_end_of_the_variance),
        cmocka_unit_test(inputs_are_exact_decimals),
        cmocka_unit_test(equivalent_descriptions_give_the_same_digits),
        cmocka_unit_test(zero_stepsizes_only_pause_a_cycle),
        cmocka_unit_test(a_matrix_is_normalised_and_its_list_scaled_by_the_shares),
        cmocka_unit_test(alpha_can_be_arbitrarily_small),
        cmocka_unit_test(the_limit_on_alpha_holds),
        cmocka_unit_test(the_variance_ends_where_its_polynomial_says),
        cmocka_unit_test(what_doubles_call_borderline_is_decided),
        cmocka_unit_test(the_mean_ends_where_alpha_is_one),
        cmocka_unit_test(threads_change_nothing_and_progress_is_reported),
        cmocka_unit_test(the_callers_mpfr_state_is_kept),
        cmocka_unit_test(bad_input_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
