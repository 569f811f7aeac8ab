/* What the counts say of the stationary law and of first passages, with 99% intervals. */
#ifndef ALPHACALC_RUNS_SHARES_H
#define ALPHACALC_RUNS_SHARES_H

#include "runs/counts.h"

typedef struct {
    const run_counts *counts;
    observable kind;
    size_t last_well_seen; /* the bin up to which many groups came */
    double cluster;        /* the most steps that one excursion spent above it */
} sampled_shares;

sampled_shares shares_of(const run_counts *counts, observable kind);

/* The long-run share of the steps in a bin or higher. If there were none, it is only bounded. */
quantity share_from_bin(const sampled_shares *self, size_t bin);

quantity share_above_level(const sampled_shares *self, size_t level);

/* As a square. */
quantity sampled_quantile(const sampled_shares *self, double share);

/* The mean wait of a run that came through the burn-in, whose hazard is then level. */
quantity settled_wait(const run_counts *counts, const passages *passed);

/* `chance` is the level's share. */
quantity sampled_wait(const sampled_shares *self, const passages *passed, quantity chance);
quantity sampled_risk(const sampled_shares *self, const passages *passed);

#endif
