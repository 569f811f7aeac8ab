/* Even moments in exact arithmetic. */
#ifndef ALPHACALC_PRECISE_PROVE_H
#define ALPHACALC_PRECISE_PROVE_H

#include "precise/exact_plan.h"

/* The sign of lambda(s) - bound, for an even s > 0 and a positive bound. With `whole_cycle`, a
 * cycle's h^(m)(s) takes the place of lambda(s). Returns NONE if the stepsizes were rounded or the
 * numbers would be too large. Leaves no message. */
alphacalc_status exact_compare(int *sign, const exact_plan *plan, double s, mpq_srcptr bound,
                               bool whole_cycle);

#endif
