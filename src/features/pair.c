#include "features/pair.h"

#include <math.h>
#include <string.h>

const double pair_identity[PAIR_SIZE] = {1, 0, 0, 1};

/* Gauss-Jordan with row pivoting, to which the scale of a column makes no difference. A call to
 * LAPACK would cost ten times these 100 multiplications. */
void pair_invert_block(double *a)
{
    double rows[PAIR_SIZE][2 * PAIR_SIZE] = {{0}};
    double *row[PAIR_SIZE];
    for (size_t r = 0; r < PAIR_SIZE; r++) {
        row[r] = memcpy(rows[r], a + r * PAIR_SIZE, PAIR_SIZE * sizeof *a);
        row[r][PAIR_SIZE + r] = 1;
    }
    for (size_t k = 0; k < PAIR_SIZE; k++) {
        size_t best = k;
        for (size_t r = k + 1; r < PAIR_SIZE; r++) {
            best = fabs(row[r][k]) > fabs(row[best][k]) ? r : best;
        }
        double *pivot = row[best];
        row[best] = row[k];
        row[k] = pivot;
        double reciprocal = 1 / pivot[k];
        for (size_t c = 0; c < 2 * (size_t)PAIR_SIZE; c++) {
            pivot[c] *= reciprocal;
        }
        for (size_t r = 0; r < PAIR_SIZE; r++) {
            double factor = row[r][k];
            for (size_t c = 0; r != k && c < 2 * (size_t)PAIR_SIZE; c++) {
                row[r][c] -= factor * pivot[c];
            }
        }
    }
    for (size_t r = 0; r < PAIR_SIZE; r++) {
        memcpy(a + r * PAIR_SIZE, row[r] + PAIR_SIZE, PAIR_SIZE * sizeof *a);
    }
}

bool pair_is_positive(size_t size, const double *moment)
{
    if (!(moment[0] > 0 && moment[0] < INFINITY)) {
        return false;
    }
    /* Next to the pole the moment has rank 1 to within rounding. */
    double mixed = size > 1 ? (moment[1] + moment[2]) / 2 : 0;
    return size == 1 || moment[3] * (1 + 1e-12) > mixed * (mixed / moment[0]);
}
