/* The growth log lambda(s) / s of a schedule, to any precision.
 *
 * Each lambda is monotone and homogeneous in the h of its levels. So an error of 2^-bits in every
 * level's growth is an error of at most 2^-bits in the schedule's. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_SCHEDULE_GROWTH_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_SCHEDULE_GROWTH_H

#include "precise/exact_schedule.h"

/* The growths of a schedule's levels, kept because all small enough s share them. Starts as zeros
 * but for `exact`; free(growths) releases it. */
typedef struct {
    const exact_schedule *exact;
    mpfr_ptr growths;
    long flat_bits; /* if positive, they are the levels' rho to this many bits */
} level_growths;

/* The growth within 2^-bits, for s >= 0. Leaves no message. */
alphacalc_status schedule_growth(mpfr_ptr growth, level_growths *levels, mpfr_srcptr s, long bits);

/* Its case of a stepsize that is drawn from an interval, for s > 0. */
alphacalc_status uniform_growth(mpfr_ptr growth, const exact_schedule *exact, mpfr_srcptr s,
                                long bits);

/* After schedule_growth, for a chain and the same s > 0 and bits: bounds on the paper's h^(r)(s).
 */
alphacalc_status schedule_regeneration(mpfr_ptr low, mpfr_ptr high, const level_growths *levels,
                                       mpfr_srcptr s, long bits);

#endif
