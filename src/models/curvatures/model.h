/* SGD at d = 1 on losses whose gradients are a curvature times x, plus a bounded term. The tail
 * index depends on the law of that curvature alone, which may be negative. */
#ifndef ALPHACALC_MODELS_CURVATURES_MODEL_H
#define ALPHACALC_MODELS_CURVATURES_MODEL_H

#include "model/model.h"

extern const model curvatures_model;

#endif
