#include "linalg/affine.h"

#include "core/numeric.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef long double cell;

static void add_row(cell *y, cell factor, const cell *x, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        y[i] += factor * x[i];
    }
}

#include "linalg/elimination.h"

/* Some rows of B sum to far more than 1 and others to less, so the pivots are the plain ones. */
alphacalc_status affine_fixed_point(const affine_map *map, long double *y)
{
    const chain *moves = map->moves;
    banded shape = {moves->states, moves->bandwidth};
    cell *pivots = calloc(shape.size + banded_entries(shape), sizeof *pivots);
    if (!pivots) {
        return ALPHACALC_NO_MEMORY;
    }
    cell *cells = pivots + shape.size;
    for (size_t i = 0; i < shape.size; i++) {
        y[i] = map->offset[i];
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            cells[banded_index(shape, i, moves->target[move])] = map->weights[move];
        }
    }
    bool contracts = true;
    for (size_t k = shape.size; contracts && k-- > 0;) {
        pivots[k] = 1 - cells[banded_index(shape, k, k)];
        contracts = pivots[k] > 0;
        fold_state(shape, cells, k, pivots[k]);
    }
    if (contracts) {
        substitute(shape, cells, pivots, true, y);
    }
    free(pivots);
    return contracts ? ALPHACALC_OK : ALPHACALC_NONE;
}

static double stepping_cost(const chain *moves, double times)
{
    return times * (double)(moves->first[moves->states] + 2 * moves->states);
}

double affine_repeat_cost(const chain *moves, double times)
{
    double squaring_cost = pow((double)moves->states + 1, 3) * (1 + log2(times + 1));
    return smaller(stepping_cost(moves, times), squaring_cost);
}

static bool repeat_by_stepping(const affine_map *map, uint64_t times, long double *y)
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
static bool repeat_by_squaring(const affine_map *map, uint64_t times, long double *y)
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

bool affine_repeat(const affine_map *map, double times, long double *y)
{
    return stepping_cost(map->moves, times) <= affine_repeat_cost(map->moves, times)
               ? repeat_by_stepping(map, (uint64_t)times, y)
               : repeat_by_squaring(map, (uint64_t)times, y);
}
