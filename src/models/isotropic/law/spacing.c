#include "models/isotropic/law/spacing.h"

#include "core/numeric.h"

/* Enough for bisection alone to reach a rounding. */
enum { MOST_STEPS = 200 };

/* In nodes. Newton's method squares a miss of this size to a rounding. */
#define NEAR_ENOUGH 1e-8

/* A cluster has at least this strength, and this many nodes in its width. Where gaps change faster,
 * a stencil of high order is unstable. */
#define GENTLE 7.

double spacing_index(const spacing *map, double x)
{
    double index = map->density * x;
    for (const cluster *at = map->clusters; at < map->clusters + MOST_CLUSTERS; at++) {
        index += at->strength > 0 ? at->strength * asinh((x - at->centre) / at->width) : 0;
    }
    return index;
}

double spacing_density(const spacing *map, double x)
{
    double density = map->density;
    for (const cluster *at = map->clusters; at < map->clusters + MOST_CLUSTERS; at++) {
        density +=
            at->strength > 0 ? at->strength / sqrt(square(x - at->centre) + square(at->width)) : 0;
    }
    return density;
}

double spacing_place(const spacing *map, double index, interval within)
{
    double x = within.low;
    for (int step = 0; step < MOST_STEPS; step++) {
        double miss = spacing_index(map, x) - index;
        double next = x - miss / spacing_density(map, x);
        if (fabs(miss) < NEAR_ENOUGH || next == x) {
            return next;
        }
        *(miss < 0 ? &within.low : &within.high) = x;
        x = next > within.low && next < within.high ? next : (within.low + within.high) / 2;
    }
    return x;
}

static spacing fit_cluster(const spacing_need *needs, size_t count, spacing map)
{
    cluster *only = &map.clusters[0];
    for (size_t i = 0; i < count; i++) {
        double distance = sqrt(square(needs[i].at - only->centre) + square(only->width));
        only->strength = larger(only->strength, (needs[i].density - map.density) * distance);
    }
    only->strength = only->strength > 0 ? larger(only->strength, GENTLE) : 0;
    return map;
}

spacing spacing_fit(const spacing_need *needs, size_t count, interval range)
{
    spacing_need densest = needs[0];
    for (size_t i = 1; i < count; i++) {
        densest = needs[i].density > densest.density ? needs[i] : densest;
    }
    interval dense = {densest.at, densest.at};
    for (size_t i = 0; i < count; i++) {
        if (needs[i].density > densest.density / 2) {
            dense = (interval){smaller(dense.low, needs[i].at), larger(dense.high, needs[i].at)};
        }
    }
    spacing best = {.density = densest.density};
    double length = range.high - range.low;
    double fewest = best.density * length;
    int halvings = (int)log2(larger(fewest / GENTLE, 1));
    for (int thinning = 1; thinning <= halvings + 1; thinning++) {
        for (int widening = 0; widening <= halvings; widening++) {
            cluster shape = {(dense.low + dense.high) / 2,
                             ldexp(GENTLE / densest.density, widening), 0};
            spacing map =
                fit_cluster(needs, count, (spacing){ldexp(densest.density, -thinning), {shape}});
            double nodes = spacing_index(&map, range.high) - spacing_index(&map, range.low);
            best = nodes < fewest ? map : best;
            fewest = smaller(nodes, fewest);
        }
    }
    return best;
}

spacing spacing_refined(spacing map, double factor)
{
    map.density *= factor;
    for (size_t i = 0; i < MOST_CLUSTERS; i++) {
        map.clusters[i].strength *= factor;
    }
    return map;
}
