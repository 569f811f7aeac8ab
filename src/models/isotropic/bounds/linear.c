#include "models/isotropic/bounds/linear.h"

#include "core/numeric.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Plain elimination within the band. Rows of B can sum to far more than 1, where that of
 * schedule/band.h would cancel. */
alphacalc_status linear_fixed_point(const linear_map *map, long double *y)
{
    const chain *moves = map->moves;
    size_t n = moves->states;
    size_t width = moves->bandwidth;
    /* Entry (j, i) of the transpose of B is cells[j * stride + i]. */
    size_t stride = 2 * width < n ? 2 * width : n;
    long double *cells = calloc(n * (stride + 1), sizeof *cells);
    if (!cells) {
        return ALPHACALC_NO_MEMORY;
    }
    for (size_t i = 0; i < n; i++) {
        y[i] = map->offset[i];
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            cells[moves->target[move] * stride + i] += map->weights[move];
        }
    }
    bool contracts = true;
    for (size_t k = 0; k < n && contracts; k++) {
        const long double *row = cells + k * stride;
        contracts = row[k] < 1;
        for (size_t j = k + 1; j < n && j <= k + width; j++) {
            long double factor = cells[j * stride + k] / (1 - row[k]);
            y[j] += factor * y[k];
            for (size_t i = k + 1; i < n && i <= k + width; i++) {
                cells[j * stride + i] += factor * row[i];
            }
        }
    }
    for (size_t k = n; contracts && k-- > 0;) {
        for (size_t i = k + 1; i < n && i <= k + width; i++) {
            y[k] += cells[k * stride + i] * y[i];
        }
        y[k] /= 1 - cells[k * stride + k];
    }
    free(cells);
    return contracts ? ALPHACALC_OK : ALPHACALC_NONE;
}

static double stepping_cost(const chain *moves, double times)
{
    return times * (double)(moves->first[moves->states] + 2 * moves->states);
}

double linear_repeat_cost(const chain *moves, double times)
{
    double squaring_cost = pow((double)moves->states + 1, 3) * (1 + log2(times + 1));
    return smaller(stepping_cost(moves, times), squaring_cost);
}

static bool repeat_by_stepping(const linear_map *map, uint64_t times, long double *y)
{
    const chain *moves = map->moves;
    size_t bytes = moves->states * sizeof *y;
    long double *next = malloc(bytes);
    if (!next) {
        return false;
    }
    for (; times > 0; times--) {
        memcpy(next, map->offset, bytes);
        for (size_t i = 0; i < moves->states; i++) {
            for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
                next[moves->target[move]] += y[i] * map->weights[move];
            }
        }
        memcpy(y, next, bytes);
    }
    free(next);
    return true;
}

/* The product of a row and a square matrix. Zero times an overflow is zero. */
static void multiply(size_t n, const long double *row, const long double *matrix,
                     long double *product)
{
    memset(product, 0, n * sizeof *product);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n && row[i] > 0; j++) {
            product[j] += matrix[i * n + j] > 0 ? row[i] * matrix[i * n + j] : 0;
        }
    }
}

/* The map is linear in (y, 1): its matrix has c as one more row. */
static bool repeat_by_squaring(const linear_map *map, uint64_t times, long double *y)
{
    const chain *moves = map->moves;
    size_t last = moves->states;
    size_t n = last + 1;
    long double *matrix = calloc((2 * n + 1) * n, sizeof *matrix);
    if (!matrix) {
        return false;
    }
    long double *product = matrix + n * n;
    long double *row = product + n * n;
    for (size_t i = 0; i < last; i++) {
        row[i] = y[i];
        matrix[last * n + i] = map->offset[i];
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            matrix[i * n + moves->target[move]] += map->weights[move];
        }
    }
    row[last] = matrix[last * n + last] = 1;
    for (; times > 0; times /= 2) {
        if (times % 2) {
            multiply(n, row, matrix, product);
            memcpy(row, product, n * sizeof *row);
        }
        for (size_t i = 0; i < n; i++) {
            multiply(n, matrix + i * n, matrix, product + i * n);
        }
        memcpy(matrix, product, n * n * sizeof *matrix);
    }
    memcpy(y, row, last * sizeof *y);
    free(matrix);
    return true;
}

bool linear_repeat(const linear_map *map, double times, long double *y)
{
    return stepping_cost(map->moves, times) <= linear_repeat_cost(map->moves, times)
               ? repeat_by_stepping(map, (uint64_t)times, y)
               : repeat_by_squaring(map, (uint64_t)times, y);
}
