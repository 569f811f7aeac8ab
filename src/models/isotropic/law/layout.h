/* Where the mesh of the scale needs its nodes: about evenly in the log odds of each state's law. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_LAYOUT_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_LAYOUT_H

#include "models/isotropic/law/scale.h"

/* Depths are minus the log of a chance. */
typedef struct {
    double a;        /* half the tail index; infinite if there is none */
    double accurate; /* down to here the law is wanted to many digits */
    double depth;    /* and here the mesh ends */
} layout_goal;

/* A wide mesh around the balance of the mean step. */
layout layout_guess(const step_graph *graph, double a);

/* From the law on an earlier mesh. OK if that mesh resolved the law and reached the depth, and else
 * NONE, with a layout that comes nearer; or NO_MEMORY. */
alphacalc_status layout_refit(const scale_law *law, layout_goal goal, layout *plan);

#endif
