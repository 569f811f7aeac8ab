/* The inside of `features`. Coordinates are the principal axes of the rows' span, and lengths are
 * scaled so that the largest eigenvalue is 1: a stepsize eta acts as eta * unit. */
#ifndef ALPHACALC_FEATURES_ROWS_H
#define ALPHACALC_FEATURES_ROWS_H

#include "features/features.h"

#include <stdatomic.h>

/* Results that are kept because they are dear. Any thread may add one. */
typedef struct {
    _Atomic(double *) fourth_moments; /* see scatter.c */

    atomic_flag is_busy; /* guards the rest: the last end of the variance, and what it is for */
    double b;
    optimizer sgd;
    alphacalc_estimate variance_end;
} features_memo;

struct features {
    atomic_size_t owners;
    size_t dimension;
    double unit;
    double *spectrum; /* of Sigma = E a a^T: positive, and falling from 1 */
    double *rounding; /* the relative error of each eigenvalue */
    features_memo *memo;

    /* The rest is for a table of data. */
    size_t count; /* 0 for Gaussian rows */
    double *table;
    double *lengths; /* |a|^2 of each row */
};

/* With one owner, and room for a table if `count` is not 0. NULL if memory runs out. */
features *features_new(size_t count, size_t dimension);

static inline const double *features_row(const features *rows, size_t index)
{
    return rows->table + index * rows->dimension;
}

#endif
