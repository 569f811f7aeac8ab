/* The states that one run of a schedule goes through. */
#ifndef ALPHACALC_SCHEDULE_WALK_H
#define ALPHACALC_SCHEDULE_WALK_H

#include "schedule/schedule.h"

#include <gsl/gsl_rng.h>

/* What all runs of a schedule share. */
typedef struct {
    const schedule *plan;
    double *rising; /* the sums of the weights, for a random schedule with states */
} walker;

typedef struct {
    size_t state;
    double taken; /* steps so far in that state of a cycle */
} walk;

/* False if memory runs out. It is then still safe to free. */
bool walker_init(walker *self, const schedule *plan);
void walker_free(walker *self);

/* A cycle starts at its first entry, and a chain in a state drawn from its long-run shares. */
walk walk_start(const walker *self, gsl_rng *generator);

/* Returns the next stepsize, and writes its state. */
double walk_step(const walker *self, walk *at, gsl_rng *generator, size_t *state);

#endif
