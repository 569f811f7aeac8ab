/* The trapezoid rule in MPFR, for a smooth integrand that dies away on both sides. */
#ifndef ALPHACALC_PRECISE_TRAPEZOID_H
#define ALPHACALC_PRECISE_TRAPEZOID_H

#include "alphacalc/alphacalc.h"
#include "precise/real.h"

/* The log of an integrand, to within a few units. It only decides where nodes go. */
typedef struct {
    long double (*at)(const void *context, double w);
    const void *context;
} surrogate;

/* Where the surrogate first falls to `level`, walking from `w` with strides that start at `stride`.
 */
double surrogate_reach(surrogate shape, double w, double stride, long double level);

/* Nodes are evenly spaced in x, where w = x - e^(left_knee - x) + e^(x - right_knee). That makes
 * an exponential tail beyond a knee fall doubly exponentially. A knee can be infinite. */
typedef struct {
    double from, to; /* in w; the integrand is negligible outside */
    double left_knee, right_knee;
    double mesh; /* expected to be fine enough */
} span;

/* The mesh at which a mode with standard deviation `width` has a relative error of e^-depth. */
double mesh_for_mode(double width, double depth);

typedef struct {
    alphacalc_status (*at)(void *context, mpfr_ptr value, mpfr_srcptr w);
    void *context;
} real_function;

/* Halves the mesh until the sum moves by less than 2^-bits, and adds it to `total`. Works at the
 * precision of `total`. */
alphacalc_status trapezoid_add(mpfr_ptr total, real_function f, const span *nodes, long bits);

#endif
