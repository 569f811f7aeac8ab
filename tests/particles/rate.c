/* The sampled rate and the tail index. tests/bench/particles_coverage.c counts misses at length.
 */
#include "problem/problem.h"
#include "support/check.h"

#include "features/features.h"
#include "particles/cases.h"
#include "support/reference.h"

#include <gsl/gsl_randist.h>
#include <string.h>

/* Dozens of 99% intervals are checked one by one, so each gets half as much again: about four
 * standard deviations. Another test counts how often they cover as they are. */
#define assert_reaches(estimate, truth, slack)                                                     \
    assert_covers(estimate, truth, (estimate).error / 2 + (slack))

static alphacalc_estimate solve(alphacalc_problem *problem)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    if (alphacalc_solve(problem, &alpha, &rho) != ALPHACALC_OK) {
        fail_msg("%s", alphacalc_message(problem));
    }
    return alpha;
}

/* Frees the problem. */
static alphacalc_status status_of(alphacalc_problem *problem)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
    alphacalc_free(problem);
    return status;
}

/* One evaluation, at the first effort. */
static growth rate_at(alphacalc_problem *problem, double s)
{
    const setting *run = NULL;
    rate *source = NULL;
    growth result = {0};
    assert_int_equal(setting_of(problem, &run), ALPHACALC_OK);
    assert_int_equal(run->model->open_rate(run, &source), ALPHACALC_OK);
    source->value_matters = true;
    assert_int_equal(source->evaluate(source, s, &result), ALPHACALC_OK);
    source->destroy(source);
    return result;
}

static void check_row(const reference_row *row)
{
    alphacalc_estimate alpha = solve(row->problem);
    assert_reaches(alpha, row->alpha, 0.001);
    assert_true(alpha.error <= 0.01 * alpha.value);
}

TEST(reference_rows_are_met_within_one_percent)
{
    assert_true(each_reference_row("spectra.csv", check_row) > 0);
}

TEST(known_indices_are_covered)
{
    for (size_t i = 0; i < known_case_count; i++) {
        alphacalc_problem *problem = problem_with(known_cases[i].rows, known_cases[i].options);
        alphacalc_set_number(problem, "tol", 0.03);
        alphacalc_estimate alpha = solve(problem);
        assert_reaches(alpha, known_cases[i].alpha, known_cases[i].slack);
        alphacalc_free(problem);
    }
}

TEST(a_flat_spectrum_matches_quadrature)
{
    static const struct {
        size_t d;
        const char *options;
        double s;
    } trials[] = {
        {1, "b=1 eta=2", 0.5},
        {1, "b=1 eta=0.01", 180},
        {20, "b=4 eta=0.03", 200},
        {300, "b=8 eta=0.04", 90},
        {3, "b=1e9 eta=1.8", 6e7},
        {5, "b=32 eta=0.2 schedule=uniform", 150},
        {5, "b=32 eta=1.5 schedule=cosine levels=300", 5},
        {6, "b=2 schedule=cyclic steps=0,0.9,0.1 durations=3,1,7", 3},
        {6, "b=2 schedule=iid steps=0,0.9,0.1,5 weights=3,1,7,0", 3},
        {10, "b=4 eta=0.4 schedule=markov p=1e-4", 3},
        {10, "b=4 eta=0.4 schedule=markov p=1 levels=7", 6},
        {10, "b=4 eta=0.4 schedule=markov p=0.3 levels=12", 5},
    };
    for (size_t i = 0; i < LENGTH(trials); i++) {
        alphacalc_problem *flat = problem_with((recipe){0, trials[i].d, 0, 0}, trials[i].options);
        alphacalc_problem *isotropic = problem_from("%s d=%zu", trials[i].options, trials[i].d);
        growth found = rate_at(flat, trials[i].s);
        growth truth = rate_at(isotropic, trials[i].s);
        assert_reaches(found, truth.value, found.rounding);
        assert_true(found.error < 0.1 * trials[i].s * fabs(truth.slope));
        found = rate_at(flat, 0);
        truth = rate_at(isotropic, 0);
        assert_reaches(found, truth.value, found.rounding);
        alphacalc_free(flat);
        alphacalc_free(isotropic);
    }
}

/* The small stepsize puts the moment on the slowest axis, and the large one on the fastest. */
TEST(the_sampled_rate_meets_the_exact_one_at_two)
{
    static const recipe rows[] = {{0, 4, 5, 0}, {40, 3, 0.2, 0.1}};
    static const char *const options[] = {
        "b=2",
        "b=200 schedule=uniform",
        "b=3 schedule=cyclic steps=1,9,2,0,5",
        "b=3 schedule=markov p=0.7 levels=4",
    };
    for (size_t trial = 0; trial < 4 * LENGTH(options); trial++) {
        alphacalc_problem *problem = problem_with(rows[trial % 2], options[trial / 4]);
        double eta = (trial % 4 < 2 ? 0.3 : 2) / (trial % 2 ? 4 : 1);
        alphacalc_set_number(problem, "eta", eta);
        growth found = rate_at(problem, 2 + 1e-9);
        assert_reaches(found, rate_at(problem, 2).value, 0);
        assert_true(found.error < 0.2 * fabs(found.value) + 0.02 * eta);
        alphacalc_free(problem);
    }
}

/* For any unit v, lambda(s) is at least E (v . M v)^s. Along the longest of many rows in many
 * dimensions that is far more than ordinary directions show. */
TEST(the_longest_row_is_not_lost)
{
    enum { COUNT = 2000, COLUMNS = 60 };
    static double table[COUNT][COLUMNS];
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 3, 0);
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t j = 0; j < COLUMNS; j++) {
            table[i][j] = i == 0 ? 1.5 : gsl_ran_gaussian(generator, 1);
        }
    }
    /* The first row takes t |a|^2 = 2.7 along itself; the others take about t each. */
    const double t = 0.02;
    const double s = 11;
    double bound = 0;
    for (unsigned k = 0; k <= 8; k++) {
        double rest = (8 - k) * t;
        bound += gsl_ran_binomial_pdf(k, 1. / COUNT, 8) * pow(fabs(1 - 2.7 * k - 0.9 * rest), s);
    }
    alphacalc_problem *problem = problem_with_table(table[0], COUNT, COLUMNS, "b=8 eta=0.16");
    growth found = rate_at(problem, s);
    assert_true(found.value + found.error > log(bound) && found.error < 0.2);
    alphacalc_free(problem);
}

/* The first axis alone would give alpha = 18.03. The other 200 bring it down to 8, but so gently
 * that eight digits of the rate would be needed to place it. The bracket must hold it all the same.
 */
TEST(a_flat_bulk_is_not_hidden_by_a_steep_axis)
{
    double spectrum[201];
    for (size_t i = 0; i < LENGTH(spectrum); i++) {
        spectrum[i] = i == 0 ? 1 : 0.1;
    }
    alphacalc_problem *problem = problem_from("b=1 eta=0.09379308 budget=1");
    alphacalc_set_array(problem, "spectrum", spectrum, LENGTH(spectrum), 1);
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_INACCURATE);
    assert_true(problem->caller.known.low <= 8 && 8 <= problem->caller.known.high);
    alphacalc_free(problem);
}

/* On a line with a^2 = 1 or 4, a batch is a binomial count. */
static double line_rate(double b, double eta, double s)
{
    double sum = -INFINITY;
    for (unsigned k = 0; k <= (unsigned)b; k++) {
        double log_chance = log_gamma(b + 1) - log_gamma(k + 1) - log_gamma(b - k + 1) +
                            k * log(0.25) + (b - k) * log(0.75);
        sum = log_add(sum, log_chance + s * log(fabs(1 - eta * (1 + 3 * k / b))));
    }
    return sum;
}

/* From just above the stepsize at which the tail turns light, to batches far beyond the rows. */
TEST(a_table_on_a_line_matches_the_binomial_sum)
{
    static const double table[] = {1, -1, 1, 2};
    static const double trials[][2] = {{1, 0.5001}, {8, 0.51}, {100, 0.6}, {1e6, 1.1}};
    for (size_t i = 0; i < LENGTH(trials); i++) {
        alphacalc_problem *problem = problem_with_table(table, 4, 1, "");
        alphacalc_set_number(problem, "b", trials[i][0]);
        alphacalc_set_number(problem, "eta", trials[i][1]);
        alphacalc_estimate alpha = solve(problem);
        assert_true(line_rate(trials[i][0], trials[i][1], alpha.value - 1.5 * alpha.error) < 0);
        assert_true(line_rate(trials[i][0], trials[i][1], alpha.value + 1.5 * alpha.error) > 0);
        alphacalc_free(problem);
    }
}

TEST(a_tail_is_light_exactly_when_no_batch_stretches)
{
    static const double plane[] = {2, 0, 1, 1, 0, 1};
    static const double line[] = {2, -1.9};
    assert_int_equal(status_of(problem_with_table(plane, 3, 2, "b=2 eta=0.5")), ALPHACALC_LIGHT);
    assert_int_equal(status_of(problem_with_table(plane, 3, 2, "b=2 eta=0.505")), ALPHACALC_OK);
    assert_int_equal(status_of(problem_with_table(plane, 3, 2, "b=2 eta=9")), ALPHACALC_UNSTABLE);
    assert_int_equal(status_of(problem_with_table(line, 2, 1, "b=1 steps=0.2,0.6")),
                     ALPHACALC_LIGHT);
    assert_int_equal(status_of(problem_with_table(line, 2, 1, "b=1 steps=0.2,0.6 schedule=iid")),
                     ALPHACALC_OK);
}

/* Just below the stepsize sought, log lambda is flat at -4e-6 eta, which must not pass for 0. */
TEST(tuning_is_not_misled_by_a_slow_axis)
{
    for (int seed = 1; seed <= 3; seed++) {
        alphacalc_problem *problem = problem_from("spectrum=1,0.5,0.1,1e-6 b=1 seed=%d", seed);
        alphacalc_estimate eta;
        assert_int_equal(alphacalc_tune(problem, "eta", 4, &eta), ALPHACALC_OK);
        assert_reaches(eta, 0.3743732515, 1e-6);
        alphacalc_free(problem);
    }
}

/* Computed eigenvalues that should be zero often come out like this. */
TEST(an_axis_slower_than_rounding_leaves_alpha_alone)
{
    alphacalc_problem *problem = problem_from("spectrum=1,0.5,0.1,1e-17 b=1 eta=0.3743732515");
    alphacalc_estimate alpha = solve(problem);
    assert_reaches(alpha, 4, 0);
    for (int s = 0; s <= 2; s++) {
        growth found = rate_at(problem, s);
        assert_true(found.value + total_error(&found) < 0 && found.value > -1e-16);
    }
    alphacalc_free(problem);
}

/* At a rate of 1%, four or more misses in 60 have a chance of 0.3%. */
TEST(intervals_cover_at_the_least_effort)
{
    int misses = 0;
    for (int seed = 0; seed < 60; seed++) {
        alphacalc_problem *problem =
            problem_from("spectrum=1,0.5,0.1 b=1 eta=0.3743732515 samples=1 seed=%d", seed);
        growth found = rate_at(problem, 4);
        misses += fabs(found.value) > found.error;
        assert_true(found.error < 0.05);
        alphacalc_free(problem);
    }
    assert_in_range(misses, 0, 3);
}

static void count_report(void *context, double fraction)
{
    assert_true(fraction >= 0 && fraction <= 1);
    ++*(int *)context;
}

TEST(the_seed_decides_the_result_and_threads_do_not)
{
    for (size_t count = 0; count <= 30; count += 30) {
        alphacalc_problem *problem =
            problem_with((recipe){count, 9, 0.7, 0.1}, "b=2 schedule=markov p=0.3 threads=1");
        int reports = 0;
        alphacalc_on_progress(problem, count_report, &reports);
        double alone = rate_at(problem, 3).value;
        assert_true(reports > 0);
        alphacalc_set(problem, "threads", "3");
        assert_near(rate_at(problem, 3).value, alone, 0);
        alphacalc_set(problem, "seed", "2");
        assert_true(rate_at(problem, 3).value != alone);
        alphacalc_free(problem);
    }
}

TEST(a_cycle_too_long_to_follow_is_refused_with_advice)
{
    alphacalc_problem *problem = problem_from("spectrum=1,0.5 b=2 steps=0.1,0.7 durations=1e8,1e8");
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_INACCURATE);
    assert_non_null(strstr(alphacalc_message(problem), "shorten the cycle"));
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reference_rows_are_met_within_one_percent),
        cmocka_unit_test(known_indices_are_covered),
        cmocka_unit_test(a_flat_spectrum_matches_quadrature),
        cmocka_unit_test(the_sampled_rate_meets_the_exact_one_at_two),
        cmocka_unit_test(the_longest_row_is_not_lost),
        cmocka_unit_test(a_flat_bulk_is_not_hidden_by_a_steep_axis),
        cmocka_unit_test(a_table_on_a_line_matches_the_binomial_sum),
        cmocka_unit_test(a_tail_is_light_exactly_when_no_batch_stretches),
        cmocka_unit_test(tuning_is_not_misled_by_a_slow_axis),
        cmocka_unit_test(an_axis_slower_than_rounding_leaves_alpha_alone),
        cmocka_unit_test(intervals_cover_at_the_least_effort),
        cmocka_unit_test(the_seed_decides_the_result_and_threads_do_not),
        cmocka_unit_test(a_cycle_too_long_to_follow_is_refused_with_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
