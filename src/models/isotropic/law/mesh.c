#include "models/isotropic/law/mesh.h"

#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

double mesh_size(const spacing *map, interval range)
{
    double cells = spacing_index(map, range.high) - spacing_index(map, range.low);
    return 1 + larger(ceil(cells), 2 * MOST_POINTS);
}

void stencil_fit(stencil *made, const double *places)
{
    for (size_t i = 0; i < made->count; i++) {
        double product[POWERS] = {1};
        double divisor = 1;
        for (size_t j = 0, degree = 0; j < made->count; j++) {
            if (j == i) {
                continue;
            }
            for (size_t k = ++degree; k > 0; k--) {
                product[k] = product[k - 1] - places[j] * product[k];
            }
            product[0] *= -places[j];
            divisor *= places[i] - places[j];
        }
        for (size_t k = 0; k < made->count; k++) {
            made->basis[k][i] = product[k] / divisor;
        }
    }
}

static void place_stencil(mesh *grid, size_t node, size_t fewest)
{
    stencil *made = &grid->stencils[node];
    size_t room = node < grid->size - 1 - node ? node : grid->size - 1 - node;
    made->count = 2 * room + 1 < grid->points ? 2 * room + 1 : grid->points;
    made->count = made->count < fewest ? fewest : made->count;
    made->first = node > made->count / 2 ? node - made->count / 2 : 0;
    made->first = node + made->count / 2 < grid->size ? made->first : grid->size - made->count;
    made->per_unit = spacing_density(&grid->map, grid->nodes[node]);
    double places[MOST_POINTS];
    for (size_t i = 0; i < made->count; i++) {
        places[i] = (grid->nodes[made->first + i] - grid->nodes[node]) * made->per_unit;
    }
    stencil_fit(made, places);
}

bool line_mesh_init(mesh *grid, const spacing *map, interval range, size_t points, size_t fewest)
{
    size_t size = (size_t)mesh_size(map, range);
    double cells = spacing_index(map, range.high) - spacing_index(map, range.low);
    *grid = (mesh){.map = spacing_refined(*map, (double)(size - 1) / cells),
                   .size = size,
                   .points = points,
                   .nodes = malloc(size * sizeof *grid->nodes),
                   .edges = malloc((size + 1) * sizeof *grid->edges),
                   .stencils = calloc(size, sizeof *grid->stencils)};
    if (!grid->nodes || !grid->edges || !grid->stencils) {
        return false;
    }
    grid->origin = spacing_index(&grid->map, range.low);
    grid->nodes[0] = range.low;
    for (size_t k = 1; k < size; k++) {
        double index = grid->origin + (double)k;
        grid->edges[k] =
            spacing_place(&grid->map, index - 0.5, (interval){grid->nodes[k - 1], range.high});
        grid->nodes[k] =
            k + 1 < size ? spacing_place(&grid->map, index, (interval){grid->edges[k], range.high})
                         : range.high;
    }
    grid->edges[0] = -INFINITY;
    grid->edges[size] = INFINITY;
    for (size_t k = 0; k < size; k++) {
        place_stencil(grid, k, fewest);
    }
    return true;
}

void line_mesh_free(mesh *grid)
{
    free(grid->nodes);
    free(grid->edges);
    free(grid->stencils);
    *grid = (mesh){0};
}

size_t mesh_cell_of(const mesh *grid, double y)
{
    return first_above(grid->edges + 1, grid->size, y);
}

void tally_leave(tally *self, size_t home)
{
    double elsewhere = 0;
    for (size_t cell = 0; cell < self->grid->size; cell++) {
        elsewhere += cell == home ? 0 : self->sums[cell][0];
    }
    self->sums[home][0] = -elsewhere;
}

void tally_spread(tally *self, double *row)
{
    for (size_t cell = 0; cell < self->grid->size; cell++) {
        const stencil *around = &self->grid->stencils[cell];
        double *sums = self->sums[cell];
        if (sums[0] != 0 || sums[2] != 0) {
            for (size_t k = around->count; k-- > 0;) {
                add_multiple(row + around->first, sums[k], around->basis[k], around->count);
            }
            memset(sums, 0, sizeof self->sums[cell]);
        }
    }
}
