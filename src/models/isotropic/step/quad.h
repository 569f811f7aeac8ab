/* One pass of the tuned quadrature. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_QUAD_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_QUAD_H

#include "models/isotropic/step/kernel.h"

/* `uncertainty` is the step's, relative. False if memory runs out. */
bool quad_expand(const integrand *f, double uncertainty, double depth, grid_kernel *kernel,
                 grid_space *space, expansion *result);

#endif
