/* The covariance of one row's gradient, S(X) = E (a a^T - Sigma) X (a a^T - Sigma), for a symmetric
 * X = E x x^T. */
#ifndef ALPHACALC_FEATURES_SCATTER_H
#define ALPHACALC_FEATURES_SCATTER_H

#include "features/rows.h"

/* A symmetric matrix is stored one diagonal after another, the main one first. Gaussian rows keep a
 * diagonal matrix diagonal, and store only that. */
typedef struct {
    unsigned left, right;
} axis_pair;

typedef struct {
    const features *rows;
    int threads;
    size_t entries;
    axis_pair *pairs; /* of each entry; left <= right */
    double cost;      /* of one product, in multiplications */

    double *fourth_moments; /* or NULL, if a pass over the rows is cheaper */
    double *work;
} scatter;

/* The cost of one product, if `uses` of them are to be made. */
double scatter_cost(const features *rows, double uses);

/* False if memory runs out. It is then still safe to free. */
bool scatter_init(scatter *self, const features *rows, double uses, int threads);
void scatter_free(scatter *self);

/* The entries of both matrices are `stride` apart. False if memory runs out. */
bool scatter_apply(const scatter *self, const double *x, double *result, size_t stride);

#endif
