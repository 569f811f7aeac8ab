/* What the step methods that sample have in common: their effort, and the pooling of batches. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_SAMPLER_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_SAMPLER_H

#include "models/isotropic/step/centred.h"
#include "models/isotropic/step/step.h"

typedef struct {
    step_method base;
    const setting *run;
    size_t draws; /* in each batch */
    size_t most_draws;
    size_t points; /* of the last evaluation, which sets this */
} sampler;

/* Starts with `draws`, unless the setting fixes the number of samples. NULL if memory runs out. */
step_method *sampler_new(const setting *run,
                         alphacalc_status (*evaluate)(step_method *, step_point *, size_t, double),
                         size_t draws, size_t most_draws);

/* Each batch's means of the terms. */
typedef struct {
    double of[BATCHES][TERMS];
} batch_means;

/* Fills in the point's result and deviations. Returns OK or INACCURATE. */
alphacalc_status sampler_pool(const sampler *self, const centred_form *form,
                              const batch_means *batches, step_point *point);

#endif
