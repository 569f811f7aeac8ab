/* The moments of one step's factor, 1 - eta (curvature + decay). */
#ifndef ALPHACALC_SCALAR_FACTOR_H
#define ALPHACALC_SCALAR_FACTOR_H

#include "core/context.h"
#include "core/growth.h"
#include "scalar/batch_law.h"

#include <float.h>

/* The relative error of a stepsize times a curvature, which may come from a rotation to the
 * principal axes. A factor that is so near 0 is 0. */
#define INPUT_ROUNDING (64 * DBL_EPSILON)

/* log E |factor|^s, or E log |factor| at s = 0, for an eta that is uniform on an interval, which
 * can be a point. It can be -INFINITY. */
growth factor_moment(const batch_law *law, double decay, interval eta, double s);

#endif
