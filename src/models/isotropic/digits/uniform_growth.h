/* A stepsize drawn from an interval, to any precision. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_UNIFORM_GROWTH_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_UNIFORM_GROWTH_H

#include "precise/exact_schedule.h"

/* log E h(s) / s within 2^-bits, for s > 0. Leaves no message. */
alphacalc_status uniform_growth(mpfr_ptr growth, const exact_schedule *exact, mpfr_srcptr s,
                                long bits);

#endif
