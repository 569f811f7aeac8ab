/* The stepsizes of a run, and the law by which they follow each other. */
#ifndef ALPHACALC_SCHEDULE_SCHEDULE_H
#define ALPHACALC_SCHEDULE_SCHEDULE_H

#include "linalg/chain.h"

typedef enum {
    LAW_CYCLE,   /* the states in turn, each for `weights` steps; a constant has one state */
    LAW_IID,     /* a state drawn in proportion to `weights` */
    LAW_UNIFORM, /* a stepsize drawn between `lowest` and `highest`; no states */
    LAW_CHAIN    /* a Markov chain; `weights` are its long-run shares */
} step_law;

typedef struct {
    step_law law;
    size_t states;
    const double *steps;   /* eta of each state, before `scale` */
    const double *weights; /* NULL if all are 1; an i.i.d. weight can be 0 */
    double total_weight;
    double scale;                 /* multiplies `steps` */
    double lowest, highest, mean; /* after `scale`, over states of positive weight */
    double centre;                /* of the grid that the stepsizes were computed from, or 0 */
    chain moves;                  /* LAW_CHAIN only */
    double p;                     /* of the two-state chain or the ring; else 0 */
    double range, stride;         /* of the walk that the chain stands for; else 0 */
    double *panel_errors;         /* for walk_audit(), or NULL; not owned */
    double *storage;              /* what is owned: `steps`, `weights` and a walk's places */
} schedule;

static inline double schedule_step(const schedule *plan, size_t state)
{
    return plan->scale * plan->steps[state];
}

static inline double schedule_weight(const schedule *plan, size_t state)
{
    return plan->weights ? plan->weights[state] : 1.0;
}

/* A state of a chain counts even if its share has underflowed. */
static inline bool schedule_uses(const schedule *plan, size_t state)
{
    return plan->law == LAW_CHAIN || schedule_weight(plan, state) > 0;
}

/* Whether each stepsize is drawn afresh. */
static inline bool schedule_is_independent(const schedule *plan)
{
    return plan->law == LAW_IID || plan->law == LAW_UNIFORM;
}

/* Whether it is a chain that has a choice, unlike one that only goes round a cycle. */
static inline bool schedule_branches(const schedule *plan)
{
    return plan->law == LAW_CHAIN && plan->moves.first[plan->states] > plan->states;
}

/* Whether its stepsizes fill an interval, whatever states stand for them. */
static inline bool schedule_is_continuous(const schedule *plan)
{
    return plan->law == LAW_UNIFORM || plan->stride > 0;
}

/* The paper's factor between its own rho and rho per step. */
static inline double schedule_period(const schedule *plan)
{
    if (plan->law == LAW_CHAIN) {
        return (double)plan->states;
    }
    return plan->law == LAW_CYCLE ? plan->total_weight : 1.0;
}

/* Writes the distinct stepsizes in use, rising, and returns their number; or 0, early, if they are
 * more than `capacity`. `levels` has room for twice that, or for every state. */
size_t schedule_levels(const schedule *plan, double *levels, size_t capacity);

/* The place of a state's stepsize among those. */
size_t schedule_level_of(const schedule *plan, size_t state, const double *levels, size_t count);

void schedule_free(schedule *plan);

#endif
