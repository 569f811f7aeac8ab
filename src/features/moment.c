#include "features/moment.h"

#include "core/numeric.h"

#include <stdlib.h>

bool moment_map_init(moment_map *map, const setting *run, double reference, double uses)
{
    const features *rows = run->features;
    *map = (moment_map){
        .run = run,
        .parts = optimizer_has_momentum(&run->sgd) ? 2 : 1,
        .reference = reference,
        .gain = square(reference * rows->unit * run->sgd.loss_scale) / run->b,
        .curvature = malloc(rows->dimension * sizeof *map->curvature),
    };
    for (size_t i = 0; map->curvature && i < rows->dimension; i++) {
        map->curvature[i] = reference * axis_curvature(run, i);
    }
    return map->curvature && scatter_init(&map->noise, rows, uses, run->threads);
}

void moment_map_free(moment_map *map)
{
    scatter_free(&map->noise);
    free(map->curvature);
}

bool moment_scatter(const moment_map *map, const double *moment, double *kick)
{
    return scatter_apply(&map->noise, moment, kick, map->parts * map->parts);
}

static void advance_plain(const moment_map *map, double reach, const double *kick, double *moment)
{
    const double *t = map->curvature;
    size_t d = map->run->features->dimension;
    double gain = map->gain * square(reach);
    for (size_t offset = 0, first = 0; first < map->noise.entries; first += d - offset++) {
#pragma omp simd
        for (size_t i = 0; i < d - offset; i++) {
            double mean = (1 - reach * t[i]) * (1 - reach * t[i + offset]);
            moment[first + i] = mean * moment[first + i] + gain * kick[first + i];
        }
    }
}

void moment_advance(const moment_map *map, sgd_step step, const double *kick, double *moment)
{
    if (map->parts == 1) {
        advance_plain(map, step.reach, kick, moment);
        return;
    }
    for (size_t e = 0; e < map->noise.entries; e++) {
        double *z = moment + 4 * e;
        double left = map->curvature[map->noise.pairs[e].left];
        double right = map->curvature[map->noise.pairs[e].right];
        double xx = (1 - step.reach * left) * z[0] - step.carry * z[2];
        double xv = (1 - step.reach * left) * z[1] - step.carry * z[3];
        double vx = left * z[0] + step.beta * z[2];
        double vv = left * z[1] + step.beta * z[3];
        double noise = map->gain * kick[4 * e];
        z[0] = (1 - step.reach * right) * xx - step.carry * xv + square(step.reach) * noise;
        z[1] = right * xx + step.beta * xv - step.reach * noise;
        z[2] = (1 - step.reach * right) * vx - step.carry * vv - step.reach * noise;
        z[3] = right * vx + step.beta * vv + noise;
    }
}
