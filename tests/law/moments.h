/* The even moments of r = sigma |x| / noise, from the recursion of r itself and not from the scale
 * mixture that the library solves. Each function takes a validated isotropic problem, with few
 * states.
 */
#ifndef ALPHACALC_TESTS_LAW_MOMENTS_H
#define ALPHACALC_TESTS_LAW_MOMENTS_H

#include "problem/problem.h"

enum { MOST_POWER = 8 };

/* The stationary E r^(2n), over all phases or states, for 2n < alpha. */
double exact_moment(const alphacalc_problem *problem, int n);

/* log C for the distance, if alpha = 2n: E r^(2n) then grows by alpha (log lambda)' C a step. */
double exact_log_constant(alphacalc_problem *problem, int n);

/* The same moment from the solved law. */
double solved_moment(alphacalc_problem *problem, int n);

#endif
