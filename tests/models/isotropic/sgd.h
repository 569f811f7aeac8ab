/* Schedules for real SGD on Gaussian rows, with no use of the chi^2 reduction or of the library's
 * schedules. */
#ifndef ALPHACALC_TESTS_SGD_H
#define ALPHACALC_TESTS_SGD_H

#include "alphacalc/alphacalc.h"
#include "support/sgd.h"

enum { SGD_D = 3, SGD_B = 4, SGD_STATES = 4 };
#define SGD_SIGMA 0.5

/* A schedule, as options and again as the stepsizes they stand for. */
typedef struct {
    const char *options;
    double steps[SGD_STATES];
    double first[SGD_STATES];            /* the law of the first state */
    double next[SGD_STATES][SGD_STATES]; /* and of each later one */
    double jitter;                       /* a stepsize is spread evenly over this far each way */
} sgd_schedule;

/* One of each kind, all with alpha above 6. A cycle's length divides 12. */
enum { SGD_SCHEDULES = 9 };
extern const sgd_schedule sgd_schedules[SGD_SCHEDULES];

/* The schedule's problem, with more options. The caller frees it. */
alphacalc_problem *sgd_problem(const sgd_schedule *plan, const char *more);

/* Moves *state on, from -1 before the first step, and returns the stepsize. */
double sgd_next_stepsize(const sgd_schedule *plan, gsl_rng *generator, int *state);

/* A sample's mean, with four standard errors as the error. */
alphacalc_estimate sample_mean(const double *values, size_t count);

#endif
