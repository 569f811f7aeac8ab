/* A smooth map from a line to an index, whose whole values are the nodes of a mesh or of a
 * trapezoidal rule:
 *
 *     index(x) = density x + sum of strength asinh((x - centre) / width). */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_SPACING_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_SPACING_H

#include "core/context.h"

#include <stddef.h>

enum { MOST_CLUSTERS = 3 };

/* Far from its centre, the gaps grow by a share of 1 / strength from one node to the next. */
typedef struct {
    double centre, width, strength;
} cluster;

typedef struct {
    double density;
    cluster clusters[MOST_CLUSTERS]; /* those of strength 0 are unused */
} spacing;

double spacing_index(const spacing *map, double x);

/* Its derivative: the nodes per unit of x. */
double spacing_density(const spacing *map, double x);

/* Its inverse, which must lie `within`. It is quick if that begins a node or so earlier. */
double spacing_place(const spacing *map, double index, interval within);

/* With `factor` times the nodes everywhere. */
spacing spacing_refined(spacing map, double factor);

typedef struct {
    double at, density;
} spacing_need;

/* A map with one cluster that has at least the density of each need, and few nodes in `range`. */
spacing spacing_fit(const spacing_need *needs, size_t count, interval range);

#endif
