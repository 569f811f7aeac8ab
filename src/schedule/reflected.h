/* A stepsize that takes Gaussian steps, reflected at the ends of an interval. It stands as a chain
 * on the Clenshaw-Curtis nodes of panels (Nystrom's method), so whatever takes a chain takes it. */
#ifndef ALPHACALC_SCHEDULE_REFLECTED_H
#define ALPHACALC_SCHEDULE_REFLECTED_H

#include "schedule/rule.h"

/* The states grow with range / stride, and their time faster. */
#define MOST_STRIDES_IN_RANGE 500.0

/* Both return false if memory runs out. The schedule is then still safe to free. */

/* For a range above 0. Its panels resolve the kernel to rounding, but know nothing of h. */
bool schedule_of_walk(schedule *plan, double centre, double range, double stride);

/* The same walk, with each panel halved whose error is above `allowed`. */
bool walk_split(schedule *finer, const schedule *plan, const double *errors, double allowed);

static inline size_t walk_panels(const schedule *plan)
{
    return plan->states / RULE_NODES;
}

/* If the schedule has `panel_errors`, raises each to what its panel may have added to log lambda.
 * `sensitivity` is the derivative of log lambda by each log h. */
void walk_audit(const schedule *plan, const double *log_h, const double *sensitivity);

#endif
