#include "models/isotropic/law/graph.h"

#include "core/numeric.h"
#include "schedule/gauss.h"

#include <stdlib.h>

static bool has_one_state(const schedule *plan)
{
    return schedule_is_independent(plan) || plan->lowest == plan->highest;
}

bool graph_takes(const schedule *plan)
{
    double levels[2 * MOST_STAGES];
    if (has_one_state(plan)) {
        return true;
    }
    return plan->law == LAW_CHAIN ? plan->states <= MOST_CHAIN_STATES
                                  : plan->total_weight <= MOST_PHASES &&
                                        schedule_levels(plan, levels, MOST_STAGES) > 0;
}

static bool draw_atoms(step_graph *graph, const schedule *plan, size_t order)
{
    double levels[2 * MOST_ORDER] = {plan->lowest};
    order = order < MOST_ORDER ? order : MOST_ORDER;
    bool is_constant = plan->lowest == plan->highest;
    graph->stages = 1;
    graph->shares[0] = 1;
    graph->width = is_constant ? 1 : schedule_levels(plan, levels, order);
    for (size_t i = 0; i < graph->width; i++) {
        graph->atoms[i] = (step_atom){levels[i], is_constant};
    }
    for (size_t i = 0; !is_constant && graph->width > 0 && i < plan->states; i++) {
        if (schedule_uses(plan, i)) {
            graph->atoms[schedule_level_of(plan, i, levels, graph->width)].weight +=
                schedule_weight(plan, i) / plan->total_weight;
        }
    }
    if (graph->width > 0) {
        return true;
    }
    line_rule rule;
    if (!gauss_stepsizes(&rule, order, plan)) {
        return false;
    }
    for (; graph->width < rule.count; graph->width++) {
        graph->atoms[graph->width] =
            (step_atom){rule.nodes[graph->width], exp(rule.log_weights[graph->width])};
    }
    return true;
}

static void list_states(step_graph *graph, const schedule *plan)
{
    double levels[2 * MOST_STAGES];
    graph->width = 1;
    graph->stages = schedule_levels(plan, levels, MOST_STAGES);
    for (size_t i = 0; i < graph->stages; i++) {
        graph->atoms[i] = (step_atom){levels[i], 1};
    }
    size_t state = graph->moves ? 0 : graph->states - 1;
    for (size_t i = 0; i < plan->states; i++) {
        size_t repeats = graph->moves ? 1 : (size_t)schedule_weight(plan, i);
        for (; repeats > 0; repeats--, state = (state + 1) % graph->states) {
            graph->stage_of[state] = schedule_level_of(plan, i, levels, graph->stages);
            graph->shares[state] = (graph->moves ? plan->weights[i] : 1) / plan->total_weight;
            graph->anchor = graph->shares[state] > graph->shares[graph->anchor] && graph->moves
                                ? state
                                : graph->anchor;
        }
    }
}

bool graph_init(step_graph *graph, const setting *run, size_t order)
{
    const schedule *plan = &run->plan;
    size_t states = has_one_state(plan) ? 1 : (size_t)schedule_period(plan);
    *graph = (step_graph){.d = run->d,
                          .b = run->b,
                          .states = states,
                          .moves = states > 1 && plan->law == LAW_CHAIN ? &plan->moves : NULL,
                          .shares = calloc(states, sizeof *graph->shares),
                          .stage_of = calloc(states, sizeof *graph->stage_of),
                          .atoms = calloc(MOST_ORDER, sizeof *graph->atoms)};
    if (!graph->shares || !graph->stage_of || !graph->atoms ||
        (states == 1 && !draw_atoms(graph, plan, order))) {
        return false;
    }
    if (states > 1) {
        list_states(graph, plan);
    }
    double unit = run->sgd.loss_scale * square(run->sigma) / run->b;
    for (size_t i = 0; i < graph->stages * graph->width; i++) {
        graph->atoms[i].t *= unit;
    }
    /* Of the schedule and not of its rule, so that they are the same at any order. */
    graph->most = unit * plan->highest;
    graph->least = plan->law == LAW_UNIFORM ? unit * plan->lowest : graph->most;
    for (size_t i = 0; i < plan->states; i++) {
        double t = unit * schedule_step(plan, i);
        graph->least = t > 0 && schedule_uses(plan, i) ? smaller(graph->least, t) : graph->least;
    }
    return true;
}

void graph_free(step_graph *graph)
{
    free(graph->shares);
    free(graph->stage_of);
    free(graph->atoms);
    *graph = (step_graph){0};
}
