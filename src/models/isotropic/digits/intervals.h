/* Where the integral over X has its mass.
 *
 * With u = tX, the integrand has a kink at u = 1. The two sides get the coordinates
 * w = log(u / (1 - u)) and w = log(u - 1), in which it is smooth on the whole line. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_INTERVALS_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_INTERVALS_H

#include "precise/trapezoid.h"

/* X / 2 ~ Gamma(beta) and Y / 2 ~ Gamma(kappa); the integrand is their density times Z^a. */
typedef struct {
    long double beta, kappa, a, t;
    bool past_kink;
} log_integrand;

/* The log of the integrand in w, to within a few units. */
long double log_integrand_at(const log_integrand *params, double w);

enum { MOST_MODES = 8 };

typedef struct {
    long double log_mass; /* of the heaviest mode, roughly */
    size_t count;
    struct {
        bool past_kink;
        span nodes;
    } at[MOST_MODES];
} interval_set;

/* Disjoint spans that hold all but e^-depth of the integral. */
interval_set find_intervals(log_integrand params, double depth);

#endif
