/* Problems on which a plain population of particles is confidently wrong, or never answers. */
#include "particles/cases.h"
#include "problem/problem.h"
#include "support/check.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>

typedef struct {
    alphacalc_status status;
    alphacalc_estimate alpha, rho;
} answer;

/* Frees the problem. */
static answer answer_to(alphacalc_problem *problem)
{
    answer found = {0};
    found.status = alphacalc_solve(problem, &found.alpha, &found.rho);
    alphacalc_free(problem);
    return found;
}

/* A table with so many rows along each axis, and noise in every cell. */
static alphacalc_problem *on_axes(size_t d, const size_t *counts, const double *lengths,
                                  double noise, const char *options)
{
    size_t total = 0;
    for (size_t j = 0; j < d; j++) {
        total += counts[j];
    }
    double *table = calloc(total * d, sizeof *table);
    assert_non_null(table);
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 5, 0);
    for (size_t j = 0, i = 0; j < d; j++) {
        for (size_t k = 0; k < counts[j]; k++, i++) {
            table[i * d + j] = lengths[j];
        }
    }
    for (size_t i = 0; i < total * d; i++) {
        table[i] += noise * gsl_ran_gaussian(generator, 1);
    }
    alphacalc_problem *problem = problem_with_table(table, total, d, options);
    free(table);
    return problem;
}

/* The first step all but zeroes the top axis, and the second overshoots it. */
TEST(a_cycle_whose_tail_rests_on_rare_large_batches)
{
    answer found = answer_to(problem_from("spectrum=1,0.5,0.1 b=1000 steps=1,5.910124592"));
    assert_covers(found.alpha, 8, 0);
    found = answer_to(problem_from("spectrum=1,0.5,0.1 b=1000 steps=1,5.9"));
    assert_near(found.alpha.value, 9, 1);
}

/* The third axis has neither the top variance nor the longest row. Noise of 1e-5 joins the axes
 * into one block, which is sampled, and moves alpha by less than 0.01. */
TEST(a_tail_on_an_inconspicuous_axis)
{
    static const size_t counts[] = {25, 4, 2, 2};
    static const double lengths[] = {1, 2.4, 2.7, 2.5};
    for (int is_noisy = 0; is_noisy < 2; is_noisy++) {
        alphacalc_problem *problem = on_axes(4, counts, lengths, is_noisy * 1e-5, "b=64 eta=2.04");
        alphacalc_estimate log_rate;
        assert_int_equal(alphacalc_rate(problem, 8, &log_rate, NULL), ALPHACALC_OK);
        assert_covers(log_rate, 1.012859, is_noisy ? 0.005 : 1e-6);
        answer found = answer_to(problem);
        assert_covers(found.alpha, 6.023778, is_noisy ? 0.01 : 1e-6);
    }
}

/* The norm of a vector that is spread over all axes grows for a long time, though each shrinks. */
TEST(many_axes_that_never_mix)
{
    enum { D = 200 };
    size_t counts[D];
    double lengths[D];
    for (size_t j = 0; j < D; j++) {
        counts[j] = 1;
        lengths[j] = 1;
    }
    answer found = answer_to(on_axes(D, counts, lengths, 0, "b=8 eta=15.817"));
    assert_covers(found.alpha, 0.313605, 1e-6);
    assert_covers(found.rho, -1.469e-4, 1e-7);
}

TEST(an_axis_that_underflows_within_a_cycle_decides_rho)
{
    answer found = answer_to(on_axes(2, (const size_t[]){1, 1}, (const double[]){1, 0.3}, 0,
                                     "b=16 steps=1.8,6 durations=1000,1000"));
    assert_covers(found.rho, -0.201876, 1e-6);
}

TEST(a_step_that_solves_the_problem_has_rho_minus_infinity)
{
    answer found = answer_to(problem_with_table((const double[]){2}, 1, 1, "b=1 eta=0.25"));
    assert_int_equal(found.status, ALPHACALC_LIGHT);
    assert_true(found.rho.value == -INFINITY);
}

TEST(a_tiny_stepsize_is_above_the_limit)
{
    assert_int_equal(answer_to(problem_from("spectrum=1,0.5 b=4 eta=1e-14")).status,
                     ALPHACALC_ABOVE_LIMIT);
}

/* The truth is the root of a binomial sum on the second axis. */
TEST(one_long_row_among_a_thousand)
{
    for (int is_noisy = 0; is_noisy < 2; is_noisy++) {
        answer found = answer_to(on_axes(2, (const size_t[]){999, 1}, (const double[]){1, 30},
                                         is_noisy * 1e-6, "b=8 eta=0.0175"));
        double rates[2] = {0, 0};
        for (unsigned k = 0; k <= 8; k++) {
            for (int side = 0; side < 2; side++) {
                double s = found.alpha.value + (2 * side - 1) * (found.alpha.error + 1e-4);
                rates[side] +=
                    gsl_ran_binomial_pdf(k, 0.001, 8) * pow(fabs(1 - 0.0175 * 900 * k / 8), s);
            }
        }
        assert_true(rates[0] < 1 && rates[1] > 1);
    }
}

/* The truths are those of the step's operator on polynomials of degree 24, 40 and 16. */
TEST(a_tail_that_rests_on_a_run_of_different_rows)
{
    static const struct {
        double table[12];
        size_t count;
        const char *options;
        double alpha;
    } trials[] = {
        {{0.88, 0.3, 0.88, -0.48, -0.9, 0.05}, 3, "b=1 steps=2.48755,1.72215 tol=0.05", 24},
        {{-1.56, -0.22, 0.47, 1.91, -1.14, -1.08, -0.28, -0.21, 0.9, 0.56, -0.64, 0.55},
         6,
         "b=1 steps=0.392677,0.542269 tol=0.03",
         40},
        {{0.94, -0.58, 0.21, -0.95}, 2, "b=1 eta=1.6729075", 16},
    };
    for (size_t i = 0; i < LENGTH(trials); i++) {
        answer found =
            answer_to(problem_with_table(trials[i].table, trials[i].count, 2, trials[i].options));
        assert_covers(found.alpha, trials[i].alpha, 0.01);
    }
}

/* Near alpha, the batches that carry the moment jump from ordinary ones to huge ones. */
TEST(a_flat_spectrum_with_two_kinds_of_batch)
{
    enum { D = 60 };
    double spectrum[D];
    for (size_t i = 0; i < D; i++) {
        spectrum[i] = 1;
    }
    alphacalc_problem *problem = problem_from("b=6 eta=0.154434");
    alphacalc_set_array(problem, "spectrum", spectrum, D, 1);
    answer found = answer_to(problem);
    assert_covers(found.alpha, alpha_of("d=60 b=6 eta=0.154434").value, 0);
}

/* With b = n the batch is close to the whole table, whose top variance sets rho. */
TEST(a_huge_batch_far_past_stability)
{
    enum { COUNT = 20000, COLUMNS = 3 };
    double *table = calloc((size_t)COUNT * COLUMNS, sizeof *table);
    assert_non_null(table);
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 6, 0);
    for (size_t i = 0; i < (size_t)COUNT * COLUMNS; i++) {
        table[i] = gsl_ran_gaussian(generator, i % COLUMNS ? 0.1 : 1);
    }
    double top = 0;
    for (size_t i = 0; i < COUNT; i++) {
        top += square(table[i * COLUMNS]) / COUNT;
    }
    answer found = answer_to(problem_with_table(table, COUNT, COLUMNS, "b=20000 eta=50"));
    assert_int_equal(found.status, ALPHACALC_UNSTABLE);
    assert_covers(found.rho, log(50 * top - 1), 1e-3);
    free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_whose_tail_rests_on_rare_large_batches),
        cmocka_unit_test(a_tail_on_an_inconspicuous_axis),
        cmocka_unit_test(many_axes_that_never_mix),
        cmocka_unit_test(an_axis_that_underflows_within_a_cycle_decides_rho),
        cmocka_unit_test(a_step_that_solves_the_problem_has_rho_minus_infinity),
        cmocka_unit_test(a_tiny_stepsize_is_above_the_limit),
        cmocka_unit_test(one_long_row_among_a_thousand),
        cmocka_unit_test(a_tail_that_rests_on_a_run_of_different_rows),
        cmocka_unit_test(a_flat_spectrum_with_two_kinds_of_batch),
        cmocka_unit_test(a_huge_batch_far_past_stability),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
