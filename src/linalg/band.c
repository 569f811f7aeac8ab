#include "linalg/band.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t cell_count(const band *matrix)
{
    return matrix->size * (2 * matrix->width + 1);
}

/* Indexed by column; only those within the band exist. */
static double *row_of(const band *matrix, size_t i)
{
    return matrix->cells + (2 * i + 1) * matrix->width;
}

static size_t band_start(const band *matrix, size_t k)
{
    return k > matrix->width ? k - matrix->width : 0;
}

bool band_init(band *matrix, const chain *moves)
{
    *matrix = (band){.size = moves->states, .width = moves->bandwidth};
    matrix->cells = calloc(cell_count(matrix) + matrix->size, sizeof(double));
    matrix->loss = matrix->cells ? matrix->cells + cell_count(matrix) : NULL;
    return matrix->cells != NULL;
}

void band_free(band *matrix)
{
    free(matrix->cells);
}

void band_fill(band *matrix, const chain *moves, const double *weights)
{
    memset(matrix->cells, 0, cell_count(matrix) * sizeof(double));
    for (size_t i = 0; i < matrix->size; i++) {
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            row_of(matrix, i)[moves->target[move]] = weights[move];
        }
    }
}

bool band_factor(band *matrix)
{
    for (size_t k = matrix->size - 1; k > 0; k--) {
        const double *eliminated = row_of(matrix, k);
        size_t start = band_start(matrix, k);
        double loss = matrix->loss[k];
        double pivot = loss;
        for (size_t j = start; j < k; j++) {
            pivot += eliminated[j];
        }
        if (!(pivot > 0)) {
            return false;
        }
        matrix->loss[k] = pivot;
        for (size_t i = start; i < k; i++) {
            double *row = row_of(matrix, i);
            double multiple = row[k] / pivot;
            if (multiple != 0) {
                matrix->loss[i] += multiple * loss;
#pragma omp simd
                for (size_t j = start; j < k; j++) {
                    row[j] += multiple * eliminated[j];
                }
            }
        }
    }
    return true;
}

static double entry(const band *matrix, bool transposed, size_t i, size_t j)
{
    return transposed ? row_of(matrix, j)[i] : row_of(matrix, i)[j];
}

void band_solve(const band *matrix, bool transposed, double *r)
{
    for (size_t k = matrix->size - 1; k > 0; k--) {
        double carried = r[k] / matrix->loss[k];
        for (size_t i = band_start(matrix, k); carried != 0 && i < k; i++) {
            r[i] += entry(matrix, transposed, i, k) * carried;
        }
    }
    for (size_t k = 0; k < matrix->size; k++) {
        double sum = r[k];
        for (size_t j = band_start(matrix, k); j < k; j++) {
            sum += entry(matrix, transposed, k, j) * r[j];
        }
        r[k] = sum / matrix->loss[k];
    }
}

bool band_shares(const band *matrix, long double *scratch, double *shares)
{
    long double total = scratch[0] = 1;
    for (size_t k = 1; k < matrix->size; k++) {
        long double inflow = 0;
        for (size_t i = band_start(matrix, k); i < k; i++) {
            inflow += scratch[i] * row_of(matrix, i)[k];
        }
        total += scratch[k] = inflow / matrix->loss[k];
        /* Past these sizes a path between two groups of states may have underflowed. */
        if (matrix->loss[k] < 1e-250 || !isnormal(scratch[k])) {
            return false;
        }
    }
    for (size_t k = 0; k < matrix->size; k++) {
        shares[k] = (double)(scratch[k] / total);
    }
    return true;
}
