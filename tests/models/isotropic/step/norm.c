#include "models/isotropic/sgd.h"
#include "models/isotropic/step/one_step.h"
#include "models/isotropic/step/wishart.h"
#include "support/check.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_randist.h>
#include <stdio.h>

enum { MOST = 12 };

/* The least and greatest eigenvalue of F F^T, for a matrix F of d rows and b columns. */
static void gram_extremes(double *factor, size_t d, size_t b, double extremes[2])
{
    double gram[MOST * MOST];
    double values[MOST];
    gsl_matrix_view rows = gsl_matrix_view_array(factor, d, b);
    gsl_matrix_view product = gsl_matrix_view_array(gram, d, d);
    gsl_vector_view spectrum = gsl_vector_view_array(values, d);
    gsl_eigen_symm_workspace *space = gsl_eigen_symm_alloc(d);
    gsl_blas_dsyrk(CblasLower, CblasNoTrans, 1, &rows.matrix, 0, &product.matrix);
    gsl_eigen_symm(&product.matrix, &spectrum.vector, space);
    gsl_vector_minmax(&spectrum.vector, &extremes[0], &extremes[1]);
    gsl_eigen_symm_free(space);
}

TEST(bisection_finds_the_extreme_eigenvalues)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (size_t trial = 0; trial < 200; trial++) {
        size_t d = 1 + trial % MOST;
        double entries[2][MOST];
        double dense[MOST * MOST] = {0};
        wishart matrix = {d, entries[0], entries[1]};
        wishart_draw(&matrix, (double)d + floor(log_uniform(generator, 0.1, 1e4)), generator);
        for (size_t i = 0; i < d; i++) {
            dense[i * d + i] = sqrt(matrix.diagonal[i]);
            if (i + 1 < d) {
                dense[i * d + i + 1] = sqrt(matrix.beside[i]);
            }
        }
        double truth[2];
        double found[2];
        gram_extremes(dense, d, d, truth);
        wishart_extremes(&matrix, found);
        assert_near(sqrt(found[0]), sqrt(truth[0]), 1e-6);
        assert_near(sqrt(found[1]), sqrt(truth[1]), 1e-6);
    }
}

TEST(matches_the_norms_of_real_matrices)
{
    enum { DRAWS = 20000 };
    static const step_case inputs[] = {
        {2, 2, 0.2, 3}, {3, 12, 0.9, 4}, {6, 7, 0.1, 10}, {4, 12, 0.3, 20}, {5, 5, 3, 0}};
    static double values[DRAWS];
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 1);
    for (const step_case *input = inputs; input < inputs + LENGTH(inputs); input++) {
        for (int i = 0; i < DRAWS; i++) {
            double batch[MOST * MOST];
            double w[2];
            for (size_t j = 0; j < (size_t)(input->d * input->b); j++) {
                batch[j] = gsl_ran_gaussian_ziggurat(generator, sqrt(input->step / input->b));
            }
            gram_extremes(batch, (size_t)input->d, (size_t)input->b, w);
            double norm = larger(1 - w[0], w[1] - 1);
            values[i] = input->s > 0 ? pow(norm, input->s) : log(norm);
        }
        growth result = one_step(norm_method_new, *input, "samples=5e4");
        double moment = input->s > 0 ? exp(result.value) : result.value;
        alphacalc_estimate observed = sample_mean(values, DRAWS);
        assert_true(observed.error < 0.1 * observed.value);
        assert_covers(observed, moment, 1.5 * moment * result.error);
    }
}

/* At d = 2 the eigenvalues have the density (w w')^((b - 3) / 2) e^(-(w + w') / 2) |w - w'|, up to
 * 4 Gamma(b - 1). This is the log of E N^s by the midpoint rule in their square roots. */
static double log_moment_in_the_plane(step_case input, double reach)
{
    enum { NODES = 700 };
    double spacing = sqrt(reach) / NODES;
    double t = input.step / input.b;
    double sum = -INFINITY;
    for (int i = 1; i < NODES; i++) {
        for (int j = 0; j < i; j++) {
            double high = square((i + 0.5) * spacing);
            double low = square((j + 0.5) * spacing);
            sum = log_add(sum, (input.b - 2) / 2 * log(low * high) - (low + high) / 2 +
                                   log(high - low) +
                                   input.s * log(larger(1 - t * low, t * high - 1)));
        }
    }
    return sum + 2 * log(spacing) - log_gamma(input.b - 1);
}

/* Plain sampling would never see what carries these. */
TEST(reaches_high_moments_on_both_sides_of_the_spectrum)
{
    static const step_case inputs[] = {
        {2, 2, 0.02, 180}, {2, 5, 0.5, 60}, {2, 40, 0.1, 300}, {2, 40, 0.1, 700}, {2, 100, 1, 50}};
    for (const step_case *input = inputs; input < inputs + LENGTH(inputs); input++) {
        growth result = one_step(norm_method_new, *input, "samples=2e4");
        double reach = 4 * input->s + 3 * input->b + 100;
        assert_true(result.error < 0.05);
        assert_near(result.value, log_moment_in_the_plane(*input, reach),
                    1.5 * result.error + 1e-3);
    }
}

TEST(is_the_plain_moment_in_one_dimension)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 2);
    int misses = 0;
    for (int i = 0; i < 400; i++) {
        step_case input = random_step_case(generator);
        input.d = 1;
        char options[32];
        snprintf(options, sizeof options, "seed=%d", i);
        growth norm = one_step(norm_method_new, input, options);
        growth plain = one_step(quad_method_new, input, "");
        double slack = norm.rounding + total_error(&plain);
        assert_near(norm.value, plain.value, 2 * norm.error + slack);
        misses += fabs(norm.value - plain.value) > norm.error + slack;
    }
    assert_true(misses < 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bisection_finds_the_extreme_eigenvalues),
        cmocka_unit_test(matches_the_norms_of_real_matrices),
        cmocka_unit_test(reaches_high_moments_on_both_sides_of_the_spectrum),
        cmocka_unit_test(is_the_plain_moment_in_one_dimension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
