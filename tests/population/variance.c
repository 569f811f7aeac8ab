/* The exact lambda(2). */
#include "support/check.h"

#include "population/cases.h"
#include "support/reference.h"

#include <gsl/gsl_eigen.h>
#include <stdio.h>
#include <stdlib.h>

/* Frees the problem. */
static alphacalc_estimate variance_rate(alphacalc_problem *problem)
{
    alphacalc_estimate result;
    assert_int_equal(alphacalc_rate(problem, 2, &result, NULL), ALPHACALC_OK);
    assert_true(result.error < 1e-9);
    alphacalc_free(problem);
    return result;
}

/* Frees the problem. */
static void assert_rate(alphacalc_problem *problem, double truth, double slack)
{
    alphacalc_estimate found = variance_rate(problem);
    assert_covers(found, truth, slack);
}

static void check_row(const reference_row *row)
{
    if (row->alpha == 2) {
        assert_near(variance_rate(alphacalc_copy(row->problem)).value, 0, 2e-9);
    }
}

TEST(it_is_one_on_the_reference_rows)
{
    assert_true(each_reference_row("spectra.csv", check_row) > 0);
}

TEST(a_flat_spectrum_matches_isotropic_data)
{
    static const char *const schedules[] = {
        "schedule=constant",
        "schedule=uniform",
        "schedule=iid steps=0,1,2,9 weights=1,3,2,0",
        "schedule=cyclic steps=0,3,1 durations=2,1,5",
        "schedule=cosine levels=3000",
        "schedule=markov p=1e-6",
        "schedule=markov p=1 levels=5",
        "schedule=markov p=0.6 levels=11",
        "schedule=markov p=0.2 levels=40",
    };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (size_t trial = 0; trial < 10 * LENGTH(schedules); trial++) {
        size_t d = 1 + gsl_rng_uniform_int(generator, 12);
        double b = floor(log_uniform(generator, 1, trial % 2 ? 1e9 : 30));
        double eta = log_uniform(generator, 1e-3, 3) * 2 * b / ((double)d + b + 1);
        char options[160];
        snprintf(options, sizeof options, "%s b=%.0f eta=%.17g",
                 schedules[trial % LENGTH(schedules)], b, eta);
        alphacalc_estimate truth = variance_rate(problem_from("%s d=%zu", options, d));
        assert_rate(problem_with((recipe){0, d, 0, 0}, options), truth.value, truth.error);
    }
}

/* The variance ends where the sum of eta l / (2b - (b + 1) eta l) is 1. */
TEST(the_default_stepsize_solves_the_secular_equation)
{
    for (int decay = 1; decay <= 4; decay++) {
        alphacalc_problem *problem = problem_with((recipe){0, 10000, decay, 0}, "b=5");
        assert_int_equal(alphacalc_validate(problem), ALPHACALC_OK);
        double eta = alphacalc_get(problem, "eta")->number / 0.9;
        double sum = 0;
        for (int k = 10000; k > 0; k--) {
            sum += eta / (10 * pow(k, decay) - 6 * eta);
        }
        assert_near(sum, 1, 1e-13);
        alphacalc_set_number(problem, "eta", eta * (1 + 1e-9));
        alphacalc_estimate beyond = variance_rate(problem);
        assert_true(beyond.value > beyond.error && beyond.value < 4e-9);
    }
}

enum { COUNT = 7, COLUMNS = 3, SQUARE = COLUMNS * COLUMNS, STATES = 4, SIZE = STATES * SQUARE };

/* Entry (row, column) of E M (x) M, over every batch of two rows. */
static double kronecker(const double *table, double eta, size_t row, size_t column)
{
    double sum = 0;
    for (size_t pair = 0; pair < (size_t)COUNT * COUNT; pair++) {
        const double *first = table + pair / COUNT * COLUMNS;
        const double *second = table + pair % COUNT * COLUMNS;
        double product = 1;
        for (size_t divisor = 1; divisor <= COLUMNS; divisor *= COLUMNS) {
            size_t i = row / divisor % COLUMNS;
            size_t j = column / divisor % COLUMNS;
            product *= (i == j) - eta / 2 * (first[i] * first[j] + second[i] * second[j]);
        }
        sum += product;
    }
    return sum / (COUNT * COUNT);
}

static double dense_log_radius(const double *table, const double *steps, const double *moves)
{
    gsl_matrix *matrix = gsl_matrix_alloc(SIZE, SIZE);
    for (size_t i = 0; i < SIZE; i++) {
        for (size_t j = 0; j < SIZE; j++) {
            gsl_matrix_set(matrix, i, j,
                           moves[i / SQUARE * STATES + j / SQUARE] *
                               kronecker(table, steps[j / SQUARE], i % SQUARE, j % SQUARE));
        }
    }
    gsl_vector_complex *values = gsl_vector_complex_alloc(SIZE);
    gsl_eigen_nonsymm_workspace *workspace = gsl_eigen_nonsymm_alloc(SIZE);
    gsl_eigen_nonsymm(matrix, values, workspace);
    gsl_vector_view real = gsl_vector_complex_real(values);
    double radius = gsl_vector_max(&real.vector);
    gsl_eigen_nonsymm_free(workspace);
    gsl_vector_complex_free(values);
    gsl_matrix_free(matrix);
    return log(radius);
}

TEST(a_table_matches_the_dense_operator_under_every_law)
{
    static const struct {
        const char *options;
        double moves[STATES * STATES];
    } laws[] = {
        {"schedule=cyclic", {0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0}},
        {"schedule=iid weights=1,2,3,4",
         {.1, .2, .3, .4, .1, .2, .3, .4, .1, .2, .3, .4, .1, .2, .3, .4}},
        {"schedule=markov", {.5, .5, 0, 0, 0, .1, .9, 0, .2, 0, .3, .5, .6, .1, .3, 0}},
    };
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 2, 0);
    for (size_t trial = 0; trial < 60; trial++) {
        size_t law = trial % LENGTH(laws);
        double *table = make_rows((recipe){COUNT, COLUMNS, log_uniform(generator, 0.03, 1), 0.2});
        double steps[STATES] = {0};
        for (size_t j = trial % 2; j < STATES; j++) {
            steps[j] = log_uniform(generator, 0.01, 1);
        }
        alphacalc_problem *problem = problem_with_table(table, COUNT, COLUMNS, laws[law].options);
        alphacalc_set_number(problem, "b", 2);
        alphacalc_set_array(problem, "steps", steps, STATES, 1);
        if (law == 2) {
            alphacalc_set_array(problem, "transitions", laws[law].moves, STATES, STATES);
        }
        assert_rate(problem, dense_log_radius(table, steps, laws[law].moves), 1e-13);
        free(table);
    }
}

/* Each row of a one-hot table acts on its own axis, with chance 1/3 or 2/3. */
TEST(axes_that_never_mix_give_the_largest_rate)
{
    const double table[] = {1.1, 0, 0, 1, 0, 1};
    for (int tenths = 1; tenths < 30; tenths++) {
        double eta = tenths / 10.;
        alphacalc_problem *problem = problem_with_table(table, 3, 2, "b=1");
        alphacalc_set_number(problem, "eta", eta);
        double rate = larger(2 + square(1 - 1.21 * eta), 1 + 2 * square(1 - eta)) / 3;
        assert_rate(problem, log(rate), 1e-15);
    }
}

TEST(a_table_without_scatter_has_the_rate_of_its_mean)
{
    const double table[] = {2, -2};
    assert_rate(problem_with_table(table, 2, 1, "b=1 eta=0.1"), 2 * log(0.6), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_one_on_the_reference_rows),
        cmocka_unit_test(a_flat_spectrum_matches_isotropic_data),
        cmocka_unit_test(the_default_stepsize_solves_the_secular_equation),
        cmocka_unit_test(a_table_matches_the_dense_operator_under_every_law),
        cmocka_unit_test(axes_that_never_mix_give_the_largest_rate),
        cmocka_unit_test(a_table_without_scatter_has_the_rate_of_its_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
