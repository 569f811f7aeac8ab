/* The reflected walk, against Galerkin's method in the cosines that make its kernel diagonal.
 *
 * Usage: test_schedule_walk [SETTINGS [SEED]] */
#include "support/check.h"

#include "support/reference.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_integration.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* They resolve h for an alpha up to MOST_ALPHA, to SLACK in log lambda. */
enum { PANELS = 16, NODES = 32, MOST_MODES = 64 };
#define MOST_ALPHA 500.0
#define SLACK 2e-13

static long settings = 12;
static uint64_t seed = 1;

typedef struct {
    char model[120];
    double eta, range, stride;
} walk_case;

static double top_eigenvalue(gsl_matrix *a)
{
    gsl_vector *values = gsl_vector_alloc(a->size1);
    gsl_eigen_symm_workspace *space = gsl_eigen_symm_alloc(a->size1);
    gsl_eigen_symm(a, values, space);
    double top = gsl_vector_max(values);
    gsl_eigen_symm_free(space);
    gsl_vector_free(values);
    return top;
}

/* log of the top eigenvalue of K^(1/2) h K^(1/2), with the error that h brings. */
static alphacalc_estimate galerkin(const walk_case *at, double s)
{
    double angle = M_PI * at->stride / (2 * at->range);
    size_t modes = (size_t)(9 / angle) + 2;
    assert_true(modes <= MOST_MODES);
    gsl_matrix *a = gsl_matrix_calloc(modes, modes);
    gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(NODES);
    alphacalc_problem *step = problem_from("%s tol=1e-13", at->model);
    double error = 0;
    for (size_t i = 0; i < (size_t)PANELS * NODES; i++) {
        /* The panels crowd at both ends, where h may be steep. */
        size_t panel = i / NODES;
        double x = 0;
        double weight = 0;
        gsl_integration_glfixed_point(square(sin(M_PI_2 * (double)panel / PANELS)),
                                      square(sin(M_PI_2 * (double)(panel + 1) / PANELS)), i % NODES,
                                      &x, &weight, rule);
        alphacalc_estimate log_h;
        alphacalc_set_number(step, "eta", at->eta + at->range * (2 * x - 1));
        assert_int_equal(alphacalc_rate(step, s, &log_h, NULL), ALPHACALC_OK);
        error = larger(error, log_h.error);
        double basis[MOST_MODES];
        for (size_t k = 0; k < modes; k++) {
            basis[k] =
                (k ? M_SQRT2 : 1) * cos(M_PI * (double)k * x) * exp(-square(angle * (double)k) / 4);
            for (size_t l = 0; l <= k; l++) {
                *gsl_matrix_ptr(a, k, l) += weight * exp(log_h.value) * basis[k] * basis[l];
            }
        }
    }
    alphacalc_estimate found = {log(top_eigenvalue(a)), error + SLACK};
    alphacalc_free(step);
    gsl_integration_glfixed_table_free(rule);
    gsl_matrix_free(a);
    return found;
}

static alphacalc_problem *walk_of(const walk_case *at)
{
    return problem_from("%s schedule=walk eta=%.17g range=%.17g stride=%.17g", at->model, at->eta,
                        at->range, at->stride);
}

static walk_case random_case(gsl_rng *generator)
{
    double d = floor(log_uniform(generator, 1, 300));
    double b = floor(log_uniform(generator, 1, 100));
    walk_case at = {.eta = 2 * b / (d + b + 1) * log_uniform(generator, 0.3, 1.1)};
    at.range = at.eta * smaller(log_uniform(generator, 0.01, 1.5), 1);
    at.stride = at.range * log_uniform(generator, 0.1, 10);
    snprintf(at.model, sizeof at.model, "d=%.0f b=%.0f weight_decay=%.3g", d, b,
             gsl_rng_uniform(generator) < 0.8 ? 0 : log_uniform(generator, 0.01, 1));
    return at;
}

TEST(random_walks_agree_with_a_cosine_basis)
{
    long compared = 0;
    for (long i = 0; i < settings; i++) {
        random_stream stream;
        walk_case at = random_case(random_start(&stream, seed, (uint64_t)i));
        alphacalc_problem *problem = walk_of(&at);
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        alphacalc_status status = alphacalc_solve(problem, &alpha, &rho);
        assert_true(status == ALPHACALC_OK || status == ALPHACALC_UNSTABLE);
        double s = status == ALPHACALC_OK ? smaller(alpha.value, MOST_ALPHA) : 1;
        alphacalc_estimate log_rate;
        assert_int_equal(alphacalc_rate(problem, s / 2, &log_rate, NULL), ALPHACALC_OK);
        alphacalc_estimate truth = galerkin(&at, s / 2);
        assert_covers(log_rate, truth.value, truth.error);
        if (status == ALPHACALC_OK && s == alpha.value) {
            alphacalc_estimate below = galerkin(&at, s - alpha.error);
            alphacalc_estimate above = galerkin(&at, s + alpha.error);
            assert_true(below.value < below.error && above.value > -above.error);
            compared++;
        }
        alphacalc_free(problem);
    }
    printf("# %ld rates and %ld indices compared\n", settings, compared);
    assert_true(compared > settings / 3);
}

static void check_row(const reference_row *row)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    alphacalc_set(row->problem, "schedule", "walk");
    assert_int_equal(alphacalc_solve(row->problem, &alpha, &rho), ALPHACALC_OK);
    assert_near(alpha.value, row->alpha, 1e-9);
}

TEST(the_reference_values_are_met)
{
    assert_int_equal(each_reference_row("walk.csv", check_row), 3);
}

/* Where alpha is huge, all of h lies in a thin layer at the top of the range. */
TEST(a_long_stride_is_uniform)
{
    static const char *const settings_of[] = {"d=20 b=4", "d=20 b=4 eta=1e-3 range=1e-3",
                                              "d=100000 b=1000", "d=1 b=5000 eta=1.3 range=0.65",
                                              "d=5 b=2 eta=1e-6"};
    for (size_t i = 0; i < LENGTH(settings_of); i++) {
        alphacalc_estimate walk = alpha_of("%s schedule=walk stride=100", settings_of[i]);
        alphacalc_estimate uniform = alpha_of("%s schedule=uniform", settings_of[i]);
        assert_covers(walk, uniform.value, uniform.error);
        assert_true(walk.error <= 1e-9 * walk.value);
    }
}

/* Under a long stride the steps are independent, and E |x|^2 = E |q|^2 / (1 - E h(2)). */
TEST(so_are_its_moments)
{
    alphacalc_problem *walk = problem_from("d=20 b=4 schedule=walk stride=100");
    alphacalc_problem *uniform = problem_from("d=20 b=4 schedule=uniform");
    alphacalc_estimate found[2];
    assert_int_equal(alphacalc_second_moment(walk, &found[0]), ALPHACALC_OK);
    assert_int_equal(alphacalc_second_moment(uniform, &found[1]), ALPHACALC_OK);
    assert_covers(found[0], found[1].value, found[1].error);
    alphacalc_free(walk);
    alphacalc_free(uniform);
}

TEST(a_sampled_model_takes_it)
{
    const char *steep = "d=3 b=2 eta=1e-4 schedule=walk stride=1e-5";
    alphacalc_estimate exact = alpha_of("%s", steep);
    assert_covers(alpha_of("%s method=mc", steep), exact.value, exact.error);
    alphacalc_estimate truth = alpha_of("d=3 b=2 eta=0.6 schedule=walk stride=0.1");
    assert_covers(alpha_of("spectrum=1,1,1 b=2 eta=0.6 schedule=walk stride=0.1 tol=0.05"),
                  truth.value, 0);
    assert_covers(alpha_of("d=3 b=2 eta=0.6 schedule=walk stride=0.1 method=mc tol=0.05"),
                  truth.value, 0);
}

/* These batches are too many to list, so there is no quadrature to find the mesh. */
TEST(so_does_one_that_must_be_sampled)
{
    char model[1024] = "b=12 eta=1.2 tol=0.05 curvatures=-0.5";
    for (int i = 1; i < 40; i++) {
        size_t used = strlen(model);
        snprintf(model + used, sizeof model - used, ",%.15g", 3 * square(sin(i)) - 0.25);
    }
    alphacalc_estimate uniform = alpha_of("%s schedule=uniform", model);
    assert_covers(alpha_of("%s schedule=walk stride=9", model), uniform.value, uniform.error);
}

TEST(bad_input_names_its_cause)
{
    static const char *const faults[][2] = {{"schedule=walk", "needs --stride"},
                                            {"schedule=walk stride=1e-9", "1/500 of --range"},
                                            {"schedule=walk stride=1 momentum=0.5", "momentum"},
                                            {"schedule=walk stride=1 levels=3", "--levels"},
                                            {"schedule=iid stride=1", "--stride"}};
    for (size_t i = 0; i < LENGTH(faults); i++) {
        alphacalc_problem *problem = problem_from("d=2 b=1 %s", faults[i][0]);
        assert_int_equal(alphacalc_validate(problem), ALPHACALC_BAD_INPUT);
        assert_non_null(strstr(alphacalc_message(problem), faults[i][1]));
        alphacalc_free(problem);
    }
    alphacalc_problem *problem = problem_from("d=2 b=1 schedule=walk stride=1");
    char digits[2][64];
    int sign = 0;
    assert_int_equal(alphacalc_solve_digits(problem, 20, digits[0], digits[1], sizeof digits[0]),
                     ALPHACALC_BAD_INPUT);
    assert_int_equal(alphacalc_prove(problem, 2, &sign), ALPHACALC_NONE);
    assert_int_equal(alphacalc_set(problem, "stride", "0"), ALPHACALC_BAD_INPUT);
    alphacalc_free(problem);
}

int main(int argc, char **argv)
{
    settings = argc > 1 ? strtol(argv[1], NULL, 10) : settings;
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_walks_agree_with_a_cosine_basis),
        cmocka_unit_test(the_reference_values_are_met),
        cmocka_unit_test(a_long_stride_is_uniform),
        cmocka_unit_test(so_are_its_moments),
        cmocka_unit_test(a_sampled_model_takes_it),
        cmocka_unit_test(so_does_one_that_must_be_sampled),
        cmocka_unit_test(bad_input_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
