/* A Markov schedule to any precision, by elimination on x I - P diag(h). */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_CHAIN_GROWTH_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_CHAIN_GROWTH_H

#include "models/isotropic/digits/exact_plan.h"

/* `h` has an entry for each level. None of these leaves a message. */

/* The long-run share of each state, to the precision of `shares`. */
alphacalc_status chain_shares(mpfr_ptr shares, const exact_plan *plan);

/* The Perron root of P diag(h), with a relative error below 2^-bits. */
alphacalc_status chain_root(mpfr_ptr root, const exact_plan *plan, mpfr_srcptr h, long bits);

/* The paper's h^(r), which can be infinite. Roundings act like a change in the last bits of h. */
alphacalc_status chain_regeneration(mpfr_ptr result, const exact_plan *plan, mpfr_srcptr h);

#endif
