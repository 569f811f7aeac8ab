/* The sampler of random stepsizes. It learns the mean weight h of a step in each class, and draws
 * steps in proportion to what they carry of the moment. For a chain that is Doob's transform by
 * the Perron vector r of diag(h) P, and the guide of a particle in state j gets the factor r_j. */
#ifndef ALPHACALC_PARTICLES_STEPSIZES_H
#define ALPHACALC_PARTICLES_STEPSIZES_H

#include "particles/step.h"

typedef struct stepsize_sampler stepsize_sampler;

typedef struct {
    step_map step;
    size_t state;     /* of a chain, after the step; else 0 */
    size_t group;     /* its class */
    double ratio;     /* of its true probability to that of drawing it */
    double log_value; /* log(r after / r before) / s */
    double log_end;   /* log(r after) / s; log r has the mean 0 */
    double control;   /* has the mean 0, and follows h */
} step_draw;

static inline bool has_random_steps(const recursion *sgd)
{
    return sgd->run->plan.law != LAW_CYCLE;
}

/* For random steps only. NULL if memory runs out. */
stepsize_sampler *stepsizes_new(const recursion *sgd);
void stepsizes_free(stepsize_sampler *self);

/* Aims at the moment of order s > 0, from what was learnt at the last one or afresh. */
void stepsizes_aim(stepsize_sampler *self, double s, bool afresh);

/* The step from `state` at the quantile u of its law. */
step_draw stepsizes_draw(const stepsize_sampler *self, size_t state, double u, gsl_rng *generator);

/* The state at the quantile u: of all states alike, or else of where the moment lies. */
size_t stepsizes_state(const stepsize_sampler *self, double u, bool alike);

/* Notes what a step did to a particle of this weight, with the log likelihood ratio of its batch.
 */
void stepsizes_observe(stepsize_sampler *self, size_t group, double weight, double log_batch_ratio,
                       const stretch *moved);

/* Puts what has been noted to use. */
void stepsizes_learn(stepsize_sampler *self);

/* The log of the factor by which that changed r in a state. */
double stepsizes_revaluation(const stepsize_sampler *self, size_t state);

#endif
