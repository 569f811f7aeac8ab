/* Plain SGD on rows N(0, sigma^2 I). */
#ifndef ALPHACALC_MODELS_ISOTROPIC_MODEL_H
#define ALPHACALC_MODELS_ISOTROPIC_MODEL_H

#include "model/model.h"

extern const model isotropic_model;

#endif
