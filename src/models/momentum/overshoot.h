/* One step with a negative stepsize, which is what remains of a step whose decay overshoots 0:
 * Z = (1 + tX)^2 + t^2 XY. The tuned kernel is laid out around a kink that this Z lacks. */
#ifndef ALPHACALC_MODELS_MOMENTUM_OVERSHOOT_H
#define ALPHACALC_MODELS_MOMENTUM_OVERSHOOT_H

#include "core/growth.h"
#include "models/isotropic/step/modes.h"

/* log E Z^(s/2), or E log Z / 2 at s = 0, to the last digits. `uncertainty` is that of t, relative.
 */
growth overshoot_growth(const integrand *f, double uncertainty);

#endif
