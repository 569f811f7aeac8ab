/* Products, eigenvalues and LU factors, from OpenBLAS and LAPACKE. Matrices are stored by rows.
 *
 * The two libraries are loaded on first use. Linking them would add 4 ms to every start, which is
 * more than a whole isotropic question takes, and would let GSL's plain CBLAS shadow OpenBLAS.
 * Each call runs on the calling thread alone, so that no result depends on the number of cores. */
#ifndef ALPHACALC_LINALG_DENSE_H
#define ALPHACALC_LINALG_DENSE_H

#include "core/context.h"

#include <stddef.h>

/* Must have returned OK before any function below is called. */
alphacalc_status dense_load(call_context *caller);

typedef struct {
    double *cells;
    size_t rows, columns;
    size_t stride;   /* from one row to the next */
    bool transposed; /* for a factor of dense_multiply() or dense_apply(); sizes are as stored */
} matrix;

static inline matrix matrix_of(double *cells, size_t rows, size_t columns)
{
    return (matrix){cells, rows, columns, columns, false};
}

static inline matrix matrix_transposed(matrix a)
{
    a.transposed = !a.transposed;
    return a;
}

/* c = factor a b + keep c */
void dense_multiply(double factor, matrix a, matrix b, double keep, matrix c);

/* y = factor a x + keep y */
void dense_apply(double factor, matrix a, const double *x, double keep, double *y);

/* y = a x, for the symmetric matrix whose upper triangle is that of a. */
void dense_apply_symmetric(matrix a, const double *x, double *y);

/* a = a u, for the upper triangle of u. */
void dense_multiply_upper(matrix a, matrix u);

/* The upper triangle of c = factor a^T a + keep c. */
void dense_gram(double factor, matrix a, double keep, matrix c);

/* Each of these destroys `a`, and returns OK, NO_MEMORY or INACCURATE without a message. */

/* From the upper triangle: the eigenvalues, rising, and in row i of `a` the eigenvector of each. */
alphacalc_status dense_symmetric_eigen(matrix a, double *values);

/* The eigenvalues and, unless `vectors` is NULL, a right eigenvector of length 1 in each of its
 * rows. A conjugate pair has the real and the imaginary part of its first vector. */
alphacalc_status dense_eigen(matrix a, double *real, double *imaginary, double *vectors);

/* The LU factors of a square matrix, with a pivot for each row. INACCURATE if it is singular. */
alphacalc_status dense_factor(matrix a, int *pivots);

/* After that, b = b a^-1. */
void dense_divide(matrix b, matrix a, const int *pivots);

/* A square matrix of any signs that is 0 further than `width` from its diagonal. */
typedef struct {
    double *cells; /* a stride for each row, which leaves room for pivoting */
    int *pivots;   /* one for each row */
    size_t size, width;
} dense_band;

static inline size_t dense_band_stride(dense_band a)
{
    return 3 * a.width + 1;
}

static inline double *dense_band_cell(dense_band a, size_t row, size_t column)
{
    return a.cells + row * dense_band_stride(a) + 2 * a.width + column - row;
}

/* INACCURATE if a is singular. */
alphacalc_status dense_band_factor(dense_band a);

/* After that, overwrites b with the solution of a x = b, or of x a = b. */
void dense_band_solve(dense_band a, bool transposed, double *b);

#endif
