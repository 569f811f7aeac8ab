/* Quadrature rules for a law of many stepsizes: a long list, or an interval. */
#ifndef ALPHACALC_SCHEDULE_RULE_H
#define ALPHACALC_SCHEDULE_RULE_H

#include "alphacalc/alphacalc.h"
#include "schedule/schedule.h"

enum { RULE_DEGREE = 16, RULE_NODES = RULE_DEGREE + 1 };

/* Stands for the stepsizes from `low` to `high`, before the schedule's scale. It holds either those
 * stepsizes, or Chebyshev nodes whose shares are exact for polynomials of RULE_DEGREE. */
typedef struct {
    double low, high, mass;
    double nodes[RULE_NODES], shares[RULE_NODES]; /* by rising stepsize */
    size_t count;
    bool exact;
    bool binned; /* it is made of whole bins */
} rule;

typedef struct step_bin step_bin;

typedef struct {
    const schedule *plan;
    step_bin *bins; /* a summary of a very long list, or NULL */
    double low, high, bin_scale;
    double cosines[2 * RULE_DEGREE]; /* cos(pi j / RULE_DEGREE) */
} rule_maker;

/* False if memory runs out. */
bool rule_maker_init(rule_maker *maker, const schedule *plan);
void rule_maker_free(rule_maker *maker);

rule rule_for_all(const rule_maker *maker);

/* Halves a rule that is not exact. False if its interval is too narrow. */
bool rule_split(const rule_maker *maker, const rule *whole, rule halves[2]);

/* A bound on how far the polynomial through `values` at the nodes is from their function. */
double rule_interpolation_error(const rule_maker *maker, const double values[RULE_NODES]);

/* That polynomial, in powers of the x that runs from 1 at `low` to -1 at the rule's other end. */
typedef struct {
    double low, scale;
    double powers[RULE_NODES];
    double error;
} interpolant;

/* For a rule that is not exact. `noise` is the largest error of a value. */
interpolant rule_interpolant(const rule_maker *maker, const rule *part,
                             const double values[RULE_NODES], double noise);

/* Horner's rule in x^4, on four terms at a time that do not wait for each other. */
static inline alphacalc_estimate interpolant_at(const interpolant *curve, double eta)
{
    double x = 1 - (eta - curve->low) * curve->scale;
    double xx = x * x;
    double sum = curve->powers[RULE_DEGREE];
#pragma GCC unroll 4
    for (int k = RULE_DEGREE - 4; k >= 0; k -= 4) {
        const double *c = curve->powers + k;
        sum = sum * (xx * xx) + ((c[0] + c[1] * x) + (c[2] + c[3] * x) * xx);
    }
    return (alphacalc_estimate){sum, curve->error};
}

#endif
