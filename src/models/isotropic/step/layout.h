/* How the integral of one step is cut into pieces, and how each piece is mapped to a line on which
 * the trapezoid rule converges geometrically. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_LAYOUT_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_LAYOUT_H

#include "core/numeric.h"
#include "models/isotropic/step/modes.h"
#include "models/isotropic/step/tuning.h"

#include <stdbool.h>

/* Takahasi and Mori's double-exponential map, on one tail of a line. At a distance x into that
 * tail, a step grows by the factor 1 + strength e^(x / scale). */
typedef struct {
    double strength, scale;
} de_map;

/* The coordinate along X: log u over a whole mode, logit u below the kink, log(u - 1) above. */
typedef enum { ACROSS_KINK, BELOW_KINK, ABOVE_KINK } piece_side;

typedef struct {
    piece_side side;
    double log_ratio, u, gap; /* at the origin, where the rows start */
    double last_gap;          /* rows go at least this near the kink, across any valley */
    de_map left, right;
    double frequency; /* 2 pi over the first mesh to try */
} piece;

typedef struct {
    integrand tilted;
    double depth;    /* each source of error is kept near e^-depth of the result's scale */
    double log_mass; /* roughly log h */
    /* Where s |L| is modest the rule also covers the untilted law, and sums e^(sL) - 1. That keeps
     * the digits of an h near 1, and gives rho in the same pass. */
    bool minus_one;
    double typical_log_norm; /* the size of L under the untilted law */
    de_map y_map;
    double y_stretch; /* of a step along Y by that map, where the mesh is decided */
    piece pieces[3];
    size_t piece_count;
} layout;

layout layout_of(const integrand *f, double depth);

/* What an error of 1 in L weighs: it counts s times in a term, and against the typical L in rho. */
static inline double cost_of_log_norm(const layout *plan)
{
    return larger(plan->tilted.s, 1 / plan->typical_log_norm);
}

/* The frequency at which the Fourier transform of a log chi^2 density of this order has fallen by
 * e^-depth. That transform at 2 pi / mesh is the error of the trapezoid rule. */
static inline double frequency_for(double order, double depth)
{
    return sqrt(depth * (FOURIER_ORDER * order + FOURIER_DEPTH * depth));
}

/* How far the same transform has fallen at half of `frequency`, for a shape that needs `needed` to
 * reach `depth`. A singularity off the real line allows no more than half the depth. */
static inline double depth_at_half(double frequency, double needed, double depth)
{
    double linear = larger(square(needed) / depth - FOURIER_DEPTH * depth, 0);
    double root = sqrt(square(linear) + FOURIER_DEPTH * square(frequency));
    return smaller(square(frequency) / (2 * (linear + root)), depth / 2);
}

#endif
