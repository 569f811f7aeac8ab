/* The scalar recursion along one direction alone, without momentum. */
#ifndef ALPHACALC_PARTICLES_BENNETT_H
#define ALPHACALC_PARTICLES_BENNETT_H

#include "particles/recursion.h"

/* Writes log h(s) for each class of steps, if (a . u)^2 has Bennett's law: the one on two points
 * that has the heaviest upper tail for its mean, variance and largest value. */
void bennett_log_h(const recursion *sgd, const candidate *along, double s,
                   double log_h[MOST_CLASSES]);

#endif
