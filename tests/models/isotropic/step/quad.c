#include "models/isotropic/step/quad.h"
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

/* Lays a mesh for a third of the depth, and reports the one that was asked for. */
static bool coarse_kernel(const layout *plan, const piece *part, double least_log_ratio,
                          grid_space *space, grid_sums *sums)
{
    assert_true(sum_grid_plain(plan, part, least_log_ratio, space, sums));
    grid_shape planned = sums->shape;
    layout shallow = layout_of(&plan->tilted, plan->depth / 3);
    assert_int_equal(plan->piece_count, shallow.piece_count);
    assert_true(sum_grid_plain(&shallow, &shallow.pieces[part - plan->pieces], least_log_ratio,
                               space, sums));
    planned.last_log_ratio = sums->shape.last_log_ratio;
    sums->shape = planned;
    return true;
}

TEST(nested_rules_expose_a_mesh_that_is_too_coarse)
{
    integrand f = integrand_of(20, 4, 0.3, 3);
    expansion sound = expand(&f, 30, sum_grid_plain);
    expansion coarse = expand(&f, 30, coarse_kernel);
    assert_true(fabs(coarse.at_s.value - sound.at_s.value) > 1000 * sound.at_s.error);
    assert_true(coarse.at_s.error > 1000 * sound.at_s.error);
}

/* The central moments of Y / k obey m_(n+1) = (2n / k)(m_n + m_(n-1)). */
TEST(the_gauss_rule_is_exact_for_polynomials_at_every_d)
{
    gsl_rng *generator = random_start(&stream, 5, 0);
    grid_space space = {0};
    for (int i = 1; i < 1000; i++) {
        double k = i < 300 ? i : floor(log_uniform(generator, 300, 1e12));
        integrand f = integrand_of(k + 1, 4, 1 / k, 1);
        expansion unused;
        assert_true(
            quad_expand(&f, 0, 20, i % 2 ? best_kernel() : sum_grid_plain, &space, &unused));
        double before = 0;
        double moment = 1;
        for (int n = 0; n < 2 * GAUSS_NODES; n++) {
            double sum = 0;
            double magnitude = 0;
            for (size_t j = 0; j < GAUSS_NODES; j++) {
                double term = space.gauss.weight[j] * pow(space.gauss.offset[j], n);
                sum += term;
                magnitude += fabs(term);
            }
            assert_near(sum, moment, 8 * (n + 1) * ROUNDOFF * magnitude);
            double next = 2 * n / k * (moment + before);
            before = moment;
            moment = next;
        }
    }
    grid_space_free(&space);
}

/* With a rule of no accuracy at all, every row takes the lattice. */
TEST(the_gauss_rule_agrees_with_the_lattice)
{
    gsl_rng *generator = random_start(&stream, 6, 0);
    int changed = 0;
    for (int i = 0; i < 4000; i++) {
        integrand f = random_integrand(generator);
        double depth = 20 + 16 * gsl_rng_uniform(generator);
        grid_space space = {0};
        expansion mixed;
        expansion lattice;
        assert_true(quad_expand(&f, 0, depth, best_kernel(), &space, &mixed));
        space.gauss.norm = INFINITY;
        assert_true(quad_expand(&f, 0, depth, best_kernel(), &space, &lattice));
        grid_space_free(&space);
        changed += mixed.at_s.value != lattice.at_s.value;
        assert_near(mixed.at_s.value, lattice.at_s.value,
                    mixed.at_s.error / 2 + mixed.at_s.rounding);
        assert_near(mixed.at_s.slope, lattice.at_s.slope,
                    2 * mixed.at_s.slope_error + mixed.at_s.rounding * sqrt(mixed.moments[2]));
        assert_near(mixed.rho.value, lattice.rho.value, mixed.rho.error / 2 + mixed.rho.rounding);
    }
    assert_true(changed > 2000);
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
        cmocka_unit_test(the_gauss_rule_is_exact_for_polynomials_at_every_d),
        cmocka_unit_test(the_gauss_rule_agrees_with_the_lattice),
        cmocka_unit_test(the_kink_and_the_values_that_gsl_gets_wrong),
        cmocka_unit_test(a_taylor_step_agrees_with_a_fresh_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
