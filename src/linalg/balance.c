#include "linalg/balance.h"

#include "core/numeric.h"

#include <stdint.h>

/* A policy changes only for a gain of this much in a cycle's mean log weight, or in a path's. Less
 * would not improve the scaling, and could be rounding. */
#define RATE_SLACK 1e-6
#define GAIN_SLACK 1e-2

/* The relative rounding of a sum along a path of some thousand states. */
#define PATH_ROUNDING 1e-12

/* Each state follows one move, its policy. That leads to a cycle, whose mean weight is `rate`. */
typedef struct {
    const chain *moves;
    const double *log_move, *log_h;
    double *x, *rate;
    size_t *policy, *visitor, *path;
    size_t root; /* a state on the heaviest cycle */
} policy_graph;

static size_t successor(const policy_graph *graph, size_t state)
{
    return graph->moves->target[graph->policy[state]];
}

static double weight(const policy_graph *graph, size_t state)
{
    return graph->log_h[state] + graph->log_move[graph->policy[state]];
}

static double cycle_mean(const policy_graph *graph, size_t start)
{
    double sum = 0;
    double length = 0;
    size_t state = start;
    do {
        sum += weight(graph, state);
        length++;
        state = successor(graph, state);
    } while (state != start);
    return sum / length;
}

static void evaluate_policy(policy_graph *graph)
{
    size_t states = graph->moves->states;
    double heaviest = -INFINITY;
    for (size_t i = 0; i < states; i++) {
        graph->visitor[i] = SIZE_MAX;
    }
    for (size_t start = 0; start < states; start++) {
        size_t length = 0;
        size_t end = start;
        for (; graph->visitor[end] == SIZE_MAX; end = successor(graph, end)) {
            graph->visitor[end] = start;
            graph->path[length++] = end;
        }
        if (graph->visitor[end] == start) {
            graph->rate[end] = cycle_mean(graph, end);
            graph->root = graph->rate[end] > heaviest ? end : graph->root;
            heaviest = larger(heaviest, graph->rate[end]);
        }
        while (length-- > 0) {
            size_t state = graph->path[length];
            if (state != end) {
                graph->rate[state] = graph->rate[end];
                graph->x[state] =
                    weight(graph, state) - graph->rate[end] + graph->x[successor(graph, state)];
            }
        }
    }
}

static bool clearly_above(double x, double y, double slack)
{
    return x > y + slack + PATH_ROUNDING * fabs(y);
}

/* Prefers a move towards a heavier cycle, and among equals the one that gains more on the way. */
static bool improve_policy(policy_graph *graph)
{
    const chain *moves = graph->moves;
    bool changed = false;
    for (size_t i = 0; i < moves->states; i++) {
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            size_t now = successor(graph, i);
            size_t other = moves->target[move];
            double gain_now = graph->log_move[graph->policy[i]] + graph->x[now];
            if (clearly_above(graph->rate[other], graph->rate[now], RATE_SLACK) ||
                (!clearly_above(graph->rate[now], graph->rate[other], RATE_SLACK) &&
                 clearly_above(graph->log_move[move] + graph->x[other], gain_now, GAIN_SLACK))) {
                graph->policy[i] = move;
                changed = true;
            }
        }
    }
    return changed;
}

void balance(const chain *moves, const double *log_move, const double *log_h, double *x,
             double *rate, size_t *links)
{
    size_t states = moves->states;
    policy_graph graph = {moves,          log_move,           log_h, x, rate, links,
                          links + states, links + 2 * states, 0};
    /* Start by heading for the neighbour with the largest h. */
    for (size_t i = 0; i < states; i++) {
        graph.policy[i] = moves->first[i];
        rate[i] = 0;
        x[i] = log_h[i];
    }
    improve_policy(&graph);
    /* Any x is valid and only a poor one is slow, so the rounds can be capped. */
    size_t rounds = 4 * states + 20;
    do {
        evaluate_policy(&graph);
    } while (improve_policy(&graph) && --rounds > 0);
    double origin = x[graph.root];
    for (size_t i = 0; i < states; i++) {
        x[i] -= origin;
    }
}
