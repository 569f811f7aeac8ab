/* Quadrature for a chi-square variable W: the trapezoidal rule in sqrt W, where its density is near
 * a normal one of variance 1/2. Unlike Gauss's rule it reaches far into the tails at little cost.
 */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_CHI_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_CHI_H

#include "models/isotropic/law/spacing.h"

#include <stddef.h>

enum { MOST_CHI_NODES = 2048 };

typedef struct {
    double degrees;
    double fineness; /* nodes per unit of sqrt W */
    double depth;    /* chances below exp(-depth) are left out */
    double flat;     /* below this W the integrand is a straight line, and one node serves */
    double grading;  /* the strength, over `fineness`, of a cluster of nodes at 0 */
    cluster kink;    /* in sqrt W, and also over `fineness` */

    /* The integrand may move the mass up as `more_degrees` would, or down by a factor of
     * 1 + `squeeze` in W. */
    double more_degrees, squeeze;
} chi_plan;

typedef struct {
    size_t count;
    double nodes[MOST_CHI_NODES], weights[MOST_CHI_NODES];
    double log_weights[MOST_CHI_NODES]; /* far out, a weight is below the range of a double */
} chi_rule;

/* False if it would take more than MOST_CHI_NODES. */
bool chi_rule_make(chi_rule *rule, chi_plan plan);

/* The rules for X and Y in m^2 = (1 - tX)^2 + t^2 XY, for an integrand that is smooth in log m^2.
 */
chi_plan chi_plan_of_batch(double t, double d, double b, double fineness, double depth);
chi_plan chi_plan_of_rest(double t, double d, double b, double fineness, double depth);

/* Of sqrt W at sqrt(degrees) + offset, less its value at offset 0. */
double chi_log_density(double degrees, double offset);

/* That value. */
double chi_log_peak(double degrees);

#endif
