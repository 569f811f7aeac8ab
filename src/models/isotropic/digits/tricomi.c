/* Three methods share the range. The series in the central moments of y is asymptotic, and serves
 * unless z, kappa and a are all small, or a is so large that it takes too many terms. Kummer's
 * series cover the first case, and quadrature the second. */
#include "models/isotropic/digits/tricomi.h"

#include "precise/trapezoid.h"

#include <stdlib.h>

/* A series is cut off this far below the error allowed, since its remainder spans many terms. */
enum { REMAINDER_BITS = 10 };

/* The longest moment series, past which quadrature takes over. It affects only the time. */
enum { TERMS_PER_BIT = 16, SPARE_TERMS = 256 };

void tricomi_init(tricomi *g, mpfr_srcptr a, double kappa, long bits)
{
    *g = (tricomi){.a = a, .kappa = kappa, .bits = bits, .whole = roundl(mpfr_get_ld(a, NEAR))};
    mpfr_init2(g->log_gamma, MPFR_PREC_MIN);
    mpfr_t fraction;
    mpfr_init2(fraction, 64);
    mpfr_sub_d(fraction, a, (double)g->whole, NEAR);
    g->fraction = mpfr_get_ld(fraction, NEAR);
    mpfr_clear(fraction);
}

void tricomi_clear(tricomi *g)
{
    mpfr_clear(g->log_gamma);
    free(g->coefficients);
}

/* ---- The moment series ----
 *
 * G = m^a sum T_n, with m = z + kappa and T_n = binomial(a, n) E (y - kappa)^n / m^n. With
 * v_n = (a - n) / m, the terms obey (n + 1) T_(n+1) = v_n (n T_n + kappa v_(n-1) T_(n-1)). */

enum { DIVERGES = -1, TOO_LONG = -2 };

/* The index of the last term needed, found by a dry run. */
static long moment_terms(const tricomi *g, long double z, long bits)
{
    long double inverse = 1 / (z + g->kappa);
    long double tolerance = ldexpl(1, (int)-(bits + REMAINDER_BITS));
    long double carried = g->kappa * (g->whole + g->fraction) * inverse;
    long double term = 0;
    long double last_even = 1;
    long double sum = 1;
    for (long n = 1; n < TERMS_PER_BIT * bits + SPARE_TERMS && isfinite(sum); n++) {
        long double v = ((g->whole - n) + g->fraction) * inverse;
        long double next = v * (n * term + carried) / (n + 1);
        sum += next;
        if (n % 2 == 1) {
            if (fabsl(term) + fabsl(next) < tolerance * sum) {
                return n + 1;
            }
            if (n > g->whole + 2 && fabsl(next) > last_even) {
                return DIVERGES;
            }
            last_even = fabsl(next);
        }
        carried = g->kappa * v * term;
        term = next;
    }
    return TOO_LONG;
}

static void sum_moments(const tricomi *g, mpfr_ptr m, mpfr_ptr sum, mpfr_srcptr z, long last)
{
    mpfr_t inverse, v, term, next, carried, kappa;
    mpfr_inits2(mpfr_get_prec(sum), inverse, v, term, next, carried, kappa, (mpfr_ptr)NULL);
    mpfr_set_d(kappa, g->kappa, NEAR);
    mpfr_add(m, z, kappa, NEAR);
    mpfr_ui_div(inverse, 1, m, NEAR);
    mpfr_mul(v, g->a, inverse, NEAR);
    mpfr_mul(carried, v, kappa, NEAR);
    mpfr_set_zero(term, 1);
    mpfr_set_ui(sum, 1, NEAR);
    for (long n = 1; n < last; n++) {
        mpfr_sub(v, v, inverse, NEAR);
        mpfr_mul_si(next, term, n, NEAR);
        mpfr_add(next, next, carried, NEAR);
        mpfr_mul(carried, term, v, NEAR);
        mpfr_mul(carried, carried, kappa, NEAR);
        mpfr_mul(next, next, v, NEAR);
        mpfr_div_si(term, next, n + 1, NEAR);
        mpfr_add(sum, sum, term, NEAR);
    }
    mpfr_clears(inverse, v, term, next, carried, kappa, (mpfr_ptr)NULL);
}

/* ---- Kummer's series ----
 *
 * With c = kappa + a,
 * G = Gamma(c) / Gamma(kappa) M(-a, 1 - c, z) + Gamma(-c) / Gamma(-a) z^c M(kappa, 1 + c, z). */

/* The Taylor coefficients of Gamma(x) / Gamma(y) M(p, 1 - x, z). */
static void tabulate(mpfr_ptr table, size_t terms, mpfr_srcptr x, mpfr_srcptr y, mpfr_srcptr p)
{
    mpfr_t factor;
    mpfr_init2(factor, mpfr_get_prec(table));
    mpfr_gamma(table, x, NEAR);
    mpfr_gamma(factor, y, NEAR);
    mpfr_div(table, table, factor, NEAR);
    for (size_t n = 1; n < terms; n++) {
        mpfr_add_ui(factor, p, n - 1, NEAR);
        mpfr_mul(table + n, table + n - 1, factor, NEAR);
        mpfr_ui_sub(factor, n, x, NEAR);
        mpfr_mul_ui(factor, factor, n, NEAR);
        mpfr_div(table + n, table + n, factor, NEAR);
    }
    mpfr_clear(factor);
}

/* The bits that cancel between the two series because c is close to a whole number. */
static long pole_bits(const tricomi *g)
{
    mpfr_t distance;
    mpfr_init2(distance, mpfr_get_prec(g->a));
    mpfr_sub_d(distance, g->a, round(2 * mpfr_get_d(g->a, NEAR)) / 2, NEAR);
    long bits = -binary_order(distance);
    mpfr_clear(distance);
    return g->kappa != floor(g->kappa) && fabsl(g->fraction) > 0.25 ? bits : 0;
}

/* Makes tables that reach the z at which the moment series takes over. Every term but the first
 * has the factor sin(pi a), so a nearly whole a brings that z closer. The least term of that series
 * is e^-z, so the reach is log 2 for each bit and a margin; Kummer's then cancel up to e^(2z),
 * which is 2.9 bits for each unit, and have fallen again after 5z terms. */
static bool prepare_kummer(tricomi *g)
{
    double reach = 0.9 * (double)most(0, g->bits + REMAINDER_BITS + bits_of(g->fraction)) + 10;
    mpfr_prec_t precision = g->bits + pole_bits(g) + lround(2.9 * reach) + 2L * GUARD_BITS;
    g->terms = (size_t)(5 * reach + g->kappa + (double)g->whole);
    g->coefficients = reals_new(2 * g->terms, precision);
    if (!g->coefficients) {
        return false;
    }
    mpfr_t c, kappa, minus_a;
    mpfr_inits2(precision + mpfr_get_prec(g->a), c, kappa, minus_a, (mpfr_ptr)NULL);
    mpfr_set_d(kappa, g->kappa, NEAR);
    mpfr_neg(minus_a, g->a, NEAR);
    mpfr_add(c, kappa, g->a, NEAR);
    tabulate(g->coefficients, g->terms, c, kappa, minus_a);
    mpfr_neg(c, c, NEAR);
    tabulate(g->coefficients + g->terms, g->terms, c, minus_a, kappa);
    for (size_t n = 0; n < 2 * g->terms; n++) {
        g->top_order = most(g->top_order, binary_order(g->coefficients + n));
    }
    mpfr_clears(c, kappa, minus_a, (mpfr_ptr)NULL);
    return true;
}

/* How many terms of size 2^offset |table[n]| z^n exceed 1. Raises *top to the log2 of the largest.
 */
static size_t count_terms(const tricomi *g, mpfr_srcptr table, double log2_z, double offset,
                          double *top)
{
    size_t count = 0;
    for (size_t n = 0; n < g->terms && offset + (double)g->top_order > 0; n++) {
        double size = offset + (double)binary_order(table + n);
        if (size > 0) {
            count = n + 1;
            *top = fmax(*top, size);
        }
        offset += log2_z;
    }
    return count;
}

static void horner(mpfr_ptr sum, mpfr_srcptr table, size_t count, mpfr_srcptr z)
{
    mpfr_set_zero(sum, 1);
    while (count-- > 0) {
        mpfr_mul(sum, sum, z, NEAR);
        mpfr_add(sum, sum, table + count, NEAR);
    }
}

static alphacalc_status sum_kummer(tricomi *g, mpfr_ptr sum, mpfr_srcptr z, long bits)
{
    if (!g->coefficients && !prepare_kummer(g)) {
        return ALPHACALC_NO_MEMORY;
    }
    mpfr_srcptr regular = g->coefficients;
    mpfr_srcptr singular = g->coefficients + g->terms;
    long double rough_z = mpfr_get_ld(z, MPFR_RNDU);
    long double a = g->whole + g->fraction;
    double log2_z = (double)log2l(rough_z);
    double offset =
        (double)(bits + REMAINDER_BITS - tricomi_rough_log(a, g->kappa, rough_z) / M_LN2);
    double top = 0;
    size_t regular_terms = count_terms(g, regular, log2_z, offset, &top);
    size_t singular_terms =
        count_terms(g, singular, log2_z, offset + (double)(a + g->kappa) * log2_z, &top);
    mpfr_prec_t precision = lround(top) + GUARD_BITS / 2;
    if (regular_terms == g->terms || singular_terms == g->terms ||
        precision > mpfr_get_prec(regular)) {
        return ALPHACALC_INACCURATE;
    }

    mpfr_t series, power, c;
    mpfr_inits2(precision, series, power, c, (mpfr_ptr)NULL);
    horner(power, singular, singular_terms, z);
    if (singular_terms > 0) {
        mpfr_add_d(c, g->a, g->kappa, NEAR);
        quick_log(series, z);
        mpfr_mul(series, series, c, NEAR);
        mpfr_exp(series, series, NEAR);
        mpfr_mul(power, power, series, NEAR);
    }
    horner(series, regular, regular_terms, z);
    mpfr_add(sum, series, power, NEAR);
    mpfr_clears(series, power, c, (mpfr_ptr)NULL);
    return ALPHACALC_OK;
}

/* ---- Quadrature in w = log(y / mode) ---- */

typedef struct {
    long double a, kappa;
    long double mode;  /* of y^kappa e^-y (z + y)^a */
    long double share; /* mode / (z + mode) */
    long double order; /* the curvature in w there */
} peak;

static peak peak_of(long double a, long double kappa, long double z)
{
    long double half = (kappa + a - z) / 2;
    long double root = hypotl(half, sqrtl(kappa * z));
    long double mode = half > 0 ? half + root : kappa * z / (root - half);
    long double share = mode / (z + mode);
    return (peak){a, kappa, mode, share, kappa + a * share * share};
}

long double tricomi_rough_log(long double a, long double kappa, long double z)
{
    if (kappa == 0) {
        return a * logl(z);
    }
    peak top = peak_of(a, kappa, z);
    return kappa * logl(top.mode / kappa) - (top.mode - kappa) + a * logl(z + top.mode) -
           logl(top.order / kappa) / 2;
}

static long double peak_surrogate(const void *context, double w)
{
    const peak *top = context;
    long double rise = expm1l(w);
    return top->kappa * w - top->mode * rise + top->a * log1pl(top->share * rise);
}

typedef struct {
    const tricomi *g;
    mpfr_t mode, share, rise;
} peak_integrand;

static alphacalc_status peak_at(void *context, mpfr_ptr value, mpfr_srcptr w)
{
    peak_integrand *f = context;
    mpfr_exp(f->rise, w, NEAR);
    mpfr_sub_ui(f->rise, f->rise, 1, NEAR);
    mpfr_mul(value, f->rise, f->share, NEAR);
    mpfr_add_ui(value, value, 1, NEAR);
    quick_log(value, value);
    mpfr_fmms(value, value, f->g->a, f->rise, f->mode, NEAR);
    mpfr_mul_d(f->rise, w, f->g->kappa, NEAR);
    mpfr_add(value, value, f->rise, NEAR);
    mpfr_exp(value, value, NEAR);
    return ALPHACALC_OK;
}

static span peak_span(const peak *top, long bits)
{
    surrogate shape = {peak_surrogate, top};
    double width = (double)(1 / sqrtl(top->order));
    double depth = M_LN2 * (double)bits + 3;
    double from = surrogate_reach(shape, 0, -4 * width, -depth);
    double to = surrogate_reach(shape, 0, 4 * fmin(width, 0.25), -depth);
    return (span){from, to, from < -3 ? -2 : -INFINITY, INFINITY, mesh_for_mode(width, depth)};
}

static alphacalc_status integrate(tricomi *g, mpfr_ptr base, mpfr_ptr factor, mpfr_srcptr z,
                                  long bits)
{
    mpfr_prec_t precision = mpfr_get_prec(factor);
    if (mpfr_nan_p(g->log_gamma)) {
        mpfr_set_prec(g->log_gamma, g->bits + 2L * GUARD_BITS);
        mpfr_set_d(g->log_gamma, g->kappa, NEAR);
        mpfr_lngamma(g->log_gamma, g->log_gamma, NEAR);
    }
    peak top = peak_of(g->whole + g->fraction, g->kappa, mpfr_get_ld(z, NEAR));
    span nodes = peak_span(&top, bits);
    peak_integrand f = {.g = g};
    mpfr_inits2(precision, f.mode, f.share, f.rise, (mpfr_ptr)NULL);
    mpfr_set_ld(f.mode, top.mode, NEAR);
    mpfr_add(base, z, f.mode, NEAR);
    mpfr_div(f.share, f.mode, base, NEAR);
    mpfr_set_zero(factor, 1);
    alphacalc_status status =
        trapezoid_add(factor, (real_function){peak_at, &f}, &nodes, bits + bits_of(top.order) / 2);

    /* The density of log y at the mode */
    quick_log(f.rise, f.mode);
    mpfr_mul_d(f.rise, f.rise, g->kappa, NEAR);
    mpfr_sub(f.rise, f.rise, f.mode, NEAR);
    mpfr_sub(f.rise, f.rise, g->log_gamma, NEAR);
    mpfr_exp(f.rise, f.rise, NEAR);
    mpfr_mul(factor, factor, f.rise, NEAR);
    mpfr_clears(f.mode, f.share, f.rise, (mpfr_ptr)NULL);
    return status;
}

alphacalc_status tricomi_at(tricomi *g, mpfr_ptr base, mpfr_ptr factor, mpfr_srcptr z, long bits)
{
    long last = g->kappa == 0 ? 0 : moment_terms(g, mpfr_get_ld(z, NEAR), bits);
    if (last == TOO_LONG) {
        return integrate(g, base, factor, z, bits);
    }
    if (last == DIVERGES) {
        mpfr_set_ui(base, 1, NEAR);
        return sum_kummer(g, factor, z, bits);
    }
    sum_moments(g, base, factor, z, last);
    return ALPHACALC_OK;
}
