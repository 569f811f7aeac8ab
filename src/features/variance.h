/* The exact growth of the second moment. */
#ifndef ALPHACALC_FEATURES_VARIANCE_H
#define ALPHACALC_FEATURES_VARIANCE_H

#include "features/rows.h"

/* E eta and E eta^2 in the long run, in the units of the rows. */
typedef struct {
    double mean, square;
} step_moments;

step_moments schedule_moments(const schedule *plan, double unit);

/* 1 - E (1 - eta l)(1 - eta m): what the mean step takes from an entry of a quadratic form. */
static inline double mean_decay(step_moments eta, double l, double m)
{
    return eta.mean * (l + m) - eta.square * l * m;
}

/* The share that the mean step takes from the slowest axis; and the least that doubles show. */
static inline double slowest_decay(const setting *run)
{
    const features *rows = run->features;
    return run->plan.mean * rows->unit * rows->spectrum[rows->dimension - 1];
}

#define UNRESOLVED_DECAY 1e-13

/* log lambda(2) under the run's optimizer and schedule, with its error; -INFINITY if a step is
 * always 0. Returns OK, NO_MEMORY, or NONE: if it would take more than `budget` multiplications
 * (about 2e10 a second), if the caller's deadline passes, or if rounding decides the result. */
alphacalc_status variance_growth(const setting *run, double budget, alphacalc_estimate *log_rate);

#endif
