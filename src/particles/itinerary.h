/* The stepsizes that the members of a population meet. A random schedule is drawn from a law that
 * favours the stepsizes which carry the moment, as far as a rough log h(eta) tells them. */
#ifndef ALPHACALC_PARTICLES_ITINERARY_H
#define ALPHACALC_PARTICLES_ITINERARY_H

#include "schedule/schedule.h"

#include <gsl/gsl_rng.h>

enum { MOST_NODES = 9 };

typedef struct {
    const schedule *plan;
    double unit;
    size_t nodes;
    double node[MOST_NODES]; /* evenly spaced stepsizes, in the units of the rows */
    size_t states;           /* a uniform law is cut into cells; 0 if nothing is random */
    double *log_ratio;       /* the log weight that makes up for favouring each state */
    double *start;           /* cumulative chances of the first state, or of every one if i.i.d. */
    double *onward;          /* cumulative chances of a chain's moves, state by state */
} itinerary;

/* Where a member is in the schedule. */
typedef struct {
    size_t state;
    size_t taken; /* steps so far in this state of a cycle */
} position;

typedef struct {
    double eta, log_ratio;
    size_t node; /* the nearest */
} leg;

/* Both return false if memory runs out; the route is then still safe to free. */
bool itinerary_init(itinerary *route, const schedule *plan, double unit);
bool itinerary_favour(itinerary *route, const double log_h[MOST_NODES]);
void itinerary_free(itinerary *route);

/* A cycle needs no generator. */
position itinerary_start(const itinerary *route, gsl_rng *generator);
leg itinerary_next(const itinerary *route, gsl_rng *generator, position *place);

#endif
