#include "models/isotropic/law/layout.h"

#include <stdlib.h>

/* The rise of the log odds over a cell. With 15 points, the first costs about 2e-8 for each unit of
 * depth, and the second 1e-4. Past the third, a solution is not believed. */
#define FINE_RISE 0.55
#define COARSE_RISE 1.1
#define STEEPEST_RISE 2.5

/* Where a step takes off this much of log V, ripples die out within a few cells. A mesh that
 * resolves the law of log chi^2(d) then need follow that of V only with this rise. */
#define STRONG_CONTRACTION 0.04
#define LOOSE_RISE 1.6

/* A state's bulk leaves out this share at either end, and its mesh begins LOWER_DEPTH below it. */
#define BULK_SHARE 3e-3
#define LOWER_DEPTH 14.

/* Nodes per unit of log V where the noise still matters, which is for BULK_REACH units. */
#define BULK_DENSITY 4.
#define BULK_REACH 4.

#define MOST_GROWTH 4.

/* The cells at either end, whose short stencils distort them. */
enum { END_CELLS = 4 };

/* The phases of a cycle that are looked at. */
enum { MOST_SAMPLED = 512 };

layout layout_guess(const step_graph *graph, double a)
{
    double d = graph->d;
    double b = graph->b;
    double added = 0;
    double contraction = 0;
    double variance = 0; /* roughly, of log U in one step */
    for (size_t state = 0; state < graph->states; state++) {
        const step_atom *atoms = graph_atoms(graph, graph->stage_of[state]);
        for (const step_atom *at = atoms; at < atoms + graph->width; at++) {
            double weight = graph->shares[state] * at->weight;
            double t = at->t;
            double gain = t * b * (t * (d + b + 1) - 2);
            added += weight * t * b * (t - graph->least * (1 - t * (d + b + 1) / 2)) / graph->most;
            contraction -= weight * gain;
            variance += weight * 2 * square(t * b) * (square(t * (d + b) - 2) / b + square(t) * d);
        }
    }
    contraction = larger(contraction, 0) + smaller(variance, 1) / larger(a, 1);
    double centre = log(added / contraction);
    double width = smaller(sqrt(variance / contraction), 1);
    return (layout){.map = {0.5, {{centre, 2 * width, 7}}},
                    .range = {centre - 6 - 6 * width, centre + 4 + 16 * width},
                    .sink = centre};
}

typedef struct {
    const mesh *grid;
    layout_goal goal;
    layout *plan;
    spacing_need *needs;   /* of each node, and then of what lies above the mesh */
    double *below, *above; /* the shares of a state on either side of each edge */
    double ample;          /* a density past which LOOSE_RISE will do */
    bool is_resolved;
} survey;

static double log_odds(const survey *self, size_t edge, double least)
{
    return log(larger(self->below[edge], least) / self->above[edge]);
}

static double edge_at(const mesh *grid, size_t edge)
{
    return clamp(grid->edges[edge], grid->nodes[0], grid->nodes[grid->size - 1]);
}

/* Returns the slope. */
static double note_rise(survey *self, size_t cell, double rise, double allowed)
{
    double slope = rise * self->grid->stencils[cell].per_unit;
    double wanted = larger(smaller(slope / allowed, self->ample), slope / LOOSE_RISE);
    self->needs[cell].density = larger(self->needs[cell].density, wanted);
    return slope;
}

static void survey_state(survey *self, size_t median, double depth)
{
    const mesh *grid = self->grid;
    layout *plan = self->plan;
    double least = BULK_SHARE * smaller(self->goal.a, 1);
    size_t cell = median;
    while (cell > 0 && self->below[cell] > least) {
        cell--;
    }
    size_t first = cell;
    double slope = 0;
    for (; cell + END_CELLS < grid->size && self->above[cell] > exp(-depth); cell++) {
        double rise = log_odds(self, cell + 1, least / 3) - log_odds(self, cell, least / 3);
        bool is_bulk = self->above[cell] > BULK_SHARE;
        if (!(rise < STEEPEST_RISE && rise > -FINE_RISE)) {
            if (!is_bulk) {
                break;
            }
            rise = STEEPEST_RISE;
            self->is_resolved &= cell < median;
        }
        bool is_wanted = self->above[cell] > exp(depth - self->goal.depth - self->goal.accurate);
        slope = note_rise(self, cell, rise, is_wanted ? FINE_RISE : COARSE_RISE);
        if (is_bulk) {
            plan->steepest = larger(plan->steepest, slope);
            plan->bulk.high = larger(plan->bulk.high, edge_at(grid, cell + 1));
        }
    }
    double low = edge_at(grid, first);
    double first_slope = larger(self->needs[first].density * FINE_RISE, 1);
    plan->bulk.low = smaller(plan->bulk.low, low);
    plan->range.low = smaller(plan->range.low, low - LOWER_DEPTH / first_slope);

    /* Past what was resolved, the tail is taken to go on at its slope, which alpha bounds. The mesh
     * there allows for a normal tail's, which is steeper. */
    double last = edge_at(grid, cell);
    double reached = self->above[cell] > 0 ? larger(-log(self->above[cell]), 1) : -log(BULK_SHARE);
    double mean_slope = reached / larger(last - edge_at(grid, median), 0);
    double onward = smaller(larger(mean_slope, 0.7 * slope), self->goal.a);
    double missing = larger(depth - reached, 0);
    double end = last + missing / onward;
    plan->range.high = larger(plan->range.high, end);
    double steeper = larger(smaller(slope * sqrt(depth / reached), 2 * self->goal.a), onward);
    for (; missing > 0 && cell <= grid->size && (cell == grid->size || grid->edges[cell] < end);
         cell++) {
        self->needs[cell].density = larger(self->needs[cell].density, steeper / COARSE_RISE);
    }
    /* A tail that has its final slope has no more to show. */
    bool is_power = reached > LOWER_DEPTH && fabs(slope / self->goal.a - 1) < 0.02;
    self->is_resolved &= first >= END_CELLS && (missing < 2 || is_power);
}

/* Returns the cell of the median. */
static size_t accumulate(const survey *self, const double *masses)
{
    size_t size = self->grid->size;
    self->below[0] = self->above[size] = 0;
    for (size_t k = 0; k < size; k++) {
        self->below[k + 1] = self->below[k] + masses[k];
        self->above[size - 1 - k] = self->above[size - k] + masses[size - 1 - k];
    }
    double total = self->below[size];
    size_t median = size - 1;
    for (size_t k = size + 1; k-- > 0;) {
        self->below[k] /= total;
        self->above[k] /= total;
        median = k > 0 && self->below[k] >= 0.5 ? k - 1 : median;
    }
    return median;
}

/* P(Z > q / V) is as steep in log V as the tail of Z at that depth, which alpha bounds, and it
 * bends over the width of log Z. */
static double ample_density(const step_graph *graph, layout_goal goal)
{
    double contraction = 0;
    for (size_t state = 0; state < graph->states; state++) {
        const step_atom *atoms = graph_atoms(graph, graph->stage_of[state]);
        for (const step_atom *at = atoms; at < atoms + graph->width; at++) {
            double tb = at->t * graph->b;
            contraction -= graph->shares[state] * at->weight *
                           log1p(tb * (at->t * (graph->d + graph->b + 1) - 2));
        }
    }
    double slope = smaller(goal.a, goal.accurate + sqrt(graph->d * goal.accurate));
    return contraction > STRONG_CONTRACTION ? hypot(slope, 4 + 2 * sqrt(graph->d)) / FINE_RISE
                                            : INFINITY;
}

static void survey_law(survey *self, const scale_law *law)
{
    const step_graph *graph = &law->graph;
    size_t size = law->grid.size;
    size_t stride = 1 + (graph->states - 1) / MOST_SAMPLED;
    for (size_t state = 0; state < graph->states; state += stride) {
        size_t median = accumulate(self, law->masses + state * (size + 1));
        double rarity = log(graph->shares[graph->anchor] / graph->shares[state]);
        survey_state(self, median, larger(self->goal.depth - rarity, LOWER_DEPTH));
        self->plan->sink = state == graph->anchor ? law->grid.nodes[median] : self->plan->sink;
    }
    for (size_t k = 0; k < size; k++) {
        spacing_need *need = &self->needs[k];
        need->at = law->grid.nodes[k];
        self->is_resolved &= need->density * FINE_RISE < 4 * law->grid.stencils[k].per_unit;
        if (need->at >= self->plan->bulk.low && need->at <= self->plan->range.high) {
            double fading = 1 + square((need->at - self->plan->bulk.low) / BULK_REACH / 2);
            need->density = larger(need->density, BULK_DENSITY / fading);
        }
    }
    self->needs[size].at = self->plan->range.high;
}

alphacalc_status layout_refit(const scale_law *law, layout_goal goal, layout *plan)
{
    size_t size = law->grid.size;
    *plan = (layout){.range = {INFINITY, -INFINITY}, .bulk = {INFINITY, -INFINITY}};
    survey self = {&law->grid,
                   goal,
                   plan,
                   calloc(size + 1, sizeof *self.needs),
                   calloc(size + 1, sizeof *self.below),
                   calloc(size + 1, sizeof *self.above),
                   ample_density(&law->graph, goal),
                   true};
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (self.needs && self.below && self.above) {
        survey_law(&self, law);
        plan->map = spacing_fit(self.needs, size + 1, plan->range);
        plan->range.high += 2 * END_CELLS / spacing_density(&plan->map, plan->range.high);
        /* A law that was not resolved may ask for far more than it needs. */
        double growth = mesh_size(&plan->map, plan->range) / (double)size;
        plan->map =
            spacing_refined(plan->map, self.is_resolved ? 1 : smaller(MOST_GROWTH / growth, 1));
        status = self.is_resolved ? ALPHACALC_OK : ALPHACALC_NONE;
    }
    free(self.needs);
    free(self.below);
    free(self.above);
    return status;
}
