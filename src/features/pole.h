/* The pole of a renewal problem: the unknown at which the mean step alone is critical. */
#ifndef ALPHACALC_FEATURES_POLE_H
#define ALPHACALC_FEATURES_POLE_H

#include "features/renewal.h"

/* With its rounding. It is the problem's floor if it lies lower, and NaN if the work runs out. */
alphacalc_estimate find_pole(renewal *problem);

#endif
