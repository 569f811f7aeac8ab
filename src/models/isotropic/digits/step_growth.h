/* One step of SGD, to any precision.
 *
 * Everything in this folder is phrased as the growth g(s) = log h(s) / s. It rises with s, equals
 * rho at s = 0, and changes sign at alpha. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_STEP_GROWTH_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_STEP_GROWTH_H

#include "model/setting.h"
#include "precise/real.h"

/* g(s) within 2^-bits, for s >= 0 and t = eta sigma^2 / b >= 0. Leaves no message. */
alphacalc_status step_growth(mpfr_ptr growth, double d, double b, mpq_srcptr t, mpfr_srcptr s,
                             long bits);

/* The same for `count` values of t, on the setting's threads and with its progress reports. */
alphacalc_status step_growths(mpfr_ptr growths, const setting *run, mpq_srcptr t, size_t count,
                              mpfr_srcptr s, long bits);

/* Below this s, no growth differs from rho by as much as 2^-bits / 8. */
static inline long flat_order(long bits)
{
    return -most(bits, 0) - GUARD_BITS;
}

#endif
