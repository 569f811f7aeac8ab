/* A Markov schedule to any precision, by elimination on x I - P diag(h). */
#ifndef ALPHACALC_PRECISE_CHAIN_ROOT_H
#define ALPHACALC_PRECISE_CHAIN_ROOT_H

#include "precise/exact_schedule.h"

/* `h` has an entry for each level. None of these leaves a message. */

/* The long-run share of each state, to the precision of `shares`. */
alphacalc_status chain_shares(mpfr_ptr shares, const exact_schedule *exact);

/* The Perron root of P diag(h), with a relative error below 2^-bits. */
alphacalc_status chain_root(mpfr_ptr root, const exact_schedule *exact, mpfr_srcptr h, long bits);

/* The paper's h^(r), which can be infinite. Roundings act like a change in the last bits of h. */
alphacalc_status chain_regeneration(mpfr_ptr result, const exact_schedule *exact, mpfr_srcptr h);

#endif
