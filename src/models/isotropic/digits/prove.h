/* Even moments in exact arithmetic. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_PROVE_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_PROVE_H

#include "precise/exact_schedule.h"

/* As exact_schedule_build, but its steps are t = eta sigma^2 / b, as all in this folder take them.
 */
alphacalc_status isotropic_schedule(exact_schedule *exact, const setting *run, mpq_srcptr eta);

/* The same for SGD without momentum, where t has the scale of the loss too. Weight decay takes
 * `drag` t of x in a step; `drag` starts as 0. */
alphacalc_status isotropic_decayed_schedule(exact_schedule *exact, mpq_ptr drag, const setting *run,
                                            mpq_srcptr eta);

typedef enum {
    EXACT_RATE,  /* lambda(s) */
    EXACT_CYCLE, /* a cycle's h^(m)(s) */
    /* A chain's highest rate while it avoids one state. h^(r)(s) is finite if that is below 1. At
     * equality the sign can be 0 or 1. */
    EXACT_TABOO
} exact_quantity;

/* The sign of a quantity less a positive bound, or less 1 if that is NULL. Returns NONE unless s is
 * even and positive, the stepsizes were not rounded, and the numbers stay small enough. Leaves no
 * message. */
alphacalc_status exact_compare(int *sign, const exact_schedule *exact, exact_quantity what,
                               double s, mpq_srcptr bound);

#endif
