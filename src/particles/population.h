/* One population of weighted particles, and its resampling. */
#ifndef ALPHACALC_PARTICLES_POPULATION_H
#define ALPHACALC_PARTICLES_POPULATION_H

#include <gsl/gsl_rng.h>
#include <stdbool.h>

/* Its state has the length 1 in the whole norm. */
typedef struct {
    double mass;   /* its weight times its importance; these sum to 1 in a population */
    double fast;   /* the squared length in the fast norm */
    double boost;  /* its importance: fast^(splitting / 2) */
    double chance; /* of being resampled */
    size_t state;  /* of the chain */
    size_t offspring;
} particle;

/* A view: `states` has `width` numbers for each member. */
typedef struct {
    particle *members;
    double *states;
    size_t count, width;
} population;

/* The masses come as logs. Returns the log of their sum. */
double population_normalize(population self);

/* Resamples if the masses are uneven. Scouts are offspring of members with next to no mass; with
 * them the total mass changes by a factor of mean 1, whose log is returned. */
double population_select(population self, bool has_scouts, gsl_rng *generator);

/* To a power of two times as many members, or as few. A larger population must not begin before
 * `from`, nor a smaller one after it. */
void population_resize(population from, population to, gsl_rng *generator);

/* The member at the quantile u of the mass. */
size_t population_quantile(population self, double u);

#endif
