#ifndef ALPHACALC_STEP_NORM_H
#define ALPHACALC_STEP_NORM_H

#include "step/step.h"

/* A step method like the others, but for E |M|^s in the spectral norm. It needs d <= b. */
step_method *norm_method_new(const setting *run);

#endif
