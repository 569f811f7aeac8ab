/* Preparing a spectrum or a table. */
#include "support/check.h"

#include "features/dense_moment.h"
#include "features/rows.h"
#include "problem/problem.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t dimension;
    double total_variance, variance_end;
} summary;

/* Correlated columns with heavy tails. The caller frees it. */
static double *draw_table(size_t count, size_t columns)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, count, columns);
    double *table = calloc(count * columns, sizeof *table);
    assert_non_null(table);
    for (size_t i = 0; i < count * columns; i++) {
        table[i] = gsl_ran_tdist(generator, 5) + (i % columns ? table[i - 1] / 2 : 0);
    }
    return table;
}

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
    double *narrow = draw_table(COUNT, 2);
    double wide[COUNT][4] = {{0}};
    for (size_t i = 0; i < COUNT; i++) {
        wide[i][0] = wide[i][3] = (0.6 * narrow[2 * i] + 0.8 * narrow[2 * i + 1]) * M_SQRT1_2;
        wide[i][2] = 0.8 * narrow[2 * i] - 0.6 * narrow[2 * i + 1];
    }
    assert_alike(summarize(problem_on_table(wide[0], COUNT, 4, "")),
                 summarize(problem_on_table(narrow, COUNT, 2, "")));
    free(narrow);
}

TEST(few_rows_span_few_dimensions)
{
    double *table = draw_table(3, 40);
    assert_int_equal(summarize(problem_on_table(table, 3, 40, "")).dimension, 3);
    free(table);
}

TEST(standardizing_forgets_origins_units_and_constant_columns)
{
    enum { COUNT = 50 };
    double *plain = draw_table(COUNT, 2);
    double shifted[COUNT][3];
    for (size_t i = 0; i < COUNT; i++) {
        shifted[i][0] = 1e95 * (plain[2 * i] + 7);
        shifted[i][1] = 0.1;
        shifted[i][2] = -1e-250 * plain[2 * i + 1];
    }
    summary expected = summarize(problem_on_table(plain, COUNT, 2, "standardize=true"));
    assert_near(expected.total_variance, 2, 1e-14);
    assert_alike(summarize(problem_on_table(shifted[0], COUNT, 3, "standardize=true")), expected);
    free(plain);
}

/* Repeating the rows makes it worth tabulating their fourth moments. */
TEST(tabulated_moments_agree_with_a_pass_over_the_rows)
{
    enum { COUNT = 30, COLUMNS = 24, CELLS = COUNT * COLUMNS, COPIES = 100 };
    double *once = draw_table(COUNT, COLUMNS);
    double *repeated = calloc(COPIES, sizeof(double[CELLS]));
    for (size_t i = 0; i < COPIES; i++) {
        memcpy(repeated + i * CELLS, once, sizeof(double[CELLS]));
    }
    assert_alike(summarize(problem_on_table(repeated, (size_t)COPIES * COUNT, COLUMNS, "")),
                 summarize(problem_on_table(once, COUNT, COLUMNS, "")));
    free(once);
    free(repeated);
}

TEST(the_intercept_is_a_column_of_ones_that_is_not_standardized)
{
    const double raw[] = {1, 3, 1, 3};
    const double with_ones[] = {1, 1, 3, 1, 1, 1, 3, 1};
    const double centred[] = {-1, 1, 1, 1, -1, 1, 1, 1};
    assert_alike(summarize(problem_on_table(raw, 4, 1, "intercept=true")),
                 summarize(problem_on_table(with_ones, 4, 2, "")));
    assert_alike(summarize(problem_on_table(raw, 4, 1, "intercept=true standardize=true")),
                 summarize(problem_on_table(centred, 4, 2, "")));
}

/* Rows of a Hadamard matrix, whose columns are scaled by powers of 2 and mixed by another. Every
 * entry is exact, and the variances span 13 digits. */
TEST(small_principal_axes_have_relative_accuracy)
{
    enum { SIZE = 4, BITS = 7 };
    double table[SIZE][SIZE] = {{0}};
    for (unsigned cell = 0; cell < SIZE * SIZE * SIZE; cell++) {
        unsigned i = cell / SIZE / SIZE;
        unsigned j = cell / SIZE % SIZE;
        unsigned k = cell % SIZE;
        table[i][j] += ldexp(__builtin_parity((i ^ j) & k) ? -0.5 : 0.5, -BITS * (int)k);
    }
    call_context caller = {0};
    features *rows = NULL;
    assert_int_equal(features_from_table(&caller, (const double *)table, SIZE, SIZE, &rows),
                     ALPHACALC_OK);
    assert_int_equal(rows->dimension, SIZE);
    for (int k = 0; k < SIZE; k++) {
        assert_near(ldexp(rows->unit * rows->spectrum[k], 2 * BITS * k), 1, rows->rounding[k]);
        assert_true(rows->rounding[k] < 1e-8);
    }
    features_release(rows);
}

/* Their products underflow, on which an eigensolver can fail to return. */
TEST(columns_of_1e_minus_160_are_left_out)
{
    enum { COUNT = 10 };
    double *table = draw_table(COUNT, COUNT);
    double first[COUNT];
    for (size_t i = 0; i < (size_t)COUNT * COUNT; i++) {
        table[i] *= i % COUNT ? 1e-160 : 1;
        first[i / COUNT] = table[i - i % COUNT];
    }
    assert_alike(summarize(problem_on_table(table, COUNT, COUNT, "")),
                 summarize(problem_on_table(first, COUNT, 1, "")));
    free(table);
}

/* Overlapping bumps, whose variances fall smoothly through every rounding. */
TEST(radial_basis_features_do_not_depend_on_the_order_of_their_columns)
{
    enum { COUNT = 200, COLUMNS = 40 };
    static double tables[2][COUNT * COLUMNS];
    for (int narrowness = 1; narrowness <= 4096; narrowness *= 4) {
        for (size_t i = 0; i < COUNT; i++) {
            for (size_t j = 0; j < COLUMNS; j++) {
                tables[0][i * COLUMNS + j] = tables[1][i * COLUMNS + j * 7 % COLUMNS] =
                    exp(-narrowness * square((double)i / COUNT - (double)j / COLUMNS));
            }
        }
        assert_alike(summarize(problem_on_table(tables[0], COUNT, COLUMNS, "")),
                     summarize(problem_on_table(tables[1], COUNT, COLUMNS, "")));
    }
}

TEST(threads_do_not_change_a_bit)
{
    enum { COUNT = 4000, COLUMNS = 100 };
    double *table = draw_table(COUNT, COLUMNS);
    assert_near(summarize(problem_on_table(table, COUNT, COLUMNS, "threads=3")).variance_end,
                summarize(problem_on_table(table, COUNT, COLUMNS, "threads=1")).variance_end, 0);
    free(table);
}

TEST(rows_that_never_move_are_bad_input)
{
    const double zeros[] = {0, 0, 0, 0};
    const double constant[] = {0.1, 3, 0.1, 3, 0.1, 3};
    const double tiny[] = {1e-150, 3e-150};
    assert_refused(problem_from("spectrum=0,0 b=1"), "zeros");
    assert_refused(problem_on_table(zeros, 2, 2, "b=1"), "zeros");
    assert_refused(problem_on_table(constant, 3, 2, "b=1 standardize=true"), "constant");
    assert_refused(problem_on_table(tiny, 2, 1, "b=1"), "1e-200");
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
        cmocka_unit_test(the_intercept_is_a_column_of_ones_that_is_not_standardized),
        cmocka_unit_test(small_principal_axes_have_relative_accuracy),
        cmocka_unit_test(columns_of_1e_minus_160_are_left_out),
        cmocka_unit_test(radial_basis_features_do_not_depend_on_the_order_of_their_columns),
        cmocka_unit_test(threads_do_not_change_a_bit),
        cmocka_unit_test(rows_that_never_move_are_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
