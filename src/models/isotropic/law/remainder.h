/* With A = m^2 V and B = t^2 X, and an order s = f + n for 0 < f <= 1, the binomial series of
 * (A + B)^s in B leaves after the term in B^n the remainder B^s phi_n(A / B), where
 *
 *     phi_n(z) = Gamma(s + 1) / (Gamma(f) n!) times the integral of (1 - u)^n (z + u)^(f - 1)
 *
 * over u from 0 to 1. That is at most 1 and smooth in log z, so its mean needs only the bulk of V's
 * law, and a coarse even grid. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_REMAINDER_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_REMAINDER_H

#include "models/isotropic/law/chi.h"
#include "models/isotropic/law/scale.h"

/* The quadrature of one atom's step. V and B are in units of the largest t. */
typedef struct {
    step_atom atom;
    chi_rule x, y;
    double log_added[MOST_CHI_NODES]; /* log B at each X */
    double *log_gains;                /* log m^2: a row for each X */
} step_noise;

typedef struct {
    const scale_law *law;
    double fraction; /* f */
    size_t orders;
    double step, least;    /* the grids' spacing, and the first log V */
    size_t ratios, scales; /* their sizes: of log(m^2 / B), and of log V */
    double *phi;           /* a row of ratios + scales for each order */
    double *masses;        /* a row of scales for each state */
    double *means;         /* the same for each stage and order: the mean remainder, given V */
    double *log_units;     /* of each such row */
} remainders;

/* Each is false if memory runs out. They are then still safe to free. */
bool remainders_init(remainders *self, const scale_law *law, double fraction, size_t orders,
                     double refinement);
bool remainders_add(const remainders *self, size_t stage, const step_noise *noise);
void remainders_free(remainders *self);

/* Once each atom is added: the log of the mean remainder in a state, times the state's share. */
double log_remainder(const remainders *self, size_t state, size_t order);

#endif
