/* Which resolution to start at, and which to try next. */
#ifndef ALPHACALC_MODELS_MOMENTUM_TRANSFER_RESOLUTION_H
#define ALPHACALC_MODELS_MOMENTUM_TRANSFER_RESOLUTION_H

#include "models/momentum/transfer/eigen.h"

/* The coarsest, with frames for the second moment. */
resolution resolution_first(const setting *run);

/* Raises `size` to what any answer at s needs. False if that is out of reach. */
bool resolution_suit(resolution *size, const transfer *self, double s);

/* Whether an axis plays any part. */
bool resolution_uses(const transfer *self, axis which);

/* The order of a rule that is clearly better than this one. */
size_t finer_order(size_t order);

/* Raises the axes whose errors stand in the way of `goal`, within `effort` times the usual limit
 * of work. False if none that matters can be raised. */
bool resolution_raise(resolution *size, const transfer *self, double s, const eigenvalue *found,
                      double goal, double effort);

#endif
