/* The rate of a walk: the model's own on the walk's chain, whose panels are halved until they
 * resolve h. */
#ifndef ALPHACALC_MODEL_WALK_RATE_H
#define ALPHACALC_MODEL_WALK_RATE_H

#include "model/model.h"

/* `run` must outlive the rate. */
alphacalc_status walk_rate_open(const setting *run, rate **result);

/* Gives the setting itself panels that resolve h at s > 0, for what reads its chain without a rate.
 * It does nothing to another schedule. */
alphacalc_status walk_resolve(setting *run, double s);

#endif
