#include "models/isotropic/step/grid.h"
#include "models/isotropic/step/lanes.h"
#include "models/isotropic/step/step.h"
#include "problem/problem.h"
#include "support/check.h"

#include <stdlib.h>

/* The source of the AVX-512 kernel, compiled for any processor. */
grid_kernel sum_grid_eight_lanes;

static random_stream stream;

static integrand random_integrand(gsl_rng *generator)
{
    double d = floor(log_uniform(generator, 1, gsl_rng_uniform(generator) < 0.6 ? 15 : 1e12));
    double b = floor(log_uniform(generator, 1, gsl_rng_uniform(generator) < 0.6 ? 40 : 1e9));
    double step = 2 * b / (d + b + 1) *
                  log_uniform(generator, gsl_rng_uniform(generator) < 0.7 ? 0.02 : 1e-8, 4);
    double s = gsl_rng_uniform(generator) < 0.7 ? log_uniform(generator, 1e-3, 100)
                                                : b / step * log_uniform(generator, 0.1, 4);
    return integrand_of(d, b, step, smaller(s, 1e9));
}

static expansion expand(const integrand *f, double depth, grid_kernel *kernel)
{
    grid_space space = {0};
    expansion result;
    assert_true(quad_expand(f, 2 * ROUNDOFF, depth, kernel, &space, &result));
    grid_space_free(&space);
    return result;
}

TEST(vector_exp_and_log_match_the_c_library)
{
    gsl_rng *generator = random_start(&stream, 1, 0);
    for (int i = 0; i < 100000; i++) {
        double x = (i % 2 ? 1 : -1) * log_uniform(generator, 1e-20, 500);
        lanes power;
        lanes fraction = lanes_exp_parts(lanes_of(x), &power);
        assert_near(power[0] * (1 + fraction[0]), exp(x), 4 * ROUNDOFF * exp(x));
        assert_near(power[1] - 1 + power[1] * fraction[1], expm1(x), 6 * ROUNDOFF * fabs(expm1(x)));
        lanes half = lanes_half_log(lanes_of(exp(x)), lanes_of(expm1(x)), ~(lane_bits){0});
        assert_near(half[0], x / 2, 10 * ROUNDOFF * fabs(x / 2));
    }
}

TEST(every_instruction_set_gives_the_same_sums)
{
    grid_kernel *kernels[] = {sum_grid_eight_lanes, best_kernel(), best_kernel()};
#ifdef __x86_64__
    kernels[2] = best_kernel() == sum_grid_avx512 ? sum_grid_avx2 : kernels[2];
#endif
    gsl_rng *generator = random_start(&stream, 2, 0);
    for (int i = 0; i < 500; i++) {
        integrand f = random_integrand(generator);
        expansion plain = expand(&f, 40, sum_grid_plain);
        for (size_t k = 0; k < LENGTH(kernels); k++) {
            expansion other = expand(&f, 40, kernels[k]);
            assert_near(other.at_s.value, plain.at_s.value, total_error(&plain.at_s));
            assert_near(other.rho.value, plain.rho.value, total_error(&plain.rho));
            assert_near(other.moments[2], plain.moments[2], 1e-9 * plain.moments[2]);
        }
    }
}

TEST(the_error_covers_a_far_finer_rule)
{
    gsl_rng *generator = random_start(&stream, 3, 0);
    for (int i = 0; i < 4000; i++) {
        integrand f = random_integrand(generator);
        double depth = 20 + 24 * gsl_rng_uniform(generator);
        expansion usual = expand(&f, depth, best_kernel());
        expansion fine = expand(&f, depth + 20, best_kernel());
        assert_near(usual.at_s.value, fine.at_s.value, total_error(&usual.at_s));
        assert_near(usual.rho.value, fine.rho.value, total_error(&usual.rho));
    }
}

/* Sums only every third row, as a mesh three times too coarse would. */
static void coarse_kernel(const node_grid *grid, double s, grid_sums *sums)
{
    grid_row rows[256];
    node_grid coarse = *grid;
    coarse.rows = rows;
    coarse.row_count = grid->row_count / 3;
    for (size_t i = 0; i < coarse.row_count; i++) {
        rows[i] = grid->rows[3 * i];
        rows[i].weight *= 3;
    }
    sum_grid_plain(&coarse, s, sums);
}

TEST(nested_rules_expose_a_mesh_that_is_too_coarse)
{
    integrand f = integrand_of(20, 4, 0.3, 3);
    expansion sound = expand(&f, 30, sum_grid_plain);
    expansion coarse = expand(&f, 30, coarse_kernel);
    assert_true(fabs(coarse.at_s.value - sound.at_s.value) > 1000 * sound.at_s.error);
    assert_true(coarse.at_s.error > 1000 * sound.at_s.error);
}

TEST(the_kink_and_the_values_that_gsl_gets_wrong)
{
    integrand line = integrand_of(1, 1, 1, 1);
    /* E|1 - X| = 4 phi(1) for X ~ chi^2(1). */
    assert_near(exp(expand(&line, 36, best_kernel()).at_s.value), 4 * exp(-0.5) / sqrt(2 * M_PI),
                1e-14);
    /* h(2) in closed form, at degrees of freedom where Laguerre weights overflow. */
    integrand narrow = integrand_of(994, 5, 0.009, 2);
    assert_near(expand(&narrow, 36, best_kernel()).at_s.value, log1p(-0.018 + 0.000081 * 200),
                1e-16);
}

TEST(a_taylor_step_agrees_with_a_fresh_pass)
{
    gsl_rng *generator = random_start(&stream, 4, 0);
    for (int i = 0; i < 2000; i++) {
        integrand f = random_integrand(generator);
        alphacalc_problem *problem = problem_from("d=%.0f b=%.0f", f.k + 1, f.b);
        const setting *run = NULL;
        assert_int_equal(setting_of(problem, &run), ALPHACALC_OK);
        step_method *method = quad_method_new(run);
        step_point point;
        step_point_init(&point, run, f.step);
        assert_int_equal(evaluate_steps(method, &point, 1, f.s), ALPHACALC_OK);
        f.s *= 1 + (i % 2 ? 1 : -1) * log_uniform(generator, 1e-9, 0.3);
        assert_int_equal(evaluate_steps(method, &point, 1, f.s), ALPHACALC_OK);
        expansion fresh = expand(&f, 44, best_kernel());
        assert_near(point.result.value, fresh.at_s.value,
                    total_error(&point.result) + total_error(&fresh.at_s));
        free(method);
        alphacalc_free(problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_exp_and_log_match_the_c_library),
        cmocka_unit_test(every_instruction_set_gives_the_same_sums),
        cmocka_unit_test(the_error_covers_a_far_finer_rule),
        cmocka_unit_test(nested_rules_expose_a_mesh_that_is_too_coarse),
        cmocka_unit_test(the_kink_and_the_values_that_gsl_gets_wrong),
        cmocka_unit_test(a_taylor_step_agrees_with_a_fresh_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
