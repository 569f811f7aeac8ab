#include "linalg/perron.h"
#include "support/check.h"

#include <gsl/gsl_complex_math.h>
#include <gsl/gsl_eigen.h>
#include <string.h>

enum { MOST = 12 };

static random_stream stream;

static void random_matrix(gsl_rng *generator, size_t states, double *matrix)
{
    for (size_t i = 0; i < states; i++) {
        double sum = 0;
        for (size_t j = 0; j < states; j++) {
            bool present = j == (i + 1) % states || gsl_rng_uniform(generator) < 0.25;
            sum += matrix[i * states + j] = present ? log_uniform(generator, 1e-2, 1) : 0;
        }
        for (size_t j = 0; j < states; j++) {
            matrix[i * states + j] /= sum;
        }
    }
}

static double radius_by_gsl(size_t states, const double *matrix, const double *log_h)
{
    gsl_matrix *product = gsl_matrix_alloc(states, states);
    gsl_vector_complex *values = gsl_vector_complex_alloc(states);
    gsl_eigen_nonsymm_workspace *space = gsl_eigen_nonsymm_alloc(states);
    for (size_t i = 0; i < states * states; i++) {
        product->data[i] = matrix[i] * exp(log_h[i % states]);
    }
    gsl_eigen_nonsymm_params(0, 1, space);
    gsl_eigen_nonsymm(product, values, space);
    double radius = 0;
    for (size_t i = 0; i < states; i++) {
        radius = larger(radius, gsl_complex_abs(gsl_vector_complex_get(values, i)));
    }
    gsl_eigen_nonsymm_free(space);
    gsl_vector_complex_free(values);
    gsl_matrix_free(product);
    return radius;
}

/* Adds up the paths that return to each start, one step at a time. */
static double regeneration_by_paths(size_t states, const double *matrix, const double *log_h,
                                    const double *shares)
{
    double total = 0;
    for (size_t start = 0; start < states; start++) {
        double mass[MOST] = {0};
        mass[start] = shares[start];
        for (int step = 0; step < 4000; step++) {
            double next[MOST] = {0};
            for (size_t i = 0; i < states * states; i++) {
                next[i % states] += mass[i / states] * matrix[i] * exp(log_h[i % states]);
            }
            total += next[start];
            next[start] = 0;
            memcpy(mass, next, sizeof mass);
        }
    }
    return total;
}

TEST(the_root_and_the_return_weight_match_dense_algebra)
{
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (int trial = 0; trial < 200; trial++) {
        size_t states = 2 + gsl_rng_uniform_int(generator, MOST - 1);
        double matrix[MOST * MOST];
        double log_h[MOST];
        double sensitivity[MOST];
        random_matrix(generator, states, matrix);
        for (size_t i = 0; i < states; i++) {
            log_h[i] = (trial % 2 ? 9 : 1) * (2 * gsl_rng_uniform(generator) - 1);
        }
        chain moves;
        assert_true(chain_from_matrix(&moves, matrix, states));
        perron *solver = perron_new(&moves);
        alphacalc_estimate root = perron_log_root(solver, log_h, sensitivity);
        assert_covers(root, log(radius_by_gsl(states, matrix, log_h)), 1e-11);
        if (trial % 10 == 0) {
            double shift = -root.value - 0.02;
            double weight = perron_regeneration(solver, sensitivity, shift);
            for (size_t i = 0; i < states; i++) {
                log_h[i] += shift;
            }
            assert_near(weight, regeneration_by_paths(states, matrix, log_h, sensitivity), 1e-12);
        }
        perron_free(solver);
        chain_free(&moves);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_root_and_the_return_weight_match_dense_algebra),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
