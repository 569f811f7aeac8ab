/* The root of any rate. */
#ifndef ALPHACALC_SOLVE_ROOT_H
#define ALPHACALC_SOLVE_ROOT_H

#include "model/rate.h"

/* Calls `refine` with a margin, and in steps small enough to check on the way. */
bool rate_refine(rate *source, double factor);

/* The rate's `enclose`, or else the limits of its `evaluate`, which replace those in `known`. */
alphacalc_status rate_enclose(rate *source, double s, enclosure *known);

/* Says that the budget or the effort ran out, with the caller's `known` as the bracket of the
 * result of that name. Returns INACCURATE. */
alphacalc_status say_bracket(call_context *caller, const char *prefix, const char *name);

/* rho, refined until its sign is sure. Returns OK if it is negative, UNSTABLE or BORDERLINE. */
alphacalc_status find_rho(const setting *run, rate *source, alphacalc_estimate *rho);

/* rho and the root of log lambda, refined until they meet `run->tol`. With a fixed number of
 * samples, whatever error results is accepted. Statuses are those of alphacalc_solve. */
alphacalc_status find_alpha(const setting *run, rate *source, alphacalc_estimate *alpha,
                            alphacalc_estimate *rho);

#endif
