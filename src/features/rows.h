/* The inside of `features`. Coordinates are the principal axes of the rows' span, and lengths are
 * scaled so that the largest eigenvalue is 1: a stepsize eta acts as eta * unit. */
#ifndef ALPHACALC_FEATURES_ROWS_H
#define ALPHACALC_FEATURES_ROWS_H

#include "features/features.h"

#include <stdatomic.h>

struct features {
    atomic_size_t owners;
    size_t dimension;
    double unit;
    double *spectrum; /* of Sigma = E a a^T: positive, and falling from 1 */

    size_t middle; /* the axis by which half of the variance is reached */

    /* A symmetric matrix is stored one diagonal after another, the main one first, with the
     * others times sqrt 2. Gaussian rows keep a diagonal matrix diagonal, and store only that. */
    size_t entries;

    /* The rest is for a table of data. */
    size_t count; /* 0 for Gaussian rows */
    double *table;
    double *coupling;         /* how much more each axis is scattered than under Gaussian rows */
    double *lengths;          /* |a|^2 of each row */
    double shortest, longest; /* of those */
    double *fourth_moments;   /* entries x entries, or NULL if a pass over the rows is cheaper */
};

static inline const double *features_row(const features *rows, size_t index)
{
    return rows->table + index * rows->dimension;
}

double total_variance(const features *rows);

/* result = E (a a^T - Sigma) Q (a a^T - Sigma). `scratch` has room for one matrix. */
void features_scatter(const features *rows, const double *q, double *result, double *scratch);

/* The multiplications that takes. */
double features_scatter_cost(const features *rows);

#endif
