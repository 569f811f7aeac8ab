/* The integrand that cubature and Monte Carlo share, in x = log(X / b) and a coordinate for Y.
 *
 * Z is divided by its exact mean: R = Z / E Z. While s tilts the law of R only a little, the term
 * is (R^(s/2) - 1 - (s/2)(R - 1)) / s, which leaves out two control variates and all that would
 * cancel. Otherwise it is R^(s/2) / s. So that the tuned kernel can be checked against these
 * methods, nothing here is shared with it. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_RESIDUAL_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_RESIDUAL_H

#include "models/isotropic/step/centred.h"

typedef struct {
    centred_form form;
    double b, k;                 /* the degrees of freedom of X and Y; k = d - 1 can be 0 */
    double step, t;              /* eta sigma^2, and the same over b */
    double mean, mean_minus_one; /* of Z */
    double log_typical;          /* the size of the term in the bulk, if it has control variates */
    double log_peak;             /* the log density of (log X, log Y) at X = b, Y = k */
} residual;

/* `form.top` and `form.noise` are left for cover_build. */
residual residual_of(double d, double b, double step, double s);

/* The integrand along Y at one X, where it has a single top. */
typedef struct {
    double u;           /* tX */
    double x_excess;    /* X - b */
    double log_density; /* at Y = k */
    double y, y_width;  /* of the top, in log(Y / k) */
} residual_line;

residual_line residual_line_at(const residual *f, double x);

/* Adds `weight` times the terms at `place` in (0, 1) along the line. Over `place` and x they
 * integrate to the means that centred_growth takes. */
void residual_add(const residual *f, const residual_line *line, double place, double weight,
                  double sums[TERMS]);

/* The log of the rough size of the term's integral along the line, not divided by e^top. */
double residual_height(const residual *f, double x);

/* How far that height can rise between two x above the greater of its values there. */
double residual_bulge(const residual *f, double low, double high);

/* The relative rounding of the term around the line's top. */
double residual_noise(const residual *f, double x);

#endif
