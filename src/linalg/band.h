/* Linear systems (I - B) y = r for a nonnegative band matrix B, by the elimination of Grassmann,
 * Taksar and Heyman. It is given the entries of B off the diagonal and each row's loss 1 - sum B,
 * so it never subtracts, and keeps its digits however close to singular the system is. */
#ifndef ALPHACALC_LINALG_BAND_H
#define ALPHACALC_LINALG_BAND_H

#include "linalg/banded.h"
#include "linalg/chain.h"

typedef struct {
    banded shape;
    double *cells;
    double *loss; /* of each row; band_factor turns it into the pivot */
} band;

/* False if memory runs out. The band is then still safe to free. */
bool band_init(band *matrix, const chain *moves);
void band_free(band *matrix);

/* Sets B to a weight for each move. The caller sets `loss`. */
void band_fill(band *matrix, const chain *moves, const double *weights);

/* Eliminates the last state first. False if a pivot other than that of state 0 is not positive. */
bool band_factor(band *matrix);

/* Overwrites r with y. If `transposed`, solves y (I - B) = r instead. */
void band_solve(const band *matrix, bool transposed, double *r);

/* For each state, the total weight of the paths that leave it and end at their first return. False
 * if a sum diverges. The matrix is not factored, and its losses have one sign. Unlike a formula in
 * the inverse of I - B, this keeps its digits however large the weights are. */
bool band_returns(const band *matrix, double *scratch, double *returns);
size_t band_returns_scratch(const band *matrix);

/* After factoring a chain with no loss: its long-run shares. False if they differ too widely to
 * compute. */
bool band_shares(const band *matrix, long double *scratch, double *shares);

#endif
