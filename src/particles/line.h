/* The scalar recursion along one direction u alone, without momentum. The functions write log h(s)
 * for each class of steps: exactly for Gaussian rows, and else from a few moments of (a . u)^2. */
#ifndef ALPHACALC_PARTICLES_LINE_H
#define ALPHACALC_PARTICLES_LINE_H

#include "particles/recursion.h"

/* Under Bennett's law: the one on two points that has the heaviest upper tail for its mean,
 * variance and largest value. */
void line_highest_log_h(const recursion *sgd, const candidate *along, double s,
                        double log_h[MOST_CLASSES]);

/* Halfway from that to the law that has the third moment too, with a normal rest. */
void line_likely_log_h(const recursion *sgd, const candidate *along, double s,
                       double log_h[MOST_CLASSES]);

/* For u along a row. The rows like it are at their mean and so are the others, which by Jensen's
 * inequality gives less. */
void line_lowest_log_h(const recursion *sgd, const candidate *along, double s,
                       double log_h[MOST_CLASSES]);

#endif
