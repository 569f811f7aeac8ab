/* The steps of a schedule on a mesh. A law is a row of weights, one for each node and then one for
 * what has been stopped. A step takes x to x + x G, and each row of G sums to 0. The identity is
 * kept apart because a step may be so short that 1 + G would lose its digits. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_KERNELS_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_KERNELS_H

#include "linalg/dense.h"
#include "models/isotropic/law/graph.h"
#include "models/isotropic/law/mesh.h"

typedef struct {
    const step_graph *graph;
    size_t nodes, width; /* the width is one more */
    double *cells;       /* G of each stage, and then that of a whole cycle */
} kernels;

/* The most nodes for which the kernels and their solution fit the limits of time and memory. */
double kernels_most_nodes(const setting *run, const step_graph *graph);

/* Adds to `row` the G of one atom from a node, times the atom's weight. It is called on any thread,
 * each with its own tally and scratch, and returns false if it can't. */
typedef struct {
    bool (*prepare)(void *context, step_atom atom); /* comes before that atom's rows */
    bool (*fill)(const void *context, size_t node, tally *atoms, void *scratch, double *row);
    void *context;
    size_t scratch_size;
} kernel_maker;

/* OK, NO_MEMORY, or INACCURATE if the time or a rule's nodes ran out. There is no message, and the
 * kernels are always safe to free. */
alphacalc_status kernels_make(kernels *self, const setting *run, const step_graph *graph,
                              const mesh *grid, const kernel_maker *maker);
void kernels_free(kernels *self);

static inline matrix kernel_of_stage(const kernels *self, size_t stage)
{
    return matrix_of(self->cells + stage * self->width * self->width, self->width, self->width);
}

static inline matrix kernel_of_state(const kernels *self, size_t state)
{
    return kernel_of_stage(self, self->graph->stage_of[state]);
}

static inline matrix kernel_of_cycle(const kernels *self)
{
    return kernel_of_stage(self, self->graph->states == 1 ? 0 : self->graph->stages);
}

/* after = before + before G */
void kernel_step(matrix generator, const double *before, double *after);

/* For a chain: moves a row for each state to the states that follow it. */
void kernels_follow(const kernels *self, const double *left, double *entered);

/* One step of a chain, on a row for each state. `scratch` is as large. */
void kernels_advance(const kernels *self, double *rows, double *scratch);

#endif
