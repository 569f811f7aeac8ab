/* From log h of each step to log lambda of a schedule. */
#ifndef ALPHACALC_SCHEDULE_COMBINE_H
#define ALPHACALC_SCHEDULE_COMBINE_H

#include "alphacalc/alphacalc.h"

/* Each returns log lambda with the rounding of its own arithmetic as the error, and writes its
 * derivative by each log h to `sensitivity`. Shares sum to 1; those of a quadrature rule can be
 * negative. */

/* A cycle, and rho of any schedule: sum of share log h. */
alphacalc_estimate mean_of_logs(size_t count, const double *log_h, const double *shares,
                                double *sensitivity);

/* Independent draws: log of the sum of share h. */
alphacalc_estimate log_of_mean(size_t count, const double *log_h, const double *shares,
                               double *sensitivity);

/* Two states that switch with probability p. */
alphacalc_estimate two_state_log_root(const double log_h[2], double p, double sensitivity[2]);

/* The paper's h^(r) for the same chain, in closed form; infinite past its pole. */
double two_state_regeneration(const double log_h[2], double p);

#endif
