/* The operator's top eigenvalue at one resolution, and its error. */
#ifndef ALPHACALC_MODELS_MOMENTUM_TRANSFER_EIGEN_H
#define ALPHACALC_MODELS_MOMENTUM_TRANSFER_EIGEN_H

#include "core/numeric.h"
#include "models/momentum/transfer/operator.h"

/* All per step, and in units of g = log lambda(s) / s. */
typedef struct {
    double value;
    double slope;    /* dg / ds */
    double unsolved; /* the error that Newton's method has left */
    double rounding;
    double errors[AXES];
} eigenvalue;

/* The error that is wanted of a result: a share of its value, or else of its slope. */
typedef struct {
    double of_value, of_slope;
} accuracy;

static inline double accuracy_goal(accuracy wanted, const eigenvalue *found)
{
    return fmax(wanted.of_value * fabs(found->value), wanted.of_slope * found->slope);
}

/* What is found besides the value. What is not found may be left as it was. */
typedef enum { FIND_VALUE, FIND_SLOPE, FIND_ERRORS } thoroughness;

/* Solves for u, starting from the present one. Returns OK or NO_MEMORY, without a message. If
 * Newton's method fails, `unsolved` is infinite and u is 0. */
alphacalc_status transfer_solve(transfer *self, double s, accuracy wanted, thoroughness level,
                                eigenvalue *found);

#endif
