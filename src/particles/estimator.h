/* The mixed estimator of one generation, with control variates.
 *
 * If the particles follow the left eigenmeasure, lambda(s) is the weighted mean of L (|z'| / |z|)^s
 * in any norm, where L is the likelihood ratio of the step. The estimator averages
 * y = L ((|z'| / |z|)^s - 1) / s, which is as small as the step is, and tends to the log at s = 0.
 */
#ifndef ALPHACALC_PARTICLES_ESTIMATOR_H
#define ALPHACALC_PARTICLES_ESTIMATOR_H

#include "particles/stepsizes.h"

/* Independent populations, whose scatter gives the error. */
enum { REPLICAS = 12 };

enum { CONTROLS = 7 };

typedef struct {
    double weight; /* of the particle, in the norm of `moved` */
    size_t group;  /* this and the next three are as in step_draw */
    double step_ratio, log_value, step_control;
    double log_batch_ratio;
    stretch moved;
} transition;

/* The regression of y on the controls. It uses earlier generations alone, and so adds no bias. */
typedef struct {
    double products[CONTROLS + 1][CONTROLS + 1]; /* the lower triangle; y comes last */
    double count;
    double coefficients[CONTROLS];
} estimator;

typedef struct {
    double values[REPLICAS]; /* jackknife pseudo-values of log lambda / s */
    double jitter;           /* their variance */
    double slope;            /* roughly d log lambda / ds */
} generation_estimate;

/* `moves` has `members` transitions for each replica. */
generation_estimate estimate_generation(estimator *self, const transition *moves, size_t members,
                                        double s);

#endif
