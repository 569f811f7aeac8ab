/* The law of a row when it is not isotropic: a covariance spectrum, or a table of data. */
#ifndef ALPHACALC_POPULATION_FEATURES_H
#define ALPHACALC_POPULATION_FEATURES_H

#include "solve/rate.h"

/* Prepares the problem's "spectrum", or its "data" and "standardize". The result never changes,
 * and is shared between threads and copies by counting its owners. */
alphacalc_status features_prepare(alphacalc_problem *problem, features **result);
features *features_share(features *rows); /* accepts NULL */
void features_release(features *rows);    /* accepts NULL */

/* The dimension of the rows' span, and E|a|^2. */
size_t features_dimension(const features *rows);
double features_total_variance(const features *rows);

/* The constant stepsize at which alpha = 2, for batch size b. */
alphacalc_status features_variance_end(alphacalc_problem *problem, const features *rows, double b,
                                       double *eta);

/* The rate of `run->features` under `run->plan`. It is exact at s = 2. */
alphacalc_status population_rate_open(const setting *run, rate **result);

#endif
