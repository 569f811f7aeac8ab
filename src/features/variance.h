/* The exact growth of the second moment. */
#ifndef ALPHACALC_FEATURES_VARIANCE_H
#define ALPHACALC_FEATURES_VARIANCE_H

#include "model/setting.h"

/* log lambda(2) under the run's optimizer and schedule, with its error; -INFINITY if a step is
 * always 0. Returns OK, NO_MEMORY, or NONE: if it would take more than `budget` multiplications
 * (about 2e10 a second), if the caller's deadline passes, or if rounding decides the result. */
alphacalc_status variance_growth(const setting *run, double budget, alphacalc_estimate *log_rate);

#endif
