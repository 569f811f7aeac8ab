/* The rate of a schedule whose steps are independent factors, as for isotropic data. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_GAUSSIAN_RATE_H
#define ALPHACALC_MODELS_ISOTROPIC_GAUSSIAN_RATE_H

#include "model/rate.h"
#include "models/isotropic/step/step.h"

/* Takes over `method`, even on failure; NULL is taken for a lack of memory. */
alphacalc_status gaussian_rate_open(const setting *run, step_method *method, rate **result);

/* After an evaluation at s > 0: the paper's h^(r)(s), for a chain. */
alphacalc_estimate gaussian_rate_regeneration(rate *source, double log_rate_error);

#endif
