/* The result of one pass of the tuned kernel: h and its Taylor series in s. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_EXPANSION_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_EXPANSION_H

#include "core/growth.h"

#include <stdbool.h>

enum { EXPANSION_ORDER = 8 };

typedef struct {
    double depth; /* the effort it was made with; 0 if it has not been made */
    double s;
    growth at_s;
    bool has_rho;
    growth rho;
    double moments[EXPANSION_ORDER + 1]; /* E L^n Z^(s/2) / h, with L = log Z / 2 */
    double reach;                        /* the largest |L| that can matter nearby */
} expansion;

#endif
