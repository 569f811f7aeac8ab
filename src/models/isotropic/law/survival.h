/* P(r^2 > q) over all states, from the law of the scale: the mean of P(V > q / Z), Z ~ chi^2(d). */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_SURVIVAL_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_SURVIVAL_H

#include "models/isotropic/law/scale.h"

typedef struct {
    const scale_law *law;
    double depth;
    double (*tails)[POWERS]; /* P(V > v) in each cell, as a polynomial in the index from its node */
    double *edges;           /* as log V */
} survival;

/* The law must outlive it. False if memory runs out; it is then still safe to free. */
bool survival_init(survival *self, const scale_law *law, double depth);
void survival_free(survival *self);

double survival_at(const survival *self, double log_q);

/* The log q `within` at which log P = height - slope log q. The ends must lie on either side. */
double survival_crossing(const survival *self, double height, double slope, interval within);

#endif
