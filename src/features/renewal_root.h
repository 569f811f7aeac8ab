/* The solution of a renewal problem. */
#ifndef ALPHACALC_FEATURES_RENEWAL_ROOT_H
#define ALPHACALC_FEATURES_RENEWAL_ROOT_H

#include "features/renewal.h"

/* Each returns OK, NO_MEMORY, or NONE if the work runs out or rounding decides the result. */
typedef alphacalc_status renewal_solver(renewal *problem, alphacalc_estimate *result);

/* The unknown at which the Perron root is 1. */
renewal_solver renewal_root;

/* The log of the Perron root where the unknown is 0, to a tenth of itself. It has the sign of
 * renewal_root(). */
renewal_solver renewal_margin;

#endif
