/* The guide: a norm of the state that is close to the eigenfunction of the moment, so that a step
 * changes a particle's weight little. Any norm gives the same rate. */
#ifndef ALPHACALC_PARTICLES_GUIDE_H
#define ALPHACALC_PARTICLES_GUIDE_H

#include "particles/recursion.h"

/* The squared norm at one phase is exp(log_scale) times the sum of a form on each axis. `entries`
 * holds xx of every axis and then, with momentum, xv and vv. */
typedef struct {
    const double *entries;
    double log_scale;
} guide_norm;

typedef struct {
    double s;      /* the order that it is for */
    size_t stride; /* the phases of a long cycle that share a norm */
    size_t width;  /* of one norm's entries */
    double *entries, *log_scales;
    double *decay; /* of each axis under the mean step: the fall of log |z| in a step */
    double *pace;  /* that over the decay of the axes that make the noise, and at most 1 */
    size_t slowest;
} guide;

/* For s >= 2. Without momentum s may be infinite, which gives the Euclidean norm. False if memory
 * runs out. The guide is then still safe to free. */
bool guide_init(guide *self, const recursion *sgd, double s);
void guide_free(guide *self);

/* The norm of a state that has taken `phase` steps of the period. */
static inline guide_norm guide_at(const guide *self, size_t phase)
{
    size_t node = phase / self->stride;
    return (guide_norm){self->entries + node * self->width, self->log_scales[node]};
}

static inline bool guide_has_slow_axes(const guide *self)
{
    return self->pace[self->slowest] < 1;
}

#endif
