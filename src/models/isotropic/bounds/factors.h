/* What one step does to a moment: h(s) and E|q|^s for each state of a schedule. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_BOUNDS_FACTORS_H
#define ALPHACALC_MODELS_ISOTROPIC_BOUNDS_FACTORS_H

#include "model/setting.h"

/* With y = (E|x|^s)^(1 / power), a step gives y' <= h^(1 / power) y + (E|q|^s)^(1 / power).
 * Independent draws count as one state, whose stepsize is part of the step's randomness. */
typedef struct {
    const setting *run;
    double s;
    double power; /* max(1, s); or 1 for the second moment, where equality holds */
    size_t count;
    alphacalc_estimate *log_h;    /* of each state */
    alphacalc_estimate log_noise; /* log E|q|^s at the highest stepsize, or over all draws */
} factors;

/* The first is for a bound, and is given log lambda(s); the second is in closed form. `run` must
 * outlive the result, whose `log_h` the caller frees even on failure. */
alphacalc_status factors_of_order(const setting *run, double s, alphacalc_estimate log_rate,
                                  factors *result);
alphacalc_status factors_of_variance(const setting *run, factors *result);

/* The logs of the two terms above, for a state. A moment rises with both, so it lies between its
 * values at the two ends of their errors: `side` is -1 or 1. */
double factors_log_growth(const factors *f, size_t state, double side);
double factors_log_noise(const factors *f, size_t state, double side);

#endif
