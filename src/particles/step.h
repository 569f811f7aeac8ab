/* One step of one particle, and what it does to the particle's length. */
#ifndef ALPHACALC_PARTICLES_STEP_H
#define ALPHACALC_PARTICLES_STEP_H

#include "particles/guide.h"

/* A norm before and after a step: the guide, with a factor on each axis. */
typedef struct {
    guide_norm before, after;
    const double *factors;
} step_norm;

typedef struct {
    double log_ratio;    /* of the length after the step to that before it */
    double log_expected; /* the same for a length that is known before the batch is drawn */
    /* The terms of the change from that length that are linear and quadratic in the batch's noise,
     * and the square of the first, each less what makes its mean 0. */
    double linear, quadratic, linear_squared;
    double after; /* the squared length after the step, without the norm's scale */
} stretch;

/* z . y in a norm, without its scale. */
double state_product(const recursion *sgd, guide_norm norm, const double *factors, const double *z,
                     const double *y);

/* What the batch should aim at. `scratch` holds two numbers for each axis. */
batch_target step_target(const recursion *sgd, const step_map *step, const step_norm *norm,
                         const double *z, double *scratch);

/* `before` is the squared length of z. A change far below rounding keeps its relative accuracy. */
stretch step_stretch(const recursion *sgd, const step_map *step, const step_norm *norm,
                     const double *z, double before, const double *h, const batch *drawn);

/* z = factor z' */
void step_apply(const recursion *sgd, const step_map *step, const double *h, double factor,
                double *z);

#endif
