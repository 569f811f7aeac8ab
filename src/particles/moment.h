/* What all particles of a problem share while they follow the moment of one order. */
#ifndef ALPHACALC_PARTICLES_MOMENT_H
#define ALPHACALC_PARTICLES_MOMENT_H

#include "particles/guide.h"
#include "particles/history.h"

/* rho is sampled as log lambda(s) / s at this order, which is off by s / 2 of a variance. */
#define RHO_ORDER 1e-9

typedef struct {
    recursion sgd;
    guide norms;
    double s;
    bool is_plain; /* a long cycle gets the guide of s = 2 */
    bool has_sign; /* of rho, whose value alone is wanted: any start that is not special has it */

    /* Slow axes can hold most of the moment, but what happens to it is decided on the fast ones. So
     * particles are split: their importance is |z|^s (|z|_fast / |z|)^splitting, with the square of
     * that ratio at least `least_fast`. Without slow axes `splitting` is 0. */
    double splitting, least_fast;

    /* Below s = 2 the whole norm is only roughly right on slow axes, and both norms are read. */
    bool reads_both;
    double *factors[NORMS]; /* on each axis of the guide */
} moment;

/* False if memory runs out. It is then still safe to free. `rows` must be prepared. */
bool moment_init(moment *self, const setting *run, row_law *rows);
void moment_free(moment *self);

/* False if memory runs out. */
bool moment_aim(moment *self, double s);

#endif
