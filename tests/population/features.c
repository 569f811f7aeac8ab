/* Preparing a spectrum or a table. */
#include "support/check.h"

#include "features/features.h"
#include "population/cases.h"
#include "problem/problem.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t dimension;
    double total_variance, variance_end;
} summary;

/* Frees the problem. */
static summary summarize(alphacalc_problem *problem)
{
    const setting *run = NULL;
    alphacalc_set_number(problem, "b", 3);
    assert_int_equal(setting_of(problem, &run), ALPHACALC_OK);
    summary result = {features_dimension(run->features), features_variance(run), NAN};
    assert_int_equal(features_variance_end(run, &result.variance_end), ALPHACALC_OK);
    alphacalc_free(problem);
    return result;
}

static void assert_alike(summary actual, summary expected)
{
    assert_int_equal(actual.dimension, expected.dimension);
    assert_near(actual.total_variance / expected.total_variance, 1, 1e-12);
    assert_near(actual.variance_end / expected.variance_end, 1, 1e-12);
}

static void assert_refused(alphacalc_problem *problem, const char *cause)
{
    assert_int_equal(alphacalc_validate(problem), ALPHACALC_BAD_INPUT);
    assert_non_null(strstr(alphacalc_message(problem), cause));
    alphacalc_free(problem);
}

TEST(zero_eigenvalues_and_order_do_not_matter)
{
    summary plain = summarize(problem_from("spectrum=4,2,0.5"));
    assert_near(plain.total_variance, 6.5, 0);
    assert_alike(summarize(problem_from("spectrum=0,0.5,4,0,2")), plain);
}

TEST(a_flat_spectrum_ends_where_isotropic_data_does)
{
    assert_near(summarize(problem_from("spectrum=4,4,4,4,4")).variance_end, 6. / (4 * 9), 1e-15);
}

/* Four columns that hold a rotated copy of two, with one repeated and one zero. */
TEST(collinear_columns_are_reduced_to_their_span)
{
    enum { COUNT = 50 };
    double *narrow = make_rows((recipe){COUNT, 2, 0.5, 0.2});
    double wide[COUNT][4] = {{0}};
    for (size_t i = 0; i < COUNT; i++) {
        wide[i][0] = wide[i][3] = (0.6 * narrow[2 * i] + 0.8 * narrow[2 * i + 1]) * M_SQRT1_2;
        wide[i][2] = 0.8 * narrow[2 * i] - 0.6 * narrow[2 * i + 1];
    }
    assert_alike(summarize(problem_with_table(wide[0], COUNT, 4, "")),
                 summarize(problem_with_table(narrow, COUNT, 2, "")));
    free(narrow);
}

TEST(few_rows_span_few_dimensions)
{
    assert_int_equal(summarize(problem_with((recipe){3, 40, 1, 0.1}, "")).dimension, 3);
}

TEST(standardizing_forgets_origins_units_and_constant_columns)
{
    enum { COUNT = 50 };
    double *plain = make_rows((recipe){COUNT, 2, 0.5, 0.2});
    double shifted[COUNT][3];
    for (size_t i = 0; i < COUNT; i++) {
        shifted[i][0] = 1e95 * (plain[2 * i] + 7);
        shifted[i][1] = 0.1;
        shifted[i][2] = -1e-250 * plain[2 * i + 1];
    }
    summary expected = summarize(problem_with_table(plain, COUNT, 2, "standardize=true"));
    assert_near(expected.total_variance, 2, 1e-14);
    assert_alike(summarize(problem_with_table(shifted[0], COUNT, 3, "standardize=true")), expected);
    free(plain);
}

/* Repeating the rows makes it worth tabulating their fourth moments. */
TEST(tabulated_moments_agree_with_a_pass_over_the_rows)
{
    enum { COUNT = 9, COLUMNS = 6, CELLS = COUNT * COLUMNS, COPIES = 1000 };
    double *once = make_rows((recipe){COUNT, COLUMNS, 0.8, 0.2});
    double *repeated = calloc(COPIES, sizeof(double[CELLS]));
    for (size_t i = 0; i < COPIES; i++) {
        memcpy(repeated + i * CELLS, once, sizeof(double[CELLS]));
    }
    assert_alike(summarize(problem_with_table(repeated, (size_t)COPIES * COUNT, COLUMNS, "")),
                 summarize(problem_with_table(once, COUNT, COLUMNS, "")));
    free(once);
    free(repeated);
}

TEST(rows_that_never_move_are_bad_input)
{
    const double zeros[] = {0, 0, 0, 0};
    const double constant[] = {0.1, 3, 0.1, 3, 0.1, 3};
    const double tiny[] = {1e-150, 3e-150};
    assert_refused(problem_from("spectrum=0,0 b=1"), "zeros");
    assert_refused(problem_with_table(zeros, 2, 2, "b=1"), "zeros");
    assert_refused(problem_with_table(constant, 3, 2, "b=1 standardize=true"), "constant");
    assert_refused(problem_with_table(tiny, 2, 1, "b=1"), "1e-200");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zero_eigenvalues_and_order_do_not_matter),
        cmocka_unit_test(a_flat_spectrum_ends_where_isotropic_data_does),
        cmocka_unit_test(collinear_columns_are_reduced_to_their_span),
        cmocka_unit_test(few_rows_span_few_dimensions),
        cmocka_unit_test(standardizing_forgets_origins_units_and_constant_columns),
        cmocka_unit_test(tabulated_moments_agree_with_a_pass_over_the_rows),
        cmocka_unit_test(rows_that_never_move_are_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
