#include "support/check.h"

#include <string.h>

/* E Z^k for Z = (m - tX)^2 + t^2 XY = m^2 - 2mtX + t^2 X (X + Y), and the sum of its terms' sizes.
 */
static long double even_moment(double d, double b, long double m, long double t, int k,
                               long double *size)
{
    long double sum = 0;
    *size = 0;
    for (int i = 0; i <= k; i++) {
        for (int j = 0; i + j <= k; j++) {
            long double term = tgammal(k + 1) / tgammal(i + 1) / tgammal(j + 1) /
                               tgammal(k - i - j + 1) * powl(m * m, k - i - j) *
                               powl(-2 * m * t, i) * powl(t * t, j);
            for (int n = 0; n < i + j; n++) {
                term *= b + 2 * n;
            }
            for (int n = 0; n < j; n++) {
                term *= b + d - 1 + 2 * (i + j + n);
            }
            sum += term;
            *size += fabsl(term);
        }
    }
    return sum;
}

TEST(even_moments_are_met_on_both_sides_of_an_overshoot)
{
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    static const double special[] = {1, 1 - 1e-9, 1 + 1e-9, 0};
    for (int i = 0; i < 200; i++) {
        double d = floor(log_uniform(generator, 1, i % 2 ? 8 : 1e6));
        double b = floor(log_uniform(generator, 1, i % 3 ? 8 : 1e4));
        double eta = exp2(floor(log2(log_uniform(generator, 0.01, 2) * b / (d + b))));
        double w = (i < 40 ? special[i % 4] : 2.5 * gsl_rng_uniform(generator)) / eta;
        int c = w == 0 || i % 5 == 0 ? 2 : 1;
        int k = 1 + (int)gsl_rng_uniform_int(generator, 10);
        alphacalc_problem *problem =
            problem_from("d=%.0f b=%.0f eta=%.17g weight_decay=%.17g loss=%s", d, b, eta, w,
                         c == 2 ? "mse" : "half_mse");
        alphacalc_estimate log_rate;
        if (alphacalc_rate(problem, 2 * k, &log_rate, NULL) != ALPHACALC_OK) {
            fail_msg("d=%g b=%g eta=%g w=%g: %s", d, b, eta, w, alphacalc_message(problem));
        }
        long double size = 0;
        long double h =
            even_moment(d, b, 1 - (long double)eta * w, (long double)c * eta / b, k, &size);
        assert_covers(log_rate, (double)logl(h), (double)(1e-17L * size / h));
        assert_true(log_rate.error < 1e-9 * (k + fabs(log_rate.value)));
        alphacalc_free(problem);
    }
    gsl_rng_free(generator);
}

/* The two sides of eta w = 1 share no quadrature. */
TEST(alpha_and_rho_are_smooth_through_an_overshoot)
{
    for (int d = 1; d <= 100; d *= 10) {
        alphacalc_estimate found[4][2];
        for (int i = 0; i < 4; i++) {
            alphacalc_problem *problem =
                problem_from("d=%d b=16 eta=0.25 weight_decay=%.17g", d, 4 + 1e-4 * (2 * i - 3));
            assert_int_equal(alphacalc_solve(problem, &found[i][0], &found[i][1]), ALPHACALC_OK);
            alphacalc_free(problem);
        }
        for (int j = 0; j < 2; j++) {
            double third =
                found[3][j].value - 3 * (found[2][j].value - found[1][j].value) - found[0][j].value;
            assert_near(third, 0, 1e-9 * fabs(found[0][j].value));
        }
    }
}

TEST(the_whole_squared_error_doubles_the_stepsize)
{
    alphacalc_estimate whole = alpha_of("d=20 b=4 schedule=markov p=0.3 steps=0.1,0.17 loss=mse");
    alphacalc_estimate half = alpha_of("d=20 b=4 schedule=markov p=0.3 steps=0.2,0.34");
    assert_covers(whole, half.value, half.error);
    assert_true(whole.error < 1e-10 * whole.value);
}

TEST(the_default_stepsize_is_nine_tenths_of_the_variances_end)
{
    for (int power = -2; power <= 3; power++) {
        alphacalc_problem *problem =
            problem_from("d=20 b=4 sigma=0.7 loss=mse weight_decay=1e%d", power);
        alphacalc_estimate alpha;
        alphacalc_estimate rho;
        assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
        assert_true(alpha.value > 2 && alpha.error <= 1e-10 * alpha.value);
        double eta = alphacalc_get(problem, "eta")->number / 0.9;
        alphacalc_set_number(problem, "eta", eta);
        assert_int_equal(alphacalc_solve(problem, &alpha, &rho), ALPHACALC_OK);
        assert_covers(alpha, 2, 0);
        alphacalc_estimate end;
        assert_int_equal(alphacalc_regime_end(problem, 2, &end), ALPHACALC_OK);
        assert_covers(end, eta, 1e-15 * eta);
        alphacalc_free(problem);
    }
}

TEST(what_holds_only_for_plain_sgd_is_refused_by_name)
{
    static const char *const optimizers[][2] = {{"weight_decay=0.1", "--weight-decay"},
                                                {"loss=mse", "--loss mse"}};
    for (size_t i = 0; i < LENGTH(optimizers); i++) {
        alphacalc_problem *problem = problem_from("d=2 b=4 %s", optimizers[i][0]);
        char alpha[64];
        char rho[64];
        alphacalc_estimate bound;
        assert_int_equal(alphacalc_solve_digits(problem, 20, alpha, rho, sizeof alpha),
                         ALPHACALC_BAD_INPUT);
        assert_non_null(strstr(alphacalc_message(problem), optimizers[i][1]));
        assert_int_equal(alphacalc_moment_bound(problem, 1, &bound), ALPHACALC_BAD_INPUT);
        assert_int_equal(alphacalc_norm_bound(problem, &bound), ALPHACALC_BAD_INPUT);
        assert_non_null(strstr(alphacalc_message(problem), optimizers[i][1]));
        alphacalc_set(problem, "method", "cubature");
        assert_int_equal(alphacalc_validate(problem), ALPHACALC_BAD_INPUT);
        assert_non_null(strstr(alphacalc_message(problem), optimizers[i][1]));
        alphacalc_free(problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_moments_are_met_on_both_sides_of_an_overshoot),
        cmocka_unit_test(alpha_and_rho_are_smooth_through_an_overshoot),
        cmocka_unit_test(the_whole_squared_error_doubles_the_stepsize),
        cmocka_unit_test(the_default_stepsize_is_nine_tenths_of_the_variances_end),
        cmocka_unit_test(what_holds_only_for_plain_sgd_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
