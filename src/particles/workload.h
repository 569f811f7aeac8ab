/* How many particles each part of a long cycle gets. Most of a period is usually quiet, and the
 * variance of log Z is least, for its cost, when the numbers follow the deviation of the weights.
 */
#ifndef ALPHACALC_PARTICLES_WORKLOAD_H
#define ALPHACALC_PARTICLES_WORKLOAD_H

#include <stddef.h>

enum { MOST_PARTS = 48 };

/* Starts as zeros but for the period. */
typedef struct {
    size_t period;
    double variances[MOST_PARTS]; /* of one particle's log weight: in this period, by parts */
    size_t divisors[MOST_PARTS];  /* from the last period; 0 counts as 1 */
} workload;

/* Notes the variance that a step added. The last step of a period sets the next one's numbers. */
void workload_observe(workload *self, size_t phase, double variance);

/* `members` over a power of two. */
size_t workload_members(const workload *self, size_t phase, size_t members);

#endif
