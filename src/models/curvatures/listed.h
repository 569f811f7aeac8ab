/* Every mean curvature that a batch can have, with its chance. */
#ifndef ALPHACALC_MODELS_CURVATURES_LISTED_H
#define ALPHACALC_MODELS_CURVATURES_LISTED_H

#include "models/curvatures/draw_law.h"

/* The length of that list, or INFINITY if it is too long to make. */
double listed_count(const draw_law *draw, double b);

/* For a finite length. The caller frees `atoms`, which is NULL if memory runs out. */
batch_law listed_law(const draw_law *draw, double b);

#endif
