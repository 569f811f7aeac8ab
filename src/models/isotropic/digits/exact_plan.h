/* A schedule in exact rationals, built from the decimals that were typed. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_EXACT_PLAN_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_EXACT_PLAN_H

#include "model/setting.h"
#include "precise/banded.h"
#include "precise/real.h"

/* No result is asked for more finely than 2^-MOST_BITS. */
enum { MOST_BITS = 4096 };

typedef struct {
    const setting *run;
    step_law law;
    size_t levels;
    mpq_ptr t;       /* eta sigma^2 / b of each level; for LAW_UNIFORM, of the two ends */
    mpq_ptr weights; /* of each level: its steps in a cycle, or its odds */
    mpq_t total_weight;
    mpq_t lowest_eta; /* below it a stepsize would be negative */
    banded chain;     /* LAW_CHAIN only, as are the next two */
    mpq_ptr moves;    /* the transition matrix */
    bool ring;
    bool rounded; /* the stepsizes are irrational, or too long, and were rounded past MOST_BITS */
} exact_plan;

/* `eta` replaces the setting's own unless it is NULL. The plan must be freed even on failure. */
alphacalc_status exact_plan_build(exact_plan *plan, const setting *run, mpq_srcptr eta);
void exact_plan_free(exact_plan *plan);

/* As in chain_ring(), the states of a ring alternate between its two sides. */
static inline size_t level_of_state(const exact_plan *plan, size_t state)
{
    return plan->ring ? (state + 1) / 2 : state;
}

static inline mpq_ptr move_of(const exact_plan *plan, size_t from, size_t to)
{
    return plan->moves + banded_index(plan->chain, from, to);
}

#endif
