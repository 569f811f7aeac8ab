/* PyTorch's SGD without dampening, on a loss of c/2 times the mean squared error:
 *
 *     g = c (H x - noise) / b + w x      v' = beta v + g      x' = x - eta v'
 *
 * Under Nesterov, x' = x - eta (g + beta v'). */
#ifndef ALPHACALC_MODEL_OPTIMIZER_H
#define ALPHACALC_MODEL_OPTIMIZER_H

#include "schedule/ring.h"
#include "schedule/schedule.h"

typedef struct {
    double beta;           /* the momentum; the largest, if there are `momenta` */
    const double *momenta; /* one for each of --steps, or NULL. Read it with optimizer_beta() */
    bool nesterov;         /* only if beta > 0 */
    double decay;          /* w */
    double loss_scale;     /* c: 1 for half the mean squared error, 2 for all of it */
} optimizer;

/* The momentum of the step that a state of the schedule takes. */
static inline double optimizer_beta(const optimizer *sgd, const schedule *plan, size_t state)
{
    return sgd->momenta ? sgd->momenta[plan->p > 0 ? ring_level(state) : state] : sgd->beta;
}

/* Whether the state holds v as well as x. */
static inline bool optimizer_has_momentum(const optimizer *sgd)
{
    return sgd->beta > 0;
}

/* Whether this is the paper's SGD. */
static inline bool optimizer_is_plain(const optimizer *sgd)
{
    return sgd->beta == 0 && sgd->decay == 0 && sgd->loss_scale == 1;
}

/* For a refusal: the option that makes it other than plain. */
static inline const char *optimizer_option(const optimizer *sgd)
{
    if (optimizer_has_momentum(sgd)) {
        return sgd->momenta ? "--momenta" : "--momentum";
    }
    return sgd->decay > 0 ? "--weight-decay" : "--loss mse";
}

#endif
