/* The law of a row when it is not isotropic: a covariance spectrum, or a table of data. */
#ifndef ALPHACALC_FEATURES_FEATURES_H
#define ALPHACALC_FEATURES_FEATURES_H

#include "model/rate.h"

/* Prepares the options "spectrum", or "data" with "standardize" and "intercept". The result never
 * changes, and is shared between threads and copies by counting its owners. */
alphacalc_status features_prepare(call_context *caller, const option_value *options,
                                  features **result);

/* The same for `count` rows of `columns` numbers, one after another, which are copied. Rows of
 * zeros count as rows. BAD_INPUT if there is no other. */
alphacalc_status features_from_table(call_context *caller, const double *values, size_t count,
                                     size_t columns, features **result);

features *features_share(features *rows); /* accepts NULL */
void features_release(features *rows);    /* accepts NULL */

/* The dimension of the rows' span, and E|a|^2. */
size_t features_dimension(const features *rows);
double features_variance(const setting *run);

/* The constant stepsize at which alpha = 2 under the run's optimizer, whatever its schedule. */
alphacalc_status features_variance_end(const setting *run, double *eta);
alphacalc_status features_exact_variance_end(const setting *run, alphacalc_estimate *eta);

/* The model's `variance_margin`. */
alphacalc_status features_variance_margin(const setting *run, alphacalc_estimate *margin);

#endif
