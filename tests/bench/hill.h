/* Hill's estimate of a tail index, as one would use on simulated iterates. */
#ifndef ALPHACALC_TESTS_HILL_H
#define ALPHACALC_TESTS_HILL_H

#include <stddef.h>

/* One over the mean of log(norm / threshold) for the `tail` largest of `count` positive norms,
 * where the threshold is the next largest. Sorts `norms`. NaN unless 0 < tail < count. */
double hill_estimate(double *norms, size_t count, size_t tail);

#endif
