/* A run from 0 is a scale mixture of normal vectors at every step: r^2 = V chi^2(d), where
 *
 *     V' = m^2 V + t^2 X,        m^2 = (1 - tX)^2 + t^2 XY.
 *
 * That is seen from x's characteristic function, and leaves a step two variables for three. V never
 * falls below half the least t, and its excess over that is what the mesh holds the logarithm of.
 */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_SCALE_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_SCALE_H

#include "models/isotropic/law/graph.h"
#include "models/isotropic/law/mesh.h"

typedef struct {
    spacing map;
    interval range;
    double sink;     /* the median in the graph's anchor */
    interval bulk;   /* holds most of the mass of each state */
    double steepest; /* the largest slope of a state's log odds there */
} layout;

typedef struct {
    double refinement; /* multiplies the nodes of the mesh and of each rule */
    size_t points;     /* of a stencil */
    double depth;      /* chances below exp(-depth) are left out */
} resolution;

typedef struct {
    step_graph graph;
    mesh grid;
    double *masses; /* a row of size + 1 for each state, before its step; they sum to 1 in all */
} scale_law;

/* The nodes of a rule for each unit of a chi variable, before refinement. A normal law's moments
 * are then good to 1e-11. */
#define FINENESS 1.6

/* The order of the rule for many independent stepsizes, under a tail index of 2a. */
size_t stepsize_order(double a, double refinement);

/* The stationary law. OK, NO_MEMORY, or INACCURATE if it is past a limit, with no message. The law
 * is always safe to free. */
alphacalc_status scale_law_solve(scale_law *law, const setting *run, size_t order,
                                 const layout *plan, resolution effort);
void scale_law_free(scale_law *law);

/* The least V, over the largest t. */
static inline double scale_floor(const step_graph *graph)
{
    return graph->least / graph->most / 2;
}

/* log(V / the largest t) at a place on the mesh. */
static inline double log_scale_at(const step_graph *graph, double y)
{
    return log_add(log(scale_floor(graph)), y);
}

#endif
