/* With u = tX, a = s / 2 and z = (1 - u)^2 / (2tu), the mean over Y leaves one integral:
 *
 *     h = E (2tu)^a G(z),    G(z) = E (z + Y / 2)^a */
#include "models/isotropic/digits/step_growth.h"

#include "core/numeric.h"
#include "core/threads.h"
#include "model/setting.h"
#include "models/isotropic/digits/intervals.h"
#include "models/isotropic/digits/tricomi.h"

#include <omp.h>

/* Below this value of s log Z, h - 1 is integrated in place of h. */
#define SMALL_POWER (1. / 64)

/* What the surrogate can miss: Laplace's error, the length of a tail, a factor of log Z. */
enum { SURROGATE_BITS = 10, FEWEST_BITS = 16 };

typedef struct {
    log_integrand params;
    tricomi over_y;
    bool minus_one;  /* the integrand has Z^a - 1 for Z^a */
    double log_unit; /* the integrand is divided by e^log_unit */
    long spare_bits; /* of working precision, for the size of the logs */
    mpfr_t a, two_t, log_four_t_squared;
    mpfr_t log_norm; /* log Gamma(beta) + log_unit */
    mpfr_t u, gap, z, base, factor;
} step_integrand;

/* u, gap = |1 - u|, and the derivative of log u by w. */
static void locate(step_integrand *f, mpfr_ptr derivative, mpfr_srcptr w)
{
    mpfr_exp(f->gap, w, NEAR);
    mpfr_add_ui(f->u, f->gap, 1, NEAR);
    if (f->params.past_kink) {
        mpfr_div(derivative, f->gap, f->u, NEAR);
    } else {
        mpfr_ui_div(derivative, 1, f->u, NEAR);
        mpfr_mul(f->u, f->gap, derivative, NEAR);
        mpfr_set(f->gap, derivative, NEAR);
    }
}

/* A node that carries little of the integral needs few bits. Returns how many. */
static long fit_precision(step_integrand *f, double w)
{
    long double height = fminl(0, log_integrand_at(&f->params, w) - f->log_unit);
    long bits = lroundl(fmaxl(FEWEST_BITS, f->over_y.bits + height / M_LN2));
    mpfr_ptr scratch[] = {f->u, f->gap, f->z, f->base, f->factor};
    for (size_t i = 0; i < LENGTH(scratch); i++) {
        mpfr_set_prec(scratch[i], bits + f->spare_bits);
    }
    return bits;
}

static alphacalc_status step_at(void *context, mpfr_ptr value, mpfr_srcptr w)
{
    step_integrand *f = context;
    long bits = fit_precision(f, mpfr_get_d(w, NEAR));
    locate(f, value, w);
    mpfr_sqr(f->z, f->gap, NEAR);
    mpfr_div(f->z, f->z, f->u, NEAR);
    mpfr_div(f->z, f->z, f->two_t, NEAR);
    alphacalc_status status = tricomi_at(&f->over_y, f->base, f->factor, f->z, bits);

    /* r = X / 2, so that log r has the density r^beta e^-r / Gamma(beta), and 2tu = 4 t^2 r */
    mpfr_ptr r = f->u;
    mpfr_ptr log_r = f->gap;
    mpfr_div(r, f->u, f->two_t, NEAR);
    quick_log(log_r, r);
    mpfr_ptr weight = f->z;
    mpfr_mul_d(weight, log_r, (double)f->params.beta, NEAR);
    mpfr_sub(weight, weight, r, NEAR);
    mpfr_sub(weight, weight, f->log_norm, NEAR);
    mpfr_ptr log_power = f->base;
    quick_log(log_power, f->base);
    mpfr_add(log_power, log_power, log_r, NEAR);
    mpfr_add(log_power, log_power, f->log_four_t_squared, NEAR);
    mpfr_mul(log_power, log_power, f->a, NEAR);

    if (f->minus_one) {
        mpfr_exp(log_power, log_power, NEAR);
        mpfr_mul(f->factor, f->factor, log_power, NEAR);
        mpfr_sub_ui(f->factor, f->factor, 1, NEAR);
    } else {
        mpfr_add(weight, weight, log_power, NEAR);
    }
    mpfr_exp(weight, weight, NEAR);
    mpfr_mul(value, value, weight, NEAR);
    mpfr_mul(value, value, f->factor, NEAR);
    return status;
}

/* Sets a = s / 2, but keeps s at least 2^-bits from every whole number. At those, Kummer's series
 * have poles that cancel, and at 0 the growth is 0 / 0. */
static void init_power(mpfr_ptr a, mpfr_srcptr s, long bits)
{
    mpfr_init2(a, growth_precision(bits) + most(0, least(bits, -binary_order(s))));
    double whole = round(mpfr_get_d(s, NEAR));
    mpfr_sub_d(a, s, whole, NEAR);
    if (binary_order(a) <= -bits) {
        mpfr_set_ui_2exp(a, 1, -bits, NEAR);
    }
    mpfr_add_d(a, a, whole, NEAR);
    mpfr_div_2ui(a, a, 1, NEAR);
}

/* Sets `result` to log h. `tolerance` is the bits of the error allowed in h, relative to h or, if
 * 1 is subtracted, to 1; the integrand is then only about 2^-smallness. */
static alphacalc_status integrate(mpfr_ptr result, step_integrand *f, mpq_srcptr t, long tolerance,
                                  long smallness)
{
    const log_integrand *params = &f->params;
    double depth = M_LN2 * (double)(most(FEWEST_BITS, tolerance - smallness) + SURROGATE_BITS);
    interval_set map = find_intervals(*params, depth);
    f->log_unit = f->minus_one ? 0 : (double)map.log_mass;

    long double largest_log =
        (1 + params->beta + params->kappa + params->a) * (32 + fabsl(logl(params->t)));
    f->spare_bits = bits_of(largest_log) + GUARD_BITS / 2;
    mpfr_prec_t precision = tolerance + SURROGATE_BITS + f->spare_bits;
    mpfr_t total;
    mpfr_inits2(precision, total, f->two_t, f->log_four_t_squared, f->log_norm, f->u, f->gap, f->z,
                f->base, f->factor, (mpfr_ptr)NULL);
    tricomi_init(&f->over_y, f->a, (double)params->kappa, tolerance + SURROGATE_BITS);
    mpfr_set_q(f->two_t, t, NEAR);
    mpfr_mul_2ui(f->two_t, f->two_t, 1, NEAR);
    mpfr_sqr(f->log_four_t_squared, f->two_t, NEAR);
    mpfr_log(f->log_four_t_squared, f->log_four_t_squared, NEAR);
    mpfr_set_ld(f->log_norm, params->beta, NEAR);
    mpfr_lngamma(f->log_norm, f->log_norm, NEAR);
    mpfr_add_d(f->log_norm, f->log_norm, f->log_unit, NEAR);

    mpfr_set_zero(total, 1);
    alphacalc_status status = map.count > 0 ? ALPHACALC_OK : ALPHACALC_INACCURATE;
    for (size_t i = 0; i < map.count && status == ALPHACALC_OK; i++) {
        f->params.past_kink = map.at[i].past_kink;
        status = trapezoid_add(total, (real_function){step_at, f}, &map.at[i].nodes, tolerance);
    }
    if (f->minus_one) {
        mpfr_log1p(result, total, NEAR);
    } else {
        /* The surrogate predicts about sqrt(2 pi). Far from that, it can't be trusted. */
        if (status == ALPHACALC_OK &&
            (mpfr_cmp_d(total, 0.25) < 0 || mpfr_cmp_ui(total, 256) > 0)) {
            status = ALPHACALC_INACCURATE;
        }
        mpfr_log(total, total, NEAR);
        mpfr_add_d(result, total, f->log_unit, NEAR);
    }
    tricomi_clear(&f->over_y);
    mpfr_clears(total, f->two_t, f->log_four_t_squared, f->log_norm, f->u, f->gap, f->z, f->base,
                f->factor, (mpfr_ptr)NULL);
    return status;
}

alphacalc_status step_growth(mpfr_ptr growth, double d, double b, mpq_srcptr t, mpfr_srcptr s,
                             long bits)
{
    mpfr_set_q(growth, t, NEAR);
    if (mpfr_zero_p(growth)) {
        return ALPHACALC_OK;
    }
    step_integrand f = {.params = {b / 2, (d - 1) / 2, 0, mpfr_get_ld(growth, NEAR), false}};
    long double step = b * f.params.t;
    long double log_z_size = log1pl(2 * step + step * f.params.t * (d + b + 1));

    /* The slope of g is at most about the mean square of log Z. */
    init_power(f.a, s, most(bits, 0) + 2 * bits_of(1 + log_z_size) + 8);
    long double order = 2 * mpfr_get_ld(f.a, NEAR);
    f.minus_one = order * fmaxl(1, log_z_size) < SMALL_POWER;
    f.params.a = f.minus_one ? 0 : order / 2;

    long tolerance = most(FEWEST_BITS, bits + 4 - binary_order(f.a));
    long smallness = f.minus_one ? -bits_of(order * log_z_size) : 0;
    alphacalc_status status = integrate(growth, &f, t, tolerance, smallness);
    mpfr_div(growth, growth, f.a, NEAR);
    mpfr_div_2ui(growth, growth, 1, NEAR);
    mpfr_clear(f.a);
    return status;
}

alphacalc_status step_growths(mpfr_ptr growths, const setting *run, mpq_srcptr t, size_t count,
                              mpfr_srcptr s, long bits)
{
    int worst = ALPHACALC_OK;
#pragma omp parallel num_threads(threads_granted(count > 1 ? run->threads : 1)) reduction(min      \
                                                                                          : worst)
    {
        bool is_caller = omp_get_thread_num() == 0;
        real_scope scope = real_scope_open();
#pragma omp for schedule(dynamic)
        for (size_t j = 0; j < count; j++) {
            if (is_caller) {
                context_progress(run->caller, (double)j / (double)count);
            }
            if (worst >= ALPHACALC_OK) {
                worst = context_is_stopped(run->caller)
                            ? ALPHACALC_INACCURATE
                            : step_growth(growths + j, run->d, run->b, t + j, s, bits);
            }
        }
        if (!is_caller) { /* the caller has a scope already, and will need its caches again */
            real_scope_close(scope);
        }
    }
    return (alphacalc_status)worst;
}
