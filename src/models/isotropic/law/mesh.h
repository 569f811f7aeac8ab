/* Collocation on a line. A function is known at the nodes, and in the cell of each node it is the
 * polynomial through the nodes around. The mean of the function under a law is then a weighted sum
 * of its values, and those weights stand for the law. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_MESH_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_MESH_H

#include "core/numeric.h"
#include "models/isotropic/law/spacing.h"

/* A stencil is centred, so that a step that is short beside a cell gives central differences. Its
 * powers are summed in fours. */
enum { MOST_POINTS = 15, POWERS = 16 };

typedef struct {
    size_t first, count;
    double per_unit;                   /* x = (y - node) per_unit */
    double basis[POWERS][MOST_POINTS]; /* the part of x^k in the polynomial of each node */
} stencil;

typedef struct {
    spacing map;
    double origin; /* the index of node 0 */
    size_t size, points;
    double *nodes;
    double *edges; /* cell k runs from edge k to edge k + 1; the outer two are infinite */
    stencil *stencils;
} mesh;

/* The nodes that line_mesh_init() would have. */
double mesh_size(const spacing *map, interval range);

/* Both ends are nodes. Stencils have up to `points`, which is odd. They shrink near the ends, where
 * they keep at least `fewest`. False if memory runs out; the mesh is then still safe to free. */
bool line_mesh_init(mesh *grid, const spacing *map, interval range, size_t points, size_t fewest);
void line_mesh_free(mesh *grid);

size_t mesh_cell_of(const mesh *grid, double y);

/* Sets `basis` for a node at each of `places`, in x. */
void stencil_fit(stencil *made, const double *places);

/* Collects the atoms of a law, as the moments of each cell. */
typedef struct {
    const mesh *grid;
    double (*sums)[POWERS]; /* zero at first, and after each use */
    size_t cell;            /* of the last atom, as the next is likely to be near */
} tally;

static inline void add_powers(tally *self, size_t cell, double distance, double weight,
                              size_t powers)
{
    double x = distance * self->grid->stencils[cell].per_unit;
    double xx = x * x;
    double terms[4] = {weight, weight * x, weight * xx, weight * x * xx};
    double *sums = self->sums[cell];
    for (size_t k = 0; k < powers; k += 4) {
#pragma omp simd
        for (size_t i = 0; i < 4; i++) {
            sums[k + i] += terms[i];
            terms[i] *= xx * xx;
        }
    }
}

/* An atom at from + shift, or at the end of the mesh that it would pass. The two are kept apart so
 * that a tiny shift from a node keeps its digits. `powers` is at least the stencils' points. */
static inline void tally_add(tally *self, double from, double shift, double weight, size_t powers)
{
    const mesh *grid = self->grid;
    size_t cell = self->cell;
    while (from + shift > grid->edges[cell + 1]) {
        cell++;
    }
    while (from + shift < grid->edges[cell]) {
        cell--;
    }
    self->cell = cell;
    double distance = (from - grid->nodes[cell]) + shift;
    bool is_outside = cell == 0 ? distance < 0 : cell + 1 == grid->size && distance > 0;
    add_powers(self, cell, is_outside ? 0 : distance, weight, powers);
}

/* The same, with a smooth passage from one node's polynomial to the next. Otherwise the jumps
 * between them leave ripples in the weights, which only a smooth function averages out. */
static inline void tally_blend(tally *self, double from, double shift, double weight)
{
    const double *nodes = self->grid->nodes;
    size_t cell = self->cell;
    while (cell + 2 < self->grid->size && from + shift > nodes[cell + 1]) {
        cell++;
    }
    while (cell > 0 && from + shift < nodes[cell]) {
        cell--;
    }
    self->cell = cell;
    double width = nodes[cell + 1] - nodes[cell];
    double past = clamp((from - nodes[cell]) + shift, 0, width);
    double short_of = clamp((from - nodes[cell + 1]) + shift, -width, 0);
    double u = past / width;
    double v = -short_of / width;
    double upper = square(u * u) * (1 + v * (4 + v * (10 + 20 * v)));
    double lower = square(v * v) * (1 + u * (4 + u * (10 + 20 * u)));
    add_powers(self, cell, past, weight * lower, POWERS);
    add_powers(self, cell + 1, short_of, weight * upper, POWERS);
}

/* Takes away the whole weight at node `home`, so that the weights sum to 0: a row of K - I. */
void tally_leave(tally *self, size_t home);

/* Adds the weight of each node to `row`. */
void tally_spread(tally *self, double *row);

/* log(after / before), from both that ratio and the ratio less 1, each where it has the digits. */
static inline double log_ratio(double ratio, double change)
{
    return fabs(change) < 0.01 ? log1p(change) : log(ratio);
}

#endif
