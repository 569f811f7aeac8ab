/* A law of rows under which independent draws give the batches that carry the moment.
 *
 * In the metric q, G = |y|^2 + a constant, and each row of the batch adds a vector to y. In the
 * mean field of the other b - 1 rows, a row that adds t along y and the square u across it is worth
 *
 *     ((R + t)^2 + U + u)^(s/2),
 *
 * where R and U are what the others leave, when they are drawn in proportion to their worth too. */
#ifndef ALPHACALC_MODELS_TABLE_TILT_H
#define ALPHACALC_MODELS_TABLE_TILT_H

#include "models/table/blocks.h"
#include "particles/row_law.h"

/* A batch can matter by falling short, so that y stays as it was, or by overshooting. */
typedef enum { UNDERSHOOT, OVERSHOOT, SIDES } tilt_side;

typedef struct {
    const distinct_row *rows; /* their chances sum to 1 */
    size_t count, dimension;
    double b;
    const double *spectrum;
    double *scratch; /* tilt_scratch() numbers */
} batch_source;

typedef struct {
    double *log_ratios; /* for each row, of its chance under the tilt to its true one */
    double merit;       /* about the log of the moment that these batches carry */
    double divergence;  /* Kullback and Leibler's, of a whole batch */
} tilt;

static inline size_t tilt_scratch(size_t count, size_t dimension)
{
    return (4 + SIDES) * count + 3 * dimension;
}

/* The results point into the scratch. A side that no batch reaches has the merit -INFINITY. */
void tilt_fit(const batch_source *source, const batch_target *target, tilt results[SIDES]);

/* About the nanoseconds that it takes. */
double tilt_work(const batch_source *source);

#endif
