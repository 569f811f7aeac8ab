/* Each step is an affine map of y. Maps compose, and a power of one is a geometric series. */
#include "models/isotropic/bounds/recursion.h"

#include "core/numeric.h"

/* y -> e^log_slope y + e^log_offset */
typedef struct {
    long double log_slope;
    double log_offset;
} affine;

static double apply(affine map, double log_y)
{
    return log_add(log_y == -INFINITY ? log_y : (double)map.log_slope + log_y, map.log_offset);
}

static affine then(affine first, affine second)
{
    return (affine){first.log_slope + second.log_slope, apply(second, first.log_offset)};
}

/* `times` is at least 1, and can be infinite. */
static affine repeated(affine map, double times)
{
    if (times == 1) {
        return map;
    }
    /* 1 + a + ... + a^(times - 1), summed from its largest term. */
    double rate = (double)map.log_slope;
    double log_series =
        rate == 0 ? log(times) : log(expm1(-times * fabs(rate)) / expm1(-fabs(rate)));
    log_series += rate > 0 ? (times - 1) * rate : 0;
    return (affine){rate == 0 ? 0 : times * map.log_slope,
                    map.log_offset == -INFINITY ? map.log_offset : map.log_offset + log_series};
}

/* The first `steps` steps of the cycle, or all of them. */
static affine opening(const factors *f, double side, double steps)
{
    affine map = {0, -INFINITY};
    for (size_t j = 0; j < f->count && steps > 0; j++) {
        double times = f->count == 1 ? 1 : smaller(schedule_weight(&f->run->plan, j), steps);
        affine step = {factors_log_growth(f, j, side), factors_log_noise(f, j, side)};
        map = then(map, repeated(step, times));
        /* The rounding of these two operations. */
        map.log_offset +=
            isinf(map.log_offset) ? 0 : side * 4 * ROUNDOFF * (2 + fabs(map.log_offset));
        steps -= times;
    }
    return map;
}

double cycle_recursion(const factors *f, double side)
{
    const setting *run = f->run;
    double period = f->count == 1 ? 1 : run->plan.total_weight;
    double rest = isinf(run->iterations) ? 0 : fmod(run->iterations, period);
    double log_y = f->s / f->power * log(run->start);
    if (run->iterations > rest) {
        log_y =
            apply(repeated(opening(f, side, INFINITY), (run->iterations - rest) / period), log_y);
    }
    return apply(opening(f, side, rest), log_y);
}
