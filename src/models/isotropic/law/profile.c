#include "models/isotropic/law/profile.h"

#include "models/isotropic/law/constant.h"
#include "models/isotropic/law/layout.h"

enum { PILOT_POINTS = 7, MOST_PILOTS = 10, MOST_PASSES = 7 };

/* From one pass to the next. The error of a smooth law then falls some thirty times. */
#define REFINEMENT 1.3

/* A mesh of more nodes than this is mostly finer than it need be, so it starts coarser. */
#define USUAL_NODES 250.
#define LEAST_REFINEMENT 0.6

/* The mesh reaches this much deeper than the last rung, and at least ACCURATE_MARGIN deeper than
 * what is promised, as its end distorts the law near it. */
#define MARGIN 6.
#define ACCURATE_MARGIN 14.

/* The rise of the log odds from one rung to the next. */
#define RUNG_RISE 0.6

/* Two resolutions that differ by more than this tell nothing. */
#define UNSETTLED 0.05

void profile_free(profile *self)
{
    survival_free(&self->tail);
    scale_law_free(&self->law);
}

/* The law that `self` had stays if this fails. */
static alphacalc_status solve_at(profile *self, const layout *plan, resolution effort)
{
    scale_law law;
    size_t order = stepsize_order(self->a.value, effort.refinement);
    alphacalc_status status = scale_law_solve(&law, self->run, order, plan, effort);
    if (status != ALPHACALC_OK) {
        scale_law_free(&law);
        return status;
    }
    profile_free(self);
    self->law = law;
    return survival_init(&self->tail, &self->law, effort.depth) ? status : ALPHACALC_NO_MEMORY;
}

static layout_goal depths_for(const profile *self, profile_goal goal, bool is_resolved)
{
    double accurate = -log(1 - quantile_shares[QUANTILES - 1]);
    double chance = is_resolved ? survival_at(&self->tail, goal.log_level) : 1;
    accurate = larger(accurate, -log(larger(chance, LEAST_PROMISED)));
    return (layout_goal){self->a.value, accurate + 1,
                         larger(accurate + ACCURATE_MARGIN, goal.depth + MARGIN)};
}

/* Solves roughly, on better and better meshes. */
static alphacalc_status find_layout(profile *self, profile_goal goal, layout_goal *depths)
{
    step_graph graph;
    bool has_graph = graph_init(&graph, self->run, stepsize_order(self->a.value, 1));
    self->plan = has_graph ? layout_guess(&graph, self->a.value) : self->plan;
    graph_free(&graph);
    alphacalc_status status = has_graph ? ALPHACALC_NONE : ALPHACALC_NO_MEMORY;
    *depths = depths_for(self, goal, false);
    for (int pilot = 0; status == ALPHACALC_NONE && pilot < MOST_PILOTS / (1 + goal.is_optional);
         pilot++) {
        status = solve_at(self, &self->plan, (resolution){0.8, PILOT_POINTS, depths->depth});
        status = status == ALPHACALC_OK ? layout_refit(&self->law, *depths, &self->plan) : status;
        layout_goal deeper = status == ALPHACALC_OK ? depths_for(self, goal, true) : *depths;
        if (deeper.accurate > depths->accurate + 1) {
            *depths = deeper;
            status = layout_refit(&self->law, *depths, &self->plan);
        }
    }
    return status == ALPHACALC_INACCURATE ? ALPHACALC_NONE : status;
}

static double log_odds(double chance)
{
    return log(larger(1 - chance, 0.01) / chance);
}

static void place_rungs(profile *self, double depth)
{
    const step_graph *graph = &self->law.graph;
    double first = log(graph->most * graph->d) + log_scale_at(graph, self->plan.bulk.low);
    double step = smaller(sqrt(2 / graph->d), 0.5);
    double rise = larger(RUNG_RISE, 3 * depth / CURVE_POINTS);
    for (int i = 0; i < CURVE_POINTS && survival_at(&self->tail, first) < 0.95; i++) {
        first -= step;
    }
    rung at = {first, {survival_at(&self->tail, first), NAN}};
    for (self->rung_count = 0; self->rung_count < CURVE_POINTS && at.chance.value > exp(-depth);) {
        self->rungs[self->rung_count++] = at;
        double before = log_odds(at.chance.value);
        at.log_q += step;
        at.chance.value = survival_at(&self->tail, at.log_q);
        step *= clamp(rise / fabs(log_odds(at.chance.value) - before), 0.4, 1.5);
        step = smaller(step, larger(0.5, (at.log_q - first) / 10));
    }
}

/* The rounding of the stepsizes moves the law about as it moves alpha. */
static double least_error(const profile *self, double chance)
{
    double of_alpha = isfinite(self->a.value) ? self->a.error / self->a.value : 0;
    return 1e-9 + (1 - log(chance)) * smaller(of_alpha, 1e-15 * (self->law.graph.d + 100));
}

/* Two resolutions can agree at one level by chance, so a rung has the largest relative difference
 * up to the one after it. Rungs that are unsettled are dropped. */
static void compare_rungs(profile *self)
{
    double largest = 0;
    for (size_t i = 0; i < self->rung_count; i++) {
        alphacalc_estimate *chance = &self->rungs[i].chance;
        double finer = survival_at(&self->tail, self->rungs[i].log_q);
        double difference = fabs(chance->value / finer - 1);
        if (!(finer > 0)) {
            self->rung_count = i;
            break;
        }
        largest = larger(largest, difference);
        *chance = (alphacalc_estimate){finer, finer * (2 * largest + least_error(self, finer))};
        if (i > 0) {
            alphacalc_estimate *earlier = &self->rungs[i - 1].chance;
            earlier->error = earlier->value * chance->error / finer;
        }
    }
}

/* The first rung above log q, or else the last. */
static const rung *rung_above(const profile *self, double log_q)
{
    const rung *at = self->rungs;
    while (at + 1 < self->rungs + self->rung_count && at->log_q < log_q) {
        at++;
    }
    return at;
}

alphacalc_estimate profile_chance(const profile *self, double log_q)
{
    alphacalc_estimate near = rung_above(self, log_q)->chance;
    double chance = smaller(survival_at(&self->tail, log_q), 1);
    return (alphacalc_estimate){chance, chance * near.error / near.value};
}

/* Returns the largest relative error of a chance that is wanted. */
static double find_quantiles(profile *self, profile_goal goal)
{
    double worst = 0;
    const rung *at = self->rungs;
    const rung *last = self->rungs + self->rung_count - 1;
    for (size_t i = 0; i < QUANTILES; i++) {
        double chance = 1 - quantile_shares[i];
        while (at < last && at->chance.value > chance) {
            at++;
        }
        if (at == self->rungs || at->chance.value > chance) {
            return INFINITY;
        }
        double log_q =
            survival_crossing(&self->tail, log(chance), 0, (interval){at[-1].log_q, at->log_q});
        double nudge = (at->log_q - at[-1].log_q) / 1000;
        double slope = log(chance / survival_at(&self->tail, log_q + nudge)) / nudge;
        worst = at->chance.error / at->chance.value;
        self->log_quantiles[i] =
            (alphacalc_estimate){log_q, worst / fabs(slope) + 1e-14 * (1 + fabs(log_q))};
    }
    while (at < last && at->log_q < goal.log_level && at->chance.value > LEAST_PROMISED) {
        at++;
    }
    return at->chance.error / at->chance.value;
}

/* The constant keeps its value once two resolutions agree. */
static alphacalc_status refine_constant(profile *self, double refinement, double tolerance)
{
    alphacalc_estimate *known = &self->log_constant;
    alphacalc_estimate finer;
    if (known->error <= tolerance) {
        return ALPHACALC_OK;
    }
    alphacalc_status status = log_tail_constant(self->run, &self->law, self->a, refinement, &finer);
    if (status == ALPHACALC_OK) {
        *known = (alphacalc_estimate){finer.value,
                                      2 * fabs(finer.value - known->value) + finer.error + 1e-9};
    }
    return status == ALPHACALC_OK && finer.error > tolerance && known->error < 2 * finer.error
               ? ALPHACALC_INACCURATE
               : status;
}

alphacalc_status profile_solve(profile *self, profile_goal goal)
{
    layout_goal depths;
    self->log_constant = (alphacalc_estimate){NAN, NAN};
    alphacalc_status status = find_layout(self, goal, &depths);
    if (status != ALPHACALC_OK) {
        return status;
    }
    bool seeks_constant =
        goal.wants_constant && constant_is_affordable(&self->law.graph, self->a.value);
    layout plan = self->plan;
    resolution effort = {clamp(USUAL_NODES / mesh_size(&plan.map, plan.range), LEAST_REFINEMENT, 1),
                         MOST_POINTS, depths.depth};
    double worst = INFINITY;
    for (int pass = 0; pass < MOST_PASSES / (1 + goal.is_optional); pass++) {
        if ((status = solve_at(self, &plan, effort)) != ALPHACALC_OK) {
            break;
        }
        if (pass == 0) {
            place_rungs(self, depths.depth - MARGIN);
        } else {
            compare_rungs(self);
            worst = self->rung_count > 0 ? find_quantiles(self, goal) : INFINITY;
        }
        status =
            seeks_constant ? refine_constant(self, pow(REFINEMENT, pass), goal.tolerance) : status;
        seeks_constant &= status == ALPHACALC_OK && !(self->log_constant.error <= goal.tolerance);
        if (status == ALPHACALC_NO_MEMORY || (worst <= goal.tolerance && !seeks_constant)) {
            break;
        }
        /* The ends move too, so that the comparison shows what they cost. */
        effort.refinement *= REFINEMENT;
        effort.depth += 1;
        plan.range.low -= (self->plan.bulk.low - self->plan.range.low) / 8;
        plan.range.high += 3 / spacing_density(&plan.map, plan.range.high);
    }
    while (self->rung_count > 0 && !(self->rungs[self->rung_count - 1].chance.error <
                                     UNSETTLED * self->rungs[self->rung_count - 1].chance.value)) {
        self->rung_count--;
    }
    if (!(self->log_constant.error < UNSETTLED)) {
        self->log_constant = (alphacalc_estimate){NAN, NAN};
    }
    return status == ALPHACALC_NO_MEMORY ? status
           : !(worst < UNSETTLED)        ? ALPHACALC_NONE
           : worst <= goal.tolerance     ? ALPHACALC_OK
                                         : ALPHACALC_INACCURATE;
}
