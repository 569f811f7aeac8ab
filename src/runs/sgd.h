/* One simulated run. Its vectors are kept times 2^-exponent, so it can pass the range of a double
 * and come back. */
#ifndef ALPHACALC_RUNS_SGD_H
#define ALPHACALC_RUNS_SGD_H

#include "runs/regression.h"
#include "schedule/walk.h"

typedef struct {
    const regression *problem;
    walker stepsizes;
    bool is_noiseless; /* it is the difference of two runs on the same batches */
} simulation;

typedef struct {
    double *x, *v; /* v is NULL without momentum */
    walk at;
    int exponent;
    double one;    /* 2^-exponent, or 0 without noise */
    double excess; /* the sum of variance x^2, as kept */
} sgd_run;

/* The doubles that a run's vectors take. */
size_t sgd_size(const regression *problem);

/* From x = `start` and v = 0. */
void sgd_start(const simulation *self, sgd_run *run, double *memory, const double *start,
               gsl_rng *generator);

/* `scratch` has a number for each coordinate. */
void sgd_advance(const simulation *self, sgd_run *run, gsl_rng *generator, double *scratch);

/* The squared distance from the ridge solution, as kept. */
double sgd_squared_distance(const simulation *self, const sgd_run *run);

/* A square that is kept, times `factor`, in true units. It can be infinite. */
static inline double sgd_true_square(const sgd_run *run, double kept, double factor)
{
    return run->exponent ? (double)ldexpl((long double)kept * factor, 2 * run->exponent)
                         : kept * factor;
}

#endif
