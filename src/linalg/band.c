#include "linalg/band.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Below this pivot, a path that counts to the last digit may have underflowed. */
#define LEAST_PIVOT 1e-250

typedef double cell;
#define add_row add_multiple
#include "linalg/elimination.h"

static double *row_of(const band *matrix, size_t i)
{
    return matrix->cells + banded_index(matrix->shape, i, 0);
}

static size_t doubles_in(banded shape)
{
    return banded_entries(shape) + shape.size;
}

static band band_at(double *space, banded shape)
{
    return (band){shape, space, space + banded_entries(shape)};
}

bool band_init(band *matrix, const chain *moves)
{
    banded shape = {moves->states, moves->bandwidth};
    double *space = calloc(doubles_in(shape), sizeof *space);
    *matrix = space ? band_at(space, shape) : (band){shape, NULL, NULL};
    return space != NULL;
}

void band_free(band *matrix)
{
    free(matrix->cells);
}

void band_fill(band *matrix, const chain *moves, const double *weights)
{
    memset(matrix->cells, 0, banded_entries(matrix->shape) * sizeof(double));
    for (size_t i = 0; i < moves->states; i++) {
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            row_of(matrix, i)[moves->target[move]] = weights[move];
        }
    }
}

/* Eliminates all but the first `kept` states. */
static bool reduce(band *matrix, size_t kept)
{
    for (size_t k = matrix->shape.size; k-- > kept;) {
        size_t start = banded_begin(matrix->shape, k);
        double onward = 0;
        for (size_t j = start; j < k; j++) {
            onward += row_of(matrix, k)[j];
        }
        /* Both are 1 - B_kk. The second cancels if the row sums to much more than 1. */
        double loss = matrix->loss[k];
        double pivot = onward > 1 ? 1 - row_of(matrix, k)[k] : loss + onward;
        if (!(pivot > 0)) {
            return false;
        }
        matrix->loss[k] = pivot;
        for (size_t i = start; i < k; i++) {
            matrix->loss[i] += row_of(matrix, i)[k] / pivot * loss;
        }
        fold_state(matrix->shape, matrix->cells, k, pivot);
    }
    return true;
}

bool band_factor(band *matrix)
{
    return reduce(matrix, 1);
}

void band_solve(const band *matrix, bool transposed, double *r)
{
    substitute(matrix->shape, matrix->cells, matrix->loss, transposed, r);
}

size_t band_returns_scratch(const band *matrix)
{
    /* Halving the states rounds up at most once for each bit of their number. */
    return doubles_in((banded){2 * matrix->shape.size + 64, matrix->shape.width});
}

static void copy(double *to, const double *from, size_t count, bool reversed)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = from[reversed ? count - 1 - i : i];
    }
}

/* Each half of the states is left after eliminating the other, from its far end, which keeps the
 * band. Reversing the cells reverses the states. */
static bool find_returns(const band *matrix, double *scratch, double *returns, ptrdiff_t stride)
{
    size_t size = matrix->shape.size;
    *returns = row_of(matrix, 0)[0];
    for (size_t reversed = 0; reversed < 2 && size > 1; reversed++) {
        band half = band_at(scratch, matrix->shape);
        copy(half.cells, matrix->cells, banded_entries(half.shape), reversed);
        copy(half.loss, matrix->loss, size, reversed);
        size_t kept = (size + 1 - reversed) / 2;
        if (!reduce(&half, kept)) {
            return false;
        }
        half.shape.size = kept;
        if (!find_returns(&half, scratch + doubles_in(matrix->shape),
                          reversed ? returns + (ptrdiff_t)(size - 1) * stride : returns,
                          reversed ? -stride : stride)) {
            return false;
        }
    }
    return true;
}

bool band_returns(const band *matrix, double *scratch, double *returns)
{
    return find_returns(matrix, scratch, returns, 1);
}

bool band_shares(const band *matrix, long double *scratch, double *shares)
{
    long double total = scratch[0] = 1;
    for (size_t k = 1; k < matrix->shape.size; k++) {
        long double inflow = 0;
        for (size_t i = banded_begin(matrix->shape, k); i < k; i++) {
            inflow += scratch[i] * row_of(matrix, i)[k];
        }
        total += scratch[k] = inflow / matrix->loss[k];
        if (matrix->loss[k] < LEAST_PIVOT || !isnormal(scratch[k])) {
            return false;
        }
    }
    for (size_t k = 0; k < matrix->shape.size; k++) {
        shares[k] = (double)(scratch[k] / total);
    }
    return true;
}
