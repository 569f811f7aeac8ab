/* Gauss rules of probability laws, from the recurrences of their orthogonal polynomials. */
#ifndef ALPHACALC_SCHEDULE_GAUSS_H
#define ALPHACALC_SCHEDULE_GAUSS_H

#include "schedule/schedule.h"

enum { MOST_ORDER = 512 };

typedef struct {
    size_t count;
    double nodes[MOST_ORDER];
    double log_weights[MOST_ORDER]; /* far out, a weight is below the range of a double */
} line_rule;

/* Each takes an order up to MOST_ORDER, needs dense_load(), and returns false if memory runs out.
 */

/* Of V - n, for V ~ chi^2(n). */
bool gauss_chi_square(line_rule *rule, size_t order, double n);

bool gauss_normal(line_rule *rule, size_t order);

/* Of the stepsize of an i.i.d. or uniform schedule. Few distinct stepsizes give fewer nodes. */
bool gauss_stepsizes(line_rule *rule, size_t order, const schedule *plan);

#endif
