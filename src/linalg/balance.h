/* Scaling a matrix whose entries span more than a double can hold. */
#ifndef ALPHACALC_LINALG_BALANCE_H
#define ALPHACALC_LINALG_BALANCE_H

#include "linalg/chain.h"

/* Finds x such that max over moves i -> j of (log_h[i] + log_move + x[j] - x[i]) is the same for
 * every i: a max-plus eigenvector, by Howard's policy iteration. `rate` is scratch for one number
 * per state, and `links` for three. */
void balance(const chain *moves, const double *log_move, const double *log_h, double *x,
             double *rate, size_t *links);

#endif
