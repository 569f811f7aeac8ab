#include "models/momentum/transfer/moves.h"

#include "models/momentum/model.h"
#include "schedule/gauss.h"

#include <stdlib.h>

static bool reserve(move_graph *graph, size_t phases, size_t moves)
{
    graph->first = calloc(phases + 1, sizeof *graph->first);
    graph->moves = malloc(moves * sizeof *graph->moves);
    return graph->first && graph->moves;
}

/* Phases get their moves in turn. */
static void add_move(move_graph *graph, size_t from, move step)
{
    if (from == graph->phases) {
        graph->phases++;
        graph->first[from + 1] = graph->first[from];
    }
    graph->moves[graph->first[from + 1]++] = step;
    size_t count = graph->first[from + 1] - graph->first[from];
    graph->most_moves = count > graph->most_moves ? count : graph->most_moves;
}

static move move_of_state(const setting *run, size_t state, size_t to, double probability)
{
    return (move){to, probability, schedule_step(&run->plan, state) * mean_curvature(run),
                  optimizer_beta(&run->sgd, &run->plan, state)};
}

static bool build_cycle(move_graph *graph, const setting *run)
{
    const schedule *plan = &run->plan;
    size_t phases = momentum_period(run);
    if (!reserve(graph, phases, phases)) {
        return false;
    }
    for (size_t state = 0, phase = 0; phase < phases; state++) {
        for (size_t i = 0; i < (size_t)schedule_weight(plan, state) && phase < phases; i++) {
            add_move(graph, phase, move_of_state(run, state, (phase + 1) % phases, 1));
            phase++;
        }
    }
    return true;
}

static bool build_chain(move_graph *graph, const setting *run)
{
    const chain *states = &run->plan.moves;
    graph->is_chain = true;
    if (!reserve(graph, states->states, states->first[states->states])) {
        return false;
    }
    for (size_t from = 0; from < states->states; from++) {
        for (size_t k = states->first[from]; k < states->first[from + 1]; k++) {
            add_move(graph, from,
                     move_of_state(run, from, states->target[k], states->probability[k]));
        }
    }
    return true;
}

static bool build_draws(move_graph *graph, const setting *run)
{
    const schedule *plan = &run->plan;
    if (!reserve(graph, 1, plan->states)) {
        return false;
    }
    for (size_t state = 0; state < plan->states; state++) {
        double share = schedule_weight(plan, state) / plan->total_weight;
        if (share > 0) {
            add_move(graph, 0, move_of_state(run, state, 0, share));
        }
    }
    return true;
}

static bool build_rule(move_graph *graph, const setting *run, size_t order)
{
    line_rule rule;
    graph->is_rule = true;
    if (!gauss_stepsizes(&rule, order, &run->plan) || !reserve(graph, 1, rule.count)) {
        return false;
    }
    for (size_t i = 0; i < rule.count; i++) {
        add_move(graph, 0,
                 (move){0, exp(rule.log_weights[i]), rule.nodes[i] * mean_curvature(run),
                        run->sgd.beta});
    }
    return true;
}

bool move_graph_build(move_graph *graph, const setting *run, size_t order)
{
    *graph = (move_graph){0};
    switch (run->plan.law) {
    case LAW_CYCLE:
        return build_cycle(graph, run);
    case LAW_CHAIN:
        return build_chain(graph, run);
    case LAW_IID:
        return run->plan.states > order && has_one_momentum(run) ? build_rule(graph, run, order)
                                                                 : build_draws(graph, run);
    default:
        return build_rule(graph, run, order);
    }
}

void move_graph_free(move_graph *graph)
{
    free(graph->first);
    free(graph->moves);
    *graph = (move_graph){0};
}
