/* Even moments in exact arithmetic. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_PROVE_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_PROVE_H

#include "models/isotropic/digits/exact_plan.h"

typedef enum {
    EXACT_RATE,  /* lambda(s) */
    EXACT_CYCLE, /* a cycle's h^(m)(s) */
    /* A chain's highest rate while it avoids one state. h^(r)(s) is finite if that is below 1. At
     * equality the sign can be 0 or 1. */
    EXACT_DETOUR
} exact_quantity;

/* The sign of a quantity less a positive bound, or less 1 if that is NULL. Returns NONE unless s is
 * even and positive, the stepsizes were not rounded, and the numbers stay small enough. Leaves no
 * message. */
alphacalc_status exact_compare(int *sign, const exact_plan *plan, exact_quantity what, double s,
                               mpq_srcptr bound);

/* The sign of lambda(s) - 1 for an even s. Returns OK, NO_MEMORY, BAD_INPUT, or NONE if the
 * numbers would be too large. */
alphacalc_status prove_setting(const setting *run, int s, int *sign);

#endif
