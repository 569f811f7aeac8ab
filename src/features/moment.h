/* One step of the second moment of the optimizer's state: x, or (x, v) with momentum.
 *
 * v is measured times a reference stepsize, which makes every coefficient a pure number. Along an
 * axis whose curvature times that stepsize is t, the gradient is t x + noise, and
 *
 *     x' = x - reach (t x + noise) - carry v,        v' = beta v + t x + noise.
 *
 * The noise has mean 0 and covariance gain S(E x x^T). So the moment of a pair of axes goes to
 * A Z A'^T + gain S u u^T, with the 2 x 2 mean steps A and A' of the two, and u = (-reach, 1). */
#ifndef ALPHACALC_FEATURES_MOMENT_H
#define ALPHACALC_FEATURES_MOMENT_H

#include "features/scatter.h"

typedef struct {
    double reach, carry, beta;
} sgd_step;

/* `eta` is in units of the reference stepsize. */
static inline sgd_step sgd_step_of(const optimizer *sgd, double eta, double beta)
{
    return sgd->nesterov ? (sgd_step){eta * (1 + beta), eta * beta * beta, beta}
                         : (sgd_step){eta, eta * beta, beta};
}

/* A moment holds, for each entry of the scatter, a block of parts x parts numbers: xx alone, or xx,
 * xv, vx and vv, where the first letter belongs to the left axis. */
typedef struct {
    const setting *run;
    scatter noise;
    size_t parts;
    double reference; /* the stepsize, in the caller's units */
    double gain;
    double *curvature; /* t of each axis */
} moment_map;

/* For about `uses` steps. False if memory runs out; the map is then still safe to free. */
bool moment_map_init(moment_map *map, const setting *run, double reference, double uses);
void moment_map_free(moment_map *map);

/* The numbers in a moment. */
static inline size_t moment_size(const moment_map *map)
{
    return map->noise.entries * map->parts * map->parts;
}

/* The curvature of an axis, with the loss's scale and the weight decay, in the caller's units. */
static inline double axis_curvature(const setting *run, size_t axis)
{
    const features *rows = run->features;
    return run->sgd.loss_scale * rows->unit * rows->spectrum[axis] + run->sgd.decay;
}

/* The step that a state of the run's schedule takes. */
static inline sgd_step moment_step_of(const moment_map *map, size_t state)
{
    const setting *run = map->run;
    return sgd_step_of(&run->sgd, schedule_step(&run->plan, state) / map->reference,
                       optimizer_beta(&run->sgd, &run->plan, state));
}

/* A whole step is these two. The first writes S of the moment's xx, laid out like that xx, and is
 * false if memory runs out. */
bool moment_scatter(const moment_map *map, const double *moment, double *kick);
void moment_advance(const moment_map *map, sgd_step step, const double *kick, double *moment);

#endif
