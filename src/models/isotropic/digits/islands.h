/* Where the integral over X has its mass.
 *
 * With u = tX, the integrand has a kink at u = 1. The two sides get the coordinates
 * w = log(u / (1 - u)) and w = log(u - 1), in which it is smooth on the whole line. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_ISLANDS_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_ISLANDS_H

#include "precise/trapezoid.h"

/* X / 2 ~ Gamma(beta) and Y / 2 ~ Gamma(kappa); the integrand is their density times Z^a. */
typedef struct {
    long double beta, kappa, a, t;
    bool past_kink;
} landscape;

/* The log of the integrand in w, to within a few units. */
long double landscape_height(const landscape *land, double w);

enum { MOST_HUMPS = 8 };

typedef struct {
    long double log_mass; /* of the heaviest hump, roughly */
    size_t count;
    struct {
        bool past_kink;
        span nodes;
    } island[MOST_HUMPS];
} archipelago;

/* Disjoint spans that hold all but e^-depth of the integral. */
archipelago find_islands(landscape land, double depth);

#endif
