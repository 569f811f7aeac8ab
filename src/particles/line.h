/* The scalar recursion along one direction u alone, without momentum. Both functions write log h(s)
 * for each class of steps, from a few moments of (a . u)^2. */
#ifndef ALPHACALC_PARTICLES_LINE_H
#define ALPHACALC_PARTICLES_LINE_H

#include "particles/recursion.h"

/* Under Bennett's law: the one on two points that has the heaviest upper tail for its mean,
 * variance and largest value. */
void line_highest_log_h(const recursion *sgd, const candidate *along, double s,
                        double log_h[MOST_CLASSES]);

/* With only as much chance on the largest value as the third moment asks for, and a normal rest. */
void line_likely_log_h(const recursion *sgd, const candidate *along, double s,
                       double log_h[MOST_CLASSES]);

#endif
