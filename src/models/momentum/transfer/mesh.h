/* The Chebyshev nodes of a `polynomial`, and the way between its values there and its terms. Nodes
 * are numbered as the terms are. */
#ifndef ALPHACALC_MODELS_MOMENTUM_TRANSFER_MESH_H
#define ALPHACALC_MODELS_MOMENTUM_TRANSFER_MESH_H

#include "models/momentum/transfer/kernel.h"

enum { MESH_TILT, MESH_COSINE, MESH_AXES };

/* A state up to its scale, with both variables in [-1, 1]. */
typedef struct {
    double at[MESH_AXES];
} place;

typedef struct {
    size_t count;
    double *nodes;
    double *between; /* halfway to the next node, where interpolation is at its worst */
    double *fit, *fit_transposed; /* term k = sum of fit[k count + i] value i */
} mesh_axis;

typedef struct {
    mesh_axis axes[MESH_AXES];
    size_t size;
    double *scratch;
} mesh;

/* On a line, the two cosines are 1 and -1. False if memory runs out; it is then safe to free. */
bool mesh_init(mesh *self, size_t tilts, size_t cosines, bool on_a_line);
void mesh_free(mesh *self);

/* The place of a node, or of its neighbour along the axis `shifted` unless that is MESH_AXES. */
place mesh_place(const mesh *self, size_t node, int shifted);

/* From values at the nodes to terms, in place. */
void mesh_fit(const mesh *self, double reach, double *values);

/* From the means of the terms under some law to the weights of the nodes with the same means. */
void mesh_weigh(const mesh *self, double reach, double *moments);

/* Replaces masses at the nodes by local averages along one axis, with the same sum. What alternates
 * from node to node cancels. */
void mesh_smooth(const mesh *self, int along, double *masses);

double polynomial_at(const polynomial *u, place where);

#endif
