/* The second opinion: particles in all d dimensions, with no use of the reduction to a Gram matrix.
 */
#ifndef ALPHACALC_MODELS_MOMENTUM_SAMPLED_H
#define ALPHACALC_MODELS_MOMENTUM_SAMPLED_H

#include "model/rate.h"

alphacalc_status isotropic_particles_open(const setting *run, rate **result);

#endif
