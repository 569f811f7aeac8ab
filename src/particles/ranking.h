/* Which directions could carry the moment, judged by the scalar recursion along each alone. */
#ifndef ALPHACALC_PARTICLES_RANKING_H
#define ALPHACALC_PARTICLES_RANKING_H

#include "particles/recursion.h"

enum { MOST_CHOSEN = 6 };

/* Writes the best candidates for the moment of order s, best first and no two alike, and then the
 * longest row or the first axis if it is not among them. Returns their number, or 0 if memory runs
 * out. */
size_t choose_directions(const recursion *sgd, double s, const candidate *chosen[MOST_CHOSEN]);

/* About the least that log lambda(s) / s of a long cycle can be, from the best of the rows alone.
 * -INFINITY for other schedules, with momentum, and up to s = 2. */
double least_rate_of_rows(const recursion *sgd, double s);

#endif
