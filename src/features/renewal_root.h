/* The solution of a renewal problem. */
#ifndef ALPHACALC_FEATURES_RENEWAL_ROOT_H
#define ALPHACALC_FEATURES_RENEWAL_ROOT_H

#include "features/renewal.h"

/* Returns OK, NO_MEMORY, or NONE if the work runs out or rounding decides the result. */
alphacalc_status renewal_root(renewal *problem, alphacalc_estimate *unknown);

#endif
