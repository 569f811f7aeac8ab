/* The second moment takes a step as a quadratic in the step's three coefficients. So a random
 * stepsize acts as any few do that have the same mean and covariance of those. */
#ifndef ALPHACALC_RUNS_MEAN_STEP_H
#define ALPHACALC_RUNS_MEAN_STEP_H

#include "features/moment.h"

enum { MOST_SIGMA_POINTS = 6 };

/* Writes such steps for independent draws, all equally likely, and returns their count. Stepsizes
 * are in units of `reference`. */
size_t sigma_points(const setting *run, double reference, sgd_step steps[MOST_SIGMA_POINTS]);

#endif
