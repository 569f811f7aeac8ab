#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_NORM_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_NORM_H

#include "models/isotropic/step/step.h"

/* A step method like the others, but for E |M|^s in the spectral norm. It needs d <= b. */
step_method *norm_method_new(const setting *run);

#endif
