/* A population of directions, each moved by SGD, weighted by its growth to the power s, and
 * resampled. The mean weight of a generation estimates lambda(s). */
#ifndef ALPHACALC_PARTICLES_POPULATION_H
#define ALPHACALC_PARTICLES_POPULATION_H

#include "particles/guide.h"
#include "particles/move.h"

/* All that the populations of one evaluation share. */
typedef struct {
    mover step; /* but for its guide */
    itinerary route;
    double *guides;
    size_t period;
    start_kind start;
} habitat;

/* The generations of a life, in this order. The probe is the end of the warming up, kept apart to
 * show whether the start has been forgotten; it can be empty. */
typedef struct {
    size_t members;
    size_t warm_up, probe, measured;
} lifespan;

/* Means over the measured generations. */
typedef struct {
    double value;     /* of the log mean weight; at s = 0, of the log growth */
    double drift;     /* that value less the probe's */
    double slope;     /* d value / ds */
    double crowding;  /* of log(members / effective members) */
    double alignment; /* at the end: the mean squared cosine with the axis of a table's batches */
} census;

/* Chooses the guide, and tunes the laws of batches and stepsizes on a small pilot population.
 * False if memory runs out; the habitat is then still safe to free. */
bool habitat_init(habitat *home, const setting *run, double s, start_kind start, uint64_t seed);
void habitat_free(habitat *home);

/* Follows the population that stream `index` of `seed` gives. False if memory runs out. */
bool population_follow(const habitat *home, const lifespan *span, uint64_t seed, uint64_t index,
                       census *result);

#endif
