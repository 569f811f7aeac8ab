/* PyTorch's SGD on rows N(0, sigma^2 I), wherever it is not the paper's. */
#ifndef ALPHACALC_MODELS_MOMENTUM_MODEL_H
#define ALPHACALC_MODELS_MOMENTUM_MODEL_H

#include "core/numeric.h"
#include "model/model.h"

extern const model momentum_model;

/* Weight decay or the whole mean squared error, without momentum. The state is x alone. */
extern const model decay_model;

/* c sigma^2: the mean curvature of the loss. */
static inline double loss_curvature(const setting *run)
{
    return run->sgd.loss_scale * square(run->sigma);
}

/* mu = c sigma^2 + w: the mean gradient is mu x. */
static inline double mean_curvature(const setting *run)
{
    return loss_curvature(run) + run->sgd.decay;
}

/* The gradient less its mean, over mu, is this times |x| (X - b, sqrt(X) N). */
static inline double noise_scale(const setting *run)
{
    return loss_curvature(run) / mean_curvature(run) / run->b;
}

bool has_one_momentum(const setting *run);

/* Each step of a cycle takes a kilobyte and some milliseconds. */
enum { LONGEST_CYCLE = 100000 };

/* The steps in a cycle; 1 if they are all alike. */
size_t momentum_period(const setting *run);

/* The members of the models that have files of their own. */
alphacalc_status transfer_rate_open(const setting *run, rate **result);
alphacalc_status momentum_prove(const setting *run, int s, int *sign);
double momentum_resonance(const setting *run);
alphacalc_status decay_rate_open(const setting *run, rate **result);
alphacalc_estimate decay_regeneration(rate *source, double log_rate_error);

#endif
