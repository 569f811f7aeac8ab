#include "models/isotropic/law/scale.h"

#include "linalg/vector.h"
#include "models/isotropic/law/chi.h"
#include "models/isotropic/law/visits.h"

#include <stdlib.h>

/* Of a step's atoms, this much deeper than the law is to be known. */
#define EXTRA_DEPTH 4.

/* A step that is short beside the law's width must still have its mean right to a rounding. */
#define LEAST_DEPTH 36.

typedef struct {
    const scale_law *law;
    resolution effort;
    step_atom atom;
    chi_rule x, y;
} step_rule;

size_t stepsize_order(double a, double refinement)
{
    return (size_t)ceil(refinement * (10 + sqrt(smaller(a, 400))));
}

static bool prepare(void *context, step_atom atom)
{
    step_rule *self = context;
    const step_graph *graph = &self->law->graph;
    double fineness = FINENESS * sqrt(larger(self->effort.refinement, 0.8));
    double depth = self->effort.depth;
    self->atom = atom;
    return chi_rule_make(&self->x,
                         chi_plan_of_batch(atom.t, graph->d, graph->b, fineness, depth)) &&
           chi_rule_make(&self->y, chi_plan_of_rest(atom.t, graph->d, graph->b, fineness, depth));
}

/* With l the least t, U = V - l/2 has U' = m^2 U + tX (t - l + l t (X + Y) / 2). */
VECTORIZED static bool fill(const void *context, size_t node, tally *atoms, void *scratch,
                            double *row)
{
    (void)scratch;
    const step_rule *self = context;
    const step_graph *graph = &self->law->graph;
    double t = self->atom.t;
    double from = atoms->grid->nodes[node];
    double above_least = (t - graph->least) / graph->most * exp(-from);
    double half_least = scale_floor(graph) * exp(-from);
    double negligible = exp(-self->effort.depth);
    for (size_t i = 0; i < self->x.count; i++) {
        double tx = t * self->x.nodes[i];
        for (size_t j = 0; j < self->y.count; j++) {
            double weight = self->x.weights[i] * self->y.weights[j];
            if (weight > negligible) {
                double ty = t * self->y.nodes[j];
                double added = above_least + half_least * (tx + ty);
                double shift =
                    log_ratio(square(1 - tx) + tx * (ty + added), tx * ((tx + ty - 2) + added));
                tally_blend(atoms, from, shift, self->atom.weight * weight);
            }
        }
    }
    tally_leave(atoms, node);
    tally_spread(atoms, row);
    return true;
}

static alphacalc_status settle(scale_law *law, const kernels *steps, double sink)
{
    size_t size = law->graph.states * steps->width;
    size_t node = mesh_cell_of(&law->grid, sink);
    if (!(law->masses = calloc(size, sizeof *law->masses))) {
        return ALPHACALC_NO_MEMORY;
    }
    law->masses[law->graph.anchor * steps->width + node] = 1;
    alphacalc_status status = count_visits(steps, node, law->masses, 1);
    double total = 0;
    for (size_t i = 0; i < size; i++) {
        total += law->masses[i];
    }
    rescale(law->masses, 1 / total, size);
    return status == ALPHACALC_OK && !isnormal(total) ? ALPHACALC_INACCURATE : status;
}

alphacalc_status scale_law_solve(scale_law *law, const setting *run, size_t order,
                                 const layout *plan, resolution effort)
{
    *law = (scale_law){0};
    spacing map = spacing_refined(plan->map, effort.refinement);
    if (!graph_init(&law->graph, run, order)) {
        return ALPHACALC_NO_MEMORY;
    }
    if (!(plan->range.low < plan->range.high &&
          mesh_size(&map, plan->range) <= kernels_most_nodes(run, &law->graph))) {
        return ALPHACALC_INACCURATE;
    }
    step_rule *rule = malloc(sizeof *rule);
    kernels steps = {0};
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (rule && line_mesh_init(&law->grid, &map, plan->range, effort.points, 2)) {
        rule->law = law;
        rule->effort = effort;
        rule->effort.depth = larger(effort.depth + EXTRA_DEPTH, LEAST_DEPTH);
        status = kernels_make(&steps, run, &law->graph, &law->grid,
                              &(kernel_maker){prepare, fill, rule, 0});
    }
    status = status == ALPHACALC_OK ? settle(law, &steps, plan->sink) : status;
    kernels_free(&steps);
    free(rule);
    return status;
}

void scale_law_free(scale_law *law)
{
    graph_free(&law->graph);
    line_mesh_free(&law->grid);
    free(law->masses);
    law->masses = NULL;
}
