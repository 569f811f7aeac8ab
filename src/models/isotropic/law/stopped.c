#include "models/isotropic/law/stopped.h"

#include "linalg/vector.h"
#include "models/isotropic/law/escape.h"

#include <stdlib.h>

/* X, N and Y share this fineness as they do the variance of the step, on top of what makes their
 * moments good. The kink at the level costs the square of the gaps between the atoms. */
#define SHARED_FINENESS 1.2

/* The trapezoidal rule misses a mean by exp(-(pi fineness)^2) standard deviations. That is kept to
 * exp(-MOMENT_DEPTH) of the drift, which in a short step is as small as the variance. */
#define MOMENT_DEPTH 9.

/* From a start that passes the level with more than this chance, the rest must keep its digits. */
#define ALL_BUT_SURE 0.999

typedef struct {
    const stopped_step *plan;
    const step_graph *graph;
    step_atom atom;
    escape passing;
} stopped_rule;

typedef struct {
    chi_rule x, y;
    normal_rule n;
} product_rule;

static bool prepare(void *context, step_atom atom)
{
    ((stopped_rule *)context)->atom = atom;
    return true;
}

static bool make_rules(const stopped_rule *self, double q, product_rule *rules)
{
    double t = self->atom.t;
    double d = self->graph->d;
    double b = self->graph->b;
    double inner = 1 / (1 + q); /* the variances are over (t (1 + q))^2 */
    double outer = q * inner;
    double of_x =
        2 * b * (square(t * (d - outer) + 2 * outer * (t * b - 1)) + square(t * outer) * b);
    double of_y = square(t * b) * 2 * (d - 1);
    double of_n = 4 * outer * inner * square(1 - t * b) * b + 2 * square(t * b * inner);
    double shared = SHARED_FINENESS * (d > 1 ? 1 : 3) / (of_x + of_y + of_n);
    double refinement = self->plan->refinement;
    double least = sqrt(MOMENT_DEPTH - log(self->plan->reach)) / M_PI;
    double depth = self->plan->depth;
    chi_plan x = chi_plan_of_batch(t, d, b, refinement * (least + shared * of_x), depth);
    chi_plan y = chi_plan_of_rest(t, d, b, refinement * (least + shared * of_y), depth);
    x.kink.width = larger(x.kink.width, smaller(sqrt(self->plan->offset / (q + DBL_MIN)), 1));
    x.kink.strength *= x.kink.width < 1;
    x.grading /= 2;
    y.grading /= 2;
    x.flat *= 100;
    y.flat = larger(y.flat, 1e-3 * smaller(square(x.kink.width), 1));
    normal_rule_make(&rules->n, refinement * (least + shared * of_n), depth);
    return chi_rule_make(&rules->x, x) && chi_rule_make(&rules->y, y);
}

/* Adds the atoms below the level, and returns the weight of the others. */
VECTORIZED static double add_atoms(const stopped_rule *self, double q, double from,
                                   const product_rule *rules, tally *atoms)
{
    const stopped_step *plan = self->plan;
    double t = self->atom.t;
    double r = sqrt(q);
    double per_unit = 1 / (q + plan->offset);
    double negligible = exp(-plan->depth);
    double passed = 0;
    for (size_t i = 0; i < rules->x.count; i++) {
        double root = sqrt(rules->x.nodes[i]);
        double across = square(t * root) * (1 + q);
        for (size_t k = 0; k < rules->n.count; k++) {
            double outer = rules->x.weights[i] * rules->n.weights[k];
            double pull = t * root * (r * root + rules->n.nodes[k]);
            for (size_t j = 0; outer > negligible && j < rules->y.count; j++) {
                double weight = outer * rules->y.weights[j];
                double added = across * rules->y.nodes[j];
                double next = square(r - pull) + added;
                if (next > plan->level) {
                    passed += weight;
                } else if (weight > negligible) {
                    double change = (pull * (pull - 2 * r) + added) * per_unit;
                    tally_add(atoms, from, log_ratio((next + plan->offset) * per_unit, change),
                              self->atom.weight * weight, STOPPED_POINTS);
                }
            }
        }
    }
    return passed;
}

static bool fill(const void *context, size_t node, tally *atoms, void *scratch, double *row)
{
    const stopped_rule *self = context;
    const mesh *grid = atoms->grid;
    size_t last = grid->size - 1;
    double from = grid->nodes[node];
    double q = node < last ? self->plan->offset * expm1(from) : self->plan->level;
    if (!make_rules(self, q, scratch)) {
        return false;
    }
    double passed = add_atoms(self, q, from, scratch, atoms);
    double chance = self->atom.weight * escape_chance(&self->passing, self->atom.t, sqrt(q));
    atoms->sums[last][0] += self->atom.weight * passed;
    tally_leave(atoms, node);
    tally_spread(atoms, row);
    row[last] -= chance;
    row[last + 1] += chance;
    return true;
}

static bool add_first_step(const stopped_rule *self, tally *atoms, product_rule *rules, double *row)
{
    const stopped_step *plan = self->plan;
    size_t last = atoms->grid->size - 1;
    double from = log1p(plan->start / plan->offset);
    double passed = plan->start > plan->level;
    double chance = passed;
    if (self->atom.t == 0) {
        tally_add(atoms, from, 0, self->atom.weight * (1 - passed), STOPPED_POINTS);
    } else if (make_rules(self, plan->start, rules)) {
        passed = add_atoms(self, plan->start, from, rules, atoms);
        chance = escape_chance(&self->passing, self->atom.t, sqrt(plan->start));
    } else {
        return false;
    }
    tally_spread(atoms, row);
    row[last] += chance < ALL_BUT_SURE ? self->atom.weight * (passed - chance) : 0;
    row[last + 1] += self->atom.weight * chance;
    return true;
}

alphacalc_status stopped_kernels_make(kernels *steps, double *first_rows, const setting *run,
                                      const step_graph *graph, const mesh *grid,
                                      const stopped_step *plan)
{
    *steps = (kernels){0};
    stopped_rule *self = malloc(sizeof *self);
    product_rule *rules = malloc(sizeof *rules);
    tally atoms = {grid, calloc(grid->size, sizeof *atoms.sums), 0};
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (self && rules && atoms.sums) {
        self->plan = plan;
        self->graph = graph;
        status = escape_init(&self->passing, graph->d, graph->b, plan->level, plan->refinement,
                             plan->depth)
                     ? kernels_make(steps, run, graph, grid,
                                    &(kernel_maker){prepare, fill, self, sizeof *rules})
                     : ALPHACALC_INACCURATE;
    }
    for (size_t i = 0; status == ALPHACALC_OK && i < graph->stages * graph->width; i++) {
        self->atom = graph->atoms[i];
        double *row = first_rows + i / graph->width * steps->width;
        status = add_first_step(self, &atoms, rules, row) ? ALPHACALC_OK : ALPHACALC_INACCURATE;
    }
    free(self);
    free(rules);
    free(atoms.sums);
    return status;
}
