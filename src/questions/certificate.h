/* Proofs at any s, from enclosures of log lambda(s). It is convex and starts at 0 with the slope
 * rho, so where it is negative s is below alpha, and where it is positive s is above. */
#ifndef ALPHACALC_QUESTIONS_CERTIFICATE_H
#define ALPHACALC_QUESTIONS_CERTIFICATE_H

#include "problem/problem.h"

/* OK if the problem has that ability and finitely many stepsizes; else BAD_INPUT, which names what
 * is in the way. */
alphacalc_status certificate_require(alphacalc_problem *problem, ability wanted);

/* Encloses log lambda(s), or rho for s = 0, for each of `count` problems that can be enclosed. The
 * enclosures are narrowed until none holds 0, or the work would be too long. BAD_INPUT is for a
 * decimal that is too long to read exactly. */
alphacalc_status certificate_signs(alphacalc_problem *const *problems, size_t count, double s,
                                   interval *log_rates);

/* The decimal with the fewest digits well inside the interval, or NaN if it holds no double. */
double certificate_order(double low, double high);

/* What is proved of a problem. An end that is not is infinite. */
typedef struct {
    interval alpha; /* short decimals, 1e-8 max(1, alpha) apart at most */
    interval rho;   /* only where alpha is near 0, or there is none */
} proved_index;

/* OK if that places alpha or shows the problem to be unstable; INACCURATE with less. */
alphacalc_status certificate_index(alphacalc_problem *problem, proved_index *result);

#endif
