/* The mean step on the moment of a pair of axes: a Kronecker product of two 2 x 2 matrices, or a
 * product of two numbers without momentum. `size` is 4 or 1, and matrices are stored by rows.
 *
 * A slow axis has a mean step A within rounding of 1, so formulas take its deficit I - A. */
#ifndef ALPHACALC_FEATURES_PAIR_H
#define ALPHACALC_FEATURES_PAIR_H

#include "features/moment.h"

enum { PAIR_SIZE = 4, PAIR_CELLS = PAIR_SIZE * PAIR_SIZE };

typedef struct {
    double at[2][2];
} axis_matrix;

static inline axis_matrix axis_mean_step(sgd_step step, double t)
{
    return (axis_matrix){{{1 - step.reach * t, -step.carry}, {t, step.beta}}};
}

static inline axis_matrix axis_deficit(sgd_step step, double t)
{
    return (axis_matrix){{{step.reach * t, step.carry}, {-t, 1 - step.beta}}};
}

/* A (x) A' */
static inline void pair_product(size_t size, const axis_matrix *left, const axis_matrix *right,
                                double *result)
{
    for (size_t r = 0; r < size; r++) {
        for (size_t c = 0; c < size; c++) {
            result[r * size + c] = left->at[r / 2][c / 2] * right->at[r % 2][c % 2];
        }
    }
}

/* excess I + I - A (x) A', from the deficits of A and A'. */
static inline void pair_deficit(size_t size, double excess, const axis_matrix *left,
                                const axis_matrix *right, double *result)
{
    for (size_t r = 0; r < size; r++) {
        for (size_t c = 0; c < size; c++) {
            double l = left->at[r / 2][c / 2];
            double m = right->at[r % 2][c % 2];
            double linear = (r % 2 == c % 2 ? l : 0) + (r / 2 == c / 2 ? m : 0);
            result[r * size + c] = (linear - l * m) + (r == c ? excess : 0);
        }
    }
}

/* result += a b, where b and the result have `columns`. */
static inline void pair_add_product(size_t size, const double *a, const double *b, size_t columns,
                                    double *result)
{
    for (size_t r = 0; r < size; r++) {
        for (size_t c = 0; c < columns; c++) {
            double sum = 0;
            for (size_t k = 0; k < size; k++) {
                sum += a[r * size + k] * b[k * columns + c];
            }
            result[r * columns + c] += sum;
        }
    }
}

/* Inverts a matrix of PAIR_SIZE in place. A singular one gives infinities or NaN. */
void pair_invert_block(double *a);

static inline void pair_invert(size_t size, double *a)
{
    if (size == 1) {
        *a = 1 / *a;
    } else {
        pair_invert_block(a);
    }
}

/* Lyapunov's test: lambda lies above the pole exactly if the resolvent takes the identity, which is
 * `pair_identity`, to a positive definite moment. */
extern const double pair_identity[PAIR_SIZE];
bool pair_is_positive(size_t size, const double *moment);

#endif
