/* A schedule as a graph of states, each with the law of its t = c eta sigma^2 / b. States with one
 * law share a stage. Independent draws are a cycle of one state. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_GRAPH_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_GRAPH_H

#include "model/setting.h"

enum { MOST_STAGES = 256, MOST_CHAIN_STATES = 256, MOST_PHASES = 10000 };

typedef struct {
    double t, weight;
} step_atom;

typedef struct {
    double d, b;
    size_t states;
    const chain *moves; /* NULL for a cycle, whose first step is that of its last state */
    double *shares;
    size_t anchor; /* the state with the largest share */
    size_t *stage_of;
    size_t stages, width;
    step_atom *atoms;   /* `width` for each stage */
    double least, most; /* of the positive t */
} step_graph;

/* Whether the schedule is within the limits above. */
bool graph_takes(const schedule *plan);

/* More than `order` independent stepsizes are replaced by their Gauss rule. Needs dense_load().
 * False if memory runs out; the graph is then still safe to free. */
bool graph_init(step_graph *graph, const setting *run, size_t order);
void graph_free(step_graph *graph);

static inline const step_atom *graph_atoms(const step_graph *graph, size_t stage)
{
    return graph->atoms + stage * graph->width;
}

#endif
