#include "linalg/gmres.h"

#include "linalg/dense.h"
#include "linalg/vector.h"

#include <math.h>
#include <string.h>

/* Takes from `next` its parts along the rows of `basis`, which are added to `parts`. Once would
 * leave the basis far from orthogonal. */
static void orthogonalize(matrix basis, double *next, double *parts)
{
    for (int pass = 0; pass < 2; pass++) {
        double found[GMRES_STEPS];
        dense_apply(1, basis, next, 0, found);
        dense_apply(-1, matrix_transposed(basis), found, 1, next);
        add_multiple(parts, 1, found, basis.rows);
    }
}

static double normalize(double *x, size_t size)
{
    double length = sqrt(dot(x, x, size));
    rescale(x, length > 0 ? 1 / length : 0, size);
    return length;
}

void gmres(const linear_map *map, double goal, double *basis, double *solution)
{
    size_t size = map->size;
    double columns[GMRES_STEPS][GMRES_STEPS + 1] = {{0}}; /* of Hessenberg's matrix, as rotated */
    double cosines[GMRES_STEPS];
    double sines[GMRES_STEPS];
    double side[GMRES_STEPS + 1] = {normalize(basis, size)};
    size_t steps = 0;
    for (; steps < GMRES_STEPS && fabs(side[steps]) > goal; steps++) {
        double *next = basis + (steps + 1) * size;
        double *column = columns[steps];
        map->apply(map->context, next - size, next);
        orthogonalize(matrix_of(basis, steps + 1, size), next, column);
        double below = normalize(next, size);
        for (size_t i = 0; i < steps; i++) {
            double upper = cosines[i] * column[i] + sines[i] * column[i + 1];
            column[i + 1] = cosines[i] * column[i + 1] - sines[i] * column[i];
            column[i] = upper;
        }
        double length = hypot(column[steps], below);
        cosines[steps] = column[steps] / length;
        sines[steps] = below / length;
        column[steps] = length;
        side[steps + 1] = -sines[steps] * side[steps];
        side[steps] *= cosines[steps];
    }
    memset(solution, 0, size * sizeof *solution);
    for (size_t i = steps; i-- > 0;) {
        side[i] /= columns[i][i];
        add_multiple(side, -side[i], columns[i], i);
        add_multiple(solution, side[i], basis + i * size, size);
    }
}
