/* Arb's ball arithmetic, which is part of FLINT from version 3. */
#ifndef ALPHACALC_PRECISE_BALL_H
#define ALPHACALC_PRECISE_BALL_H

#include "core/context.h"
#include "precise/real.h"

#include <flint/flint.h>
#if __FLINT_VERSION >= 3
#include <flint/acb.h>
#include <flint/acb_calc.h>
#include <flint/arb.h>
#include <flint/fmpq.h>
#else
#include <acb_calc.h>
#endif

/* Arb keeps tables for each thread. After this call they are freed when the thread ends. */
void ball_claim_thread(void);

void ball_set_rational(arb_ptr ball, mpq_srcptr value, long precision);

/* Its ends, rounded outwards. */
interval ball_ends(arb_srcptr ball);

/* Adds something that lies between 0 and the upper end of `most`. */
void ball_add_at_most(arb_ptr sum, arb_srcptr most, long precision);

#endif
