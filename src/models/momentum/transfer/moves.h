/* Any schedule as a graph. A phase is what the coming stepsizes depend on: each step of a cycle,
 * each state of a chain, and one phase in all for independent draws. A move is a step of SGD from
 * one phase to another. */
#ifndef ALPHACALC_MODELS_MOMENTUM_TRANSFER_MOVES_H
#define ALPHACALC_MODELS_MOMENTUM_TRANSFER_MOVES_H

#include "model/setting.h"

typedef struct {
    size_t to;
    double probability;
    double step; /* eta mu */
    double beta;
} move;

typedef struct {
    size_t phases;
    size_t *first; /* moves first[i] ... first[i + 1] - 1 leave phase i */
    move *moves;
    size_t most_moves; /* that leave one phase */
    bool is_chain;     /* else every move leads to the next phase, and from the last to the first */
    bool is_rule;      /* the moves are a Gauss rule for the law of the stepsize */
} move_graph;

/* Independent draws from more than `order` stepsizes of one momentum become a Gauss rule of that
 * order. False if memory runs out; the graph is then still safe to free. */
bool move_graph_build(move_graph *graph, const setting *run, size_t order);
void move_graph_free(move_graph *graph);

/* With v in units of mu, a step is (x, v) <- mean (x, v) + kick h, where h is the gradient less its
 * mean, over mu. */
typedef struct {
    long double mean[2][2], kick[2];
} linear_step;

static inline linear_step linear_step_of(const move *step, bool nesterov)
{
    long double beta = step->beta;
    long double push = -step->step * (nesterov ? 1 + beta : 1);
    return (linear_step){{{1 + push, -step->step * beta * (nesterov ? beta : 1)}, {1, beta}},
                         {push, 1}};
}

#endif
