#include "schedule/walk.h"

#include "linalg/vector.h"

#include <stdlib.h>

bool walker_init(walker *self, const schedule *plan)
{
    bool is_drawn = plan->law == LAW_IID || plan->law == LAW_CHAIN;
    *self = (walker){plan, is_drawn ? malloc(plan->states * sizeof *self->rising) : NULL};
    double sum = 0;
    for (size_t i = 0; self->rising && i < plan->states; i++) {
        self->rising[i] = sum += schedule_weight(plan, i);
    }
    return self->rising || !is_drawn;
}

void walker_free(walker *self)
{
    free(self->rising);
}

static size_t draw_state(const walker *self, gsl_rng *generator)
{
    size_t states = self->plan->states;
    return first_above(self->rising, states, gsl_rng_uniform(generator) * self->rising[states - 1]);
}

walk walk_start(const walker *self, gsl_rng *generator)
{
    return (walk){self->plan->law == LAW_CHAIN ? draw_state(self, generator) : 0, 0};
}

static size_t follow(const chain *moves, size_t state, double u)
{
    size_t move = moves->first[state];
    while ((u -= moves->probability[move]) >= 0 && move + 1 < moves->first[state + 1]) {
        move++;
    }
    return moves->target[move];
}

double walk_step(const walker *self, walk *at, gsl_rng *generator, size_t *state)
{
    const schedule *plan = self->plan;
    *state = plan->law == LAW_IID ? draw_state(self, generator) : at->state;
    if (plan->law == LAW_UNIFORM) {
        return plan->lowest + (plan->highest - plan->lowest) * gsl_rng_uniform(generator);
    }
    if (plan->law == LAW_CHAIN) {
        at->state = follow(&plan->moves, at->state, gsl_rng_uniform(generator));
    } else if (plan->law == LAW_CYCLE && ++at->taken >= schedule_weight(plan, at->state)) {
        *at = (walk){at->state + 1 < plan->states ? at->state + 1 : 0, 0};
    }
    return schedule_step(plan, *state);
}
