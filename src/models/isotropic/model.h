/* Plain SGD on rows N(0, sigma^2 I). */
#ifndef ALPHACALC_MODELS_ISOTROPIC_MODEL_H
#define ALPHACALC_MODELS_ISOTROPIC_MODEL_H

#include "model/model.h"

extern const model isotropic_model;

/* E (sum of aa^T over a batch)^2 = b sigma^4 I times this. */
static inline double step_spread(const setting *run)
{
    return run->d + run->b + 1;
}

/* The members of the model that have files of their own. */
alphacalc_status isotropic_tail_shares(const setting *run, double alpha, double *stepsizes,
                                       double *shares, size_t capacity, size_t *count);
alphacalc_status isotropic_cycle_growth(const setting *run, alphacalc_estimate *log_growth);
alphacalc_status isotropic_prove(const setting *run, int s, int *sign);
alphacalc_status isotropic_enclose(const setting *run, double s, long bits, interval *log_rate);
alphacalc_status isotropic_norm_bound(const setting *run, alphacalc_estimate *alpha_lower);
extern const model_digits isotropic_digits;
extern const model_bounds isotropic_bounds;
extern const model_law isotropic_law;

#endif
