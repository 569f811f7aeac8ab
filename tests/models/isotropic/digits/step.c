/* One step in MPFR, against closed forms and identities. */
#include "support/check.h"

#include "models/isotropic/digits/step_growth.h"
#include "models/isotropic/digits/tricomi.h"

#include <stdlib.h>

enum { BITS = 80, WIDE = 512 };

static void assert_agree(mpfr_srcptr actual, mpfr_srcptr expected, long bits)
{
    MPFR_DECL_INIT(difference, 64);
    mpfr_sub(difference, actual, expected, NEAR);
    assert_near(mpfr_get_d(difference, NEAR), 0, ldexp(1, (int)-bits));
}

static void log_tricomi(mpfr_ptr result, double a, double kappa, double z)
{
    mpfr_t power, point, base, factor;
    mpfr_inits2(WIDE / 2, power, point, base, factor, (mpfr_ptr)NULL);
    mpfr_set_d(power, a, NEAR);
    mpfr_set_d(point, z, NEAR);
    tricomi g;
    tricomi_init(&g, power, kappa, BITS);
    assert_int_equal(tricomi_at(&g, base, factor, point, BITS), ALPHACALC_OK);
    tricomi_clear(&g);
    mpfr_log(base, base, NEAR);
    mpfr_log(factor, factor, NEAR);
    mpfr_fma(result, power, base, factor, NEAR);
    mpfr_clears(power, point, base, factor, (mpfr_ptr)NULL);
}

/* G_(a+2) + (a + 1) z G_a = (kappa + z + a + 1) G_(a+1), in the range of all three methods. */
TEST(tricomi_obeys_its_recurrence)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 1, 0);
    mpfr_t g0, g1, g2, sum;
    mpfr_inits2(WIDE, g0, g1, g2, sum, (mpfr_ptr)NULL);
    for (int i = 0; i < 600; i++) {
        double a = floor(log_uniform(generator, 0.2, i % 2 ? 50 : 5e8)) + 0.125 + 0.25 * (i % 4);
        double kappa = floor(log_uniform(generator, 1, i % 3 ? 300 : 1e12)) / 2;
        double z = i % 5 ? log_uniform(generator, 0.3, 3) * (i % 2 ? 20 : a)
                         : log_uniform(generator, 1e-30, 1e15);
        log_tricomi(g0, a, kappa, z);
        log_tricomi(g1, a + 1, kappa, z);
        log_tricomi(g2, a + 2, kappa, z);
        mpfr_sub(g0, g0, g1, NEAR);
        mpfr_exp(g0, g0, NEAR);
        mpfr_mul_d(g0, g0, a + 1, NEAR);
        mpfr_mul_d(g0, g0, z, NEAR);
        mpfr_sub(g2, g2, g1, NEAR);
        mpfr_exp(g2, g2, NEAR);
        mpfr_add(g0, g0, g2, NEAR);
        mpfr_set_d(sum, z, NEAR);
        mpfr_add_d(sum, sum, kappa + a + 1, NEAR);
        mpfr_div(g0, g0, sum, NEAR);
        mpfr_set_ui(sum, 1, NEAR);
        assert_agree(g0, sum, BITS - 1);
    }
    mpfr_clears(g0, g1, g2, sum, (mpfr_ptr)NULL);
}

static void growth_of(mpfr_ptr growth, double d, double b, double t, double s, long bits)
{
    MPFR_DECL_INIT(order, 64);
    mpfr_set_d(order, s, NEAR);
    mpq_t step;
    mpq_init(step);
    mpq_set_d(step, t);
    assert_int_equal(step_growth(growth, d, b, step, order, bits), ALPHACALC_OK);
    mpq_clear(step);
}

/* log h(2n) / 2n from the finite sum over j of binomial(n, j) t^j E Y^j m(j, 2n - 2j), where
 * m(j, k) = E u^j (1 - u)^k for u = tX. It cancels, so it is summed with many bits. */
static void even_growth(mpfr_ptr growth, double d, double b, double t, unsigned long n)
{
    mpfr_prec_t precision = WIDE + 8 * (long)n;
    mpfr_ptr m = reals_new(2 * n + 3, precision);
    mpfr_ptr sum = m + 2 * n + 1;
    mpfr_ptr next = sum + 1;
    mpfr_set_ui(m, 1, NEAR);
    for (unsigned long j = 0; j < 2 * n; j++) {
        mpfr_mul_d(m + j + 1, m + j, b + 2 * (double)j, NEAR);
        mpfr_mul_d(m + j + 1, m + j + 1, t, NEAR);
    }
    mpfr_set(sum, m + n, NEAR);
    for (unsigned long k = 1; k <= 2 * n; k++) {
        for (unsigned long j = 0; j + k <= 2 * n; j++) {
            mpfr_sub(m + j, m + j, m + j + 1, NEAR);
        }
        if (k % 2 == 0) {
            unsigned long j = n - k / 2;
            mpfr_mul_d(next, sum, (d - 1 + 2 * (double)j), NEAR);
            mpfr_mul_d(next, next, t, NEAR);
            mpfr_mul_ui(next, next, n - j, NEAR);
            mpfr_div_ui(next, next, j + 1, NEAR);
            mpfr_add(sum, next, m + j, NEAR);
        }
    }
    mpfr_log(growth, sum, NEAR);
    mpfr_div_ui(growth, growth, 2 * n, NEAR);
    free(m);
}

static void check_even(double d, double b, double t, unsigned long n, long bits)
{
    MPFR_DECL_INIT(actual, WIDE);
    MPFR_DECL_INIT(expected, WIDE);
    growth_of(actual, d, b, t, 2 * (double)n, bits);
    even_growth(expected, d, b, t, n);
    assert_agree(actual, expected, bits);
}

TEST(even_moments_are_exact_over_the_whole_range)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 2, 0);
    for (int i = 0; i < 120; i++) {
        double d = floor(log_uniform(generator, 1, i % 2 ? 200 : 1e12));
        double b = floor(log_uniform(generator, 1, i % 3 ? 50 : 1e9));
        double t = 2 / (d + b + 1) * log_uniform(generator, i % 5 ? 0.3 : 1e-9, i % 7 ? 2 : 1e6);
        check_even(d, b, t, (unsigned long)log_uniform(generator, 1, 150), i % 20 ? BITS : 340);
    }
}

/* Each h is close to 1, with a share from both modes. */
TEST(both_modes_are_found)
{
    check_even(1, 1, 0.002, 449, BITS);
    check_even(1000, 1, 0.001, 700, 40);     /* the mean over Y is by quadrature */
    check_even(1000, 1, 0.00245, 195, BITS); /* both lie before the kink */
}

/* At d = 1, b = 2, u is exponential with mean 2t. With c = 1 / 2t, E log|1 - u| = -e^-c Ei(c). */
TEST(rho_across_the_kink)
{
    MPFR_DECL_INIT(actual, WIDE);
    MPFR_DECL_INIT(expected, WIDE);
    MPFR_DECL_INIT(c, WIDE);
    for (int power = -8; power <= 40; power += 3) {
        growth_of(actual, 1, 2, ldexp(0.5, power), 0, 200);
        mpfr_set_ui_2exp(c, 1, -power, NEAR);
        mpfr_eint(expected, c, NEAR);
        mpfr_exp(c, c, NEAR);
        mpfr_div(expected, expected, c, NEAR);
        mpfr_neg(expected, expected, NEAR);
        assert_agree(actual, expected, 200);
    }
}

/* Another precision has other nodes, other series and another distance from whole s. */
TEST(the_error_covers_a_finer_result)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 3, 0);
    MPFR_DECL_INIT(coarse, WIDE);
    MPFR_DECL_INIT(fine, WIDE);
    for (int i = 0; i < 120; i++) {
        double d = floor(log_uniform(generator, 1, i % 2 ? 200 : 1e12));
        double b = floor(log_uniform(generator, 1, i % 3 ? 50 : 1e9));
        double t = 2 / (d + b + 1) * log_uniform(generator, i % 5 ? 0.3 : 1e-30, i % 7 ? 2 : 1e30);
        double s = i % 4 ? log_uniform(generator, 1e-12, 1e9) : i / 4 % 4;
        long bits = 1 + (long)gsl_rng_uniform_int(generator, BITS);
        growth_of(coarse, d, b, t, s, bits);
        growth_of(fine, d, b, t, s, bits + 30);
        assert_agree(coarse, fine, bits);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tricomi_obeys_its_recurrence),
        cmocka_unit_test(even_moments_are_exact_over_the_whole_range),
        cmocka_unit_test(both_modes_are_found),
        cmocka_unit_test(rho_across_the_kink),
        cmocka_unit_test(the_error_covers_a_finer_result),
    };
    real_scope scope = real_scope_open();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    real_scope_close(scope);
    return failures;
}
