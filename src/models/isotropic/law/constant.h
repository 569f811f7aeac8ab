/* The constant C in P(r > u) ~ C u^(-2a), from the pole of E V^s at s = a. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_CONSTANT_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_CONSTANT_H

#include "models/isotropic/law/scale.h"

/* Whether it is within the limits of time and memory. */
bool constant_is_affordable(const step_graph *graph, double a);

/* Writes log C, with the error that `a` and rounding cause. OK, NO_MEMORY, or INACCURATE if the
 * time or a rule's nodes ran out, with no message. */
alphacalc_status log_tail_constant(const setting *run, const scale_law *law, alphacalc_estimate a,
                                   double refinement, alphacalc_estimate *log_constant);

#endif
