#include "precise/real.h"

#include <stdlib.h>

mpfr_ptr reals_new(size_t count, mpfr_prec_t precision)
{
    size_t limb_bytes = mpfr_custom_get_size(precision);
    mpfr_ptr reals = calloc(count, sizeof(mpfr_t) + limb_bytes);
    for (size_t i = 0; reals && i < count; i++) {
        void *limbs = (char *)(reals + count) + i * limb_bytes;
        mpfr_custom_init(limbs, precision);
        (mpfr_custom_init_set)(reals + i, MPFR_ZERO_KIND, 0, precision, limbs);
    }
    return reals;
}

mpq_ptr rationals_new(size_t count)
{
    mpq_ptr rationals = calloc(count, sizeof(mpq_t));
    for (size_t i = 0; rationals && i < count; i++) {
        mpq_init(rationals + i);
    }
    return rationals;
}

void rationals_free(mpq_ptr rationals, size_t count)
{
    for (size_t i = 0; rationals && i < count; i++) {
        mpq_clear(rationals + i);
    }
    free(rationals);
}

void clear_denominators(mpz_ptr numerators, mpz_ptr denominator, mpq_srcptr values, size_t count)
{
    mpz_set_ui(denominator, 1);
    for (size_t j = 0; j < count; j++) {
        mpz_lcm(denominator, denominator, mpq_denref(values + j));
    }
    for (size_t j = 0; j < count; j++) {
        mpz_divexact(numerators + j, denominator, mpq_denref(values + j));
        mpz_mul(numerators + j, numerators + j, mpq_numref(values + j));
    }
}

void multiply_by(mpq_ptr value, double numerator, double denominator)
{
    mpq_t factor;
    mpq_init(factor);
    mpz_set_d(mpq_numref(factor), numerator);
    mpz_set_d(mpq_denref(factor), denominator);
    mpq_canonicalize(factor);
    mpq_mul(value, value, factor);
    mpq_clear(factor);
}

mpz_ptr integers_new(size_t count)
{
    mpz_ptr integers = calloc(count, sizeof(mpz_t));
    for (size_t i = 0; integers && i < count; i++) {
        mpz_init(integers + i);
    }
    return integers;
}

void integers_free(mpz_ptr integers, size_t count)
{
    for (size_t i = 0; integers && i < count; i++) {
        mpz_clear(integers + i);
    }
    free(integers);
}

/* With y the log in doubles, log x = y + log(1 + r) for a tiny r = x e^-y - 1. */
void quick_log(mpfr_ptr result, mpfr_srcptr x)
{
    long exponent = 0;
    double y = log(mpfr_get_d_2exp(&exponent, x, NEAR)) + M_LN2 * (double)exponent;
    mpfr_prec_t precision = mpfr_get_prec(result);
    mpfr_t r;
    mpfr_init2(r, most(precision, 64));
    mpfr_set_d(r, -y, NEAR);
    mpfr_exp(r, r, NEAR);
    mpfr_mul(r, r, x, NEAR);
    mpfr_ui_sub(r, 1, r, NEAR);

    /* The sum of r^n / n, as r (1 + r/2 (1 + 2r/3 (1 + ...))) */
    mpfr_set_ui(result, 1, NEAR);
    for (long n = mpfr_regular_p(r) ? precision / -binary_order(r) : 0; n > 1; n--) {
        mpfr_mul(result, result, r, NEAR);
        mpfr_mul_si(result, result, n - 1, NEAR);
        mpfr_div_si(result, result, n, NEAR);
        mpfr_add_ui(result, result, 1, NEAR);
    }
    mpfr_mul(result, result, r, NEAR);
    mpfr_d_sub(result, y, result, NEAR);
    mpfr_clear(r);
}

real_scope real_scope_open(void)
{
    real_scope saved = {mpfr_get_emin(), mpfr_get_emax(), mpfr_flags_save()};
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    return saved;
}

void real_scope_close(real_scope saved)
{
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    mpfr_set_emin(saved.emin);
    mpfr_set_emax(saved.emax);
    mpfr_flags_restore(saved.flags, MPFR_FLAGS_ALL);
}
