/* The random parts of a known problem. No expression holds two draws whose order C leaves open, so
 * that a seed means the same under every compiler. */
#ifndef ALPHACALC_TESTS_KNOWN_DRAW_H
#define ALPHACALC_TESTS_KNOWN_DRAW_H

#include "known/truth.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static inline bool coin(gsl_rng *random, double chance)
{
    return gsl_rng_uniform(random) < chance;
}

/* Uniform in its log. */
static inline double spread(gsl_rng *random, double low, double high)
{
    return low * pow(high / low, gsl_rng_uniform(random));
}

static inline size_t spread_whole(gsl_rng *random, size_t low, size_t high)
{
    return (size_t)spread(random, (double)low, (double)high + 1);
}

static inline size_t between(gsl_rng *random, size_t low, size_t high)
{
    return low + gsl_rng_uniform_int(random, high - low + 1);
}

/* Any schedule, with `peak` for its largest stepsize. */
known_schedule draw_schedule(gsl_rng *random, double peak);

/* Steps that wipe out the axis of variances[0], the largest, and then one long step that brings a
 * lesser axis to the edge of stability. */
known_schedule draw_burst(gsl_rng *random, const double *variances, size_t count);

/* If the problem is to have an optimizer, draws one for its schedule, and shrinks the stepsizes to
 * suit it. Else it draws nothing. */
void draw_optimizer(gsl_rng *random, known_problem *known);

/* The largest d of a general spectrum or table. Momentum doubles the variables. */
static inline size_t most_dimensions(const known_problem *known)
{
    return known->has_optimizer ? 3 : 6;
}

/* Draws an even s that suits the problem's size, or 0 if none does. */
size_t draw_even_order(gsl_rng *random, const known_problem *known);

/* Scales the stepsizes until alpha is the even s. */
bool scale_to_even_order(known_problem *known, size_t s);

/* Each family fills in a problem whose `b` and `hard` are set. False asks for another try. */
bool draw_spectrum(gsl_rng *random, known_problem *known);
bool draw_flat_spectrum(gsl_rng *random, known_problem *known);
bool draw_table(gsl_rng *random, known_problem *known);
bool draw_few_rows(gsl_rng *random, known_problem *known);
bool draw_axes(gsl_rng *random, known_problem *known);
bool draw_noisy_axes(gsl_rng *random, known_problem *known);
bool draw_axes_with_optimizer(gsl_rng *random, known_problem *known);
bool draw_flat_with_optimizer(gsl_rng *random, known_problem *known);

/* Sets the options of a schedule. */
void pose_schedule(alphacalc_problem *problem, const known_schedule *schedule);

#endif
