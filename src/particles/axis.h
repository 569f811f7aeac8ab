/* The mean square of the state on one axis alone, through quadratic forms in z = (x, v). */
#ifndef ALPHACALC_PARTICLES_AXIS_H
#define ALPHACALC_PARTICLES_AXIS_H

#include "particles/recursion.h"

/* xx x^2 + 2 xv x v + vv v^2 */
typedef struct {
    double xx, xv, vv;
} form;

/* A linear map of forms: exp(log_scale) times the one with these images of (1, 0, 0), (0, 1, 0) and
 * (0, 0, 1). */
typedef struct {
    form images[3];
    double log_scale;
} form_map;

/* z -> Q(z'), where h = curvature x. */
static inline form form_before(form q, const step_map *step, double curvature)
{
    double a = 1 + step->xx + step->kx * curvature;
    double b = step->xv;
    double c = step->vx + step->kv * curvature;
    double d = 1 + step->vv;
    double left = q.xx * a + q.xv * c;
    double right = q.xv * a + q.vv * c;
    return (form){left * a + right * c, left * b + right * d,
                  q.xx * b * b + (2 * q.xv * b + q.vv * d) * d};
}

/* Q(k): what a unit of noise in h adds. */
static inline double form_of_noise(form q, const step_map *step)
{
    return (q.xx * step->kx + 2 * q.xv * step->kv) * step->kx + q.vv * step->kv * step->kv;
}

/* The mean of form_before(), for a curvature of this mean and variance. */
static inline form expected_before(form q, const step_map *step, double mean, double variance)
{
    form before = form_before(q, step, mean);
    before.xx += variance * form_of_noise(q, step);
    return before;
}

/* q + factor r */
static inline form form_plus(form q, double factor, form r)
{
    return (form){q.xx + factor * r.xx, q.xv + factor * r.xv, q.vv + factor * r.vv};
}

/* Without the map's scale. */
form form_image(const form_map *map, form q);

/* Writes, for each class, the variance of a batch's curvature with which the mean square along a
 * direction grows as its moment of order s does. With momentum that is s - 1 times the true one, as
 * it is for small steps. */
void own_noise(const recursion *sgd, const candidate *along, double s,
               double variances[MOST_CLASSES]);

/* Q -> E Q(z') over a period, if a batch's curvature has this mean, and these variances or none. A
 * chain's steps are taken as independent. */
form_map axis_map(const recursion *sgd, double mean, const double *variances);

/* The log of its spectral radius, to about 1e-12. */
double form_map_growth(const form_map *map);

/* 1 + T + T^2 + ..., for a T that contracts. */
form_map form_map_series(const form_map *map);

#endif
