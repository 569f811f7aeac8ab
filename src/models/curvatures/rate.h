/* log lambda for --curvatures: a sum over the batches under quad, and a sample of them under mc. */
#ifndef ALPHACALC_MODELS_CURVATURES_RATE_H
#define ALPHACALC_MODELS_CURVATURES_RATE_H

#include "model/rate.h"

/* As the members of a model. */
alphacalc_status curvatures_open_rate(const setting *run, rate **result);
alphacalc_status curvatures_must_sample(const setting *run, bool *must);
alphacalc_status curvatures_variance_margin(const setting *run, alphacalc_estimate *margin);

#endif
