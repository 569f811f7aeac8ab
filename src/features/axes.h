/* The principal axes of a table. */
#ifndef ALPHACALC_FEATURES_AXES_H
#define ALPHACALC_FEATURES_AXES_H

#include "features/rows.h"

/* Rewrites `table`, whose largest entry is near 1, in the coordinates of its span. Sets `spectrum`
 * and `rounding`, and updates `dimension` and `unit`. */
alphacalc_status turn_to_principal_axes(call_context *caller, features *rows, int threads);

#endif
