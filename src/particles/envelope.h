/* The rate of a problem that falls into independent parts: the largest of theirs, held to the
 * limits that the exact lambda(2) sets. */
#ifndef ALPHACALC_PARTICLES_ENVELOPE_H
#define ALPHACALC_PARTICLES_ENVELOPE_H

#include "model/rate.h"

/* Takes over the parts, any of which is NULL if memory ran out, but not their array. A part is
 * exact, or from sampled_rate_new(). `is_light` says that there is provably no power tail. Without
 * `run->features`, lambda(2) is sampled like any other. */
alphacalc_status envelope_open(const setting *run, rate *const *parts, size_t count, bool is_light,
                               rate **result);

#endif
