/* SGD on Gaussian rows with a given covariance spectrum. */
#ifndef ALPHACALC_MODELS_SPECTRUM_MODEL_H
#define ALPHACALC_MODELS_SPECTRUM_MODEL_H

#include "model/model.h"

extern const model spectrum_model;

#endif
