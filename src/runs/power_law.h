/* Whether a sample reaches the power tail, and what that tail then says of levels beyond it. All
 * levels are squares, so the exponent is a = alpha / 2. */
#ifndef ALPHACALC_RUNS_POWER_LAW_H
#define ALPHACALC_RUNS_POWER_LAW_H

#include "runs/shares.h"

typedef struct {
    const sampled_shares *sample;
    alphacalc_estimate a;
    bool holds;
    size_t first, anchor;          /* the bins between which it was seen to */
    alphacalc_estimate log_chance; /* of the power law at the anchor */
} power_law;

power_law power_law_fit(const sampled_shares *sample, alphacalc_estimate a);

/* Each is for a law that holds. */
alphacalc_estimate power_law_log_chance(const power_law *self, double log_square);
quantity power_law_onset(const power_law *self);

/* Replaces the results of a level that lies beyond the anchor, where that makes them sharper. */
void power_law_extend(const power_law *self, double threshold, law_level *level);

#endif
