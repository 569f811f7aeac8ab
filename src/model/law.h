/* The stationary law of the distance and of the loss: what `tail` asks of it, and the answers. */
#ifndef ALPHACALC_MODEL_LAW_H
#define ALPHACALC_MODEL_LAW_H

#include "core/quantity.h"

#include <stddef.h>

enum { QUANTILES = 4, CURVE_POINTS = 400 };

static const double quantile_shares[QUANTILES] = {0.5, 0.9, 0.99, 0.9999};

/* The loss is measured as a multiple of the optimal loss. */
typedef enum { OF_DISTANCE, OF_LOSS, OBSERVABLES } observable;

typedef struct {
    observable kind;
    double value;

    quantity probability, wait, risk;
    bool is_extrapolated; /* with alpha, from lower levels */
} law_level;

/* P(observable > at), by rising `at`. */
typedef struct {
    observable kind;
    size_t count;
    double at[CURVE_POINTS], chance[CURVE_POINTS];
    interval band[CURVE_POINTS]; /* only if it was sampled */
} law_curve;

typedef struct {
    alphacalc_estimate alpha; /* NaN if there is no power law */
    size_t level_count;
    law_level *levels;

    bool is_sampled;
    quantity log_constant, onset;
    quantity quantiles[OBSERVABLES][QUANTILES];
    law_curve curve;
    double runs, steps; /* of the sample, in all */
} stationary_law;

#endif
