/* A stepsize drawn from an interval, to any precision. */
#ifndef ALPHACALC_PRECISE_UNIFORM_GROWTH_H
#define ALPHACALC_PRECISE_UNIFORM_GROWTH_H

#include "precise/exact_plan.h"

/* log E h(s) / s within 2^-bits, for s > 0. Leaves no message. */
alphacalc_status uniform_growth(mpfr_ptr growth, const exact_plan *plan, mpfr_srcptr s, long bits);

#endif
