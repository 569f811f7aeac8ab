/* 99% intervals. */
#ifndef ALPHACALC_RUNS_CONFIDENCE_H
#define ALPHACALC_RUNS_CONFIDENCE_H

#include "core/context.h"

#include <stddef.h>

/* The normal deviate that leaves 0.5% above it. */
#define DEVIATE_99 2.5758293035489

/* For the mean of a sum of clusters that come at random, after Fay and Feuer (1997): the sum is
 * taken to be a gamma variable of its `variance`, and for the upper end one more cluster of the
 * size `largest` is added. For clusters of size 1 this is the exact interval of a Poisson count. */
interval cluster_interval(double sum, double variance, double largest);

/* For the chance of what happened `count` times in `trials`, after Clopper and Pearson. */
interval binomial_interval(double count, double trials);

/* The ranks, from 0, of the order statistics of a sample that enclose its law's quantile. An end
 * that lies outside the sample is infinite. */
interval quantile_ranks(double share, size_t size);

#endif
