/* Where the integrand of h(s) has its mass. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_MODES_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_MODES_H

#include <stddef.h>

/* The integrand of h(s) in (log X, log Y): two chi^2 densities times Z^(s/2). */
typedef struct {
    double b, k;               /* the degrees of freedom of X and Y; k = d - 1 can be 0 */
    double step, t;            /* eta sigma^2, and the same over b */
    double s;                  /* at least 0 */
    double x_height, y_height; /* log density of log X at X = b, and of log Y at Y = k */
} integrand;

integrand integrand_of(double d, double b, double step, double s);

/* The log density of log V for V ~ chi^2(n), relative to that at V = n. It takes both V / n - 1
 * and log(V / n), and keeps its digits for any n. */
double chi_square_log_shape(double n, double offset, double log_ratio);

/* The integrand along Y at one X, which always has a single top. */
typedef struct {
    double u;          /* tX */
    double gap;        /* u - 1 */
    double log_weight; /* log density of log X */
    double y;          /* Y at the top */
    double log_mass;   /* log of the integral over log Y, by Laplace's method */
} slice;

/* `offset` is X / b - 1, `log_ratio` is log(X / b), and `gap` is tX - 1. */
slice slice_at(const integrand *f, double u, double gap, double offset, double log_ratio);
slice slice_at_log_ratio(const integrand *f, double log_ratio);

typedef struct {
    double log_ratio; /* log(X / b) at the top */
    slice top;
    double x_order;  /* the top is as sharp as a chi^2 of this order; at least b */
    double log_mass; /* log of its rough share of h */
} mode;

/* Writes the one or two modes by rising X, and returns their number. At d = 1 they lie on either
 * side of the kink X = 1 / t. */
size_t find_modes(const integrand *f, mode modes[2]);

#endif
