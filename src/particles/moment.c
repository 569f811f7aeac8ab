#include "particles/moment.h"

#include "core/numeric.h"

#include <stdlib.h>

/* A short cycle has a guide for the next order up on a grid of this ratio. */
#define GUIDE_RATIO 1.2

/* A long cycle has one for this multiple of the order. Its errors add up over a period, and
 * particles would never try a path that it undervalues. */
#define OPTIMISM 1.03

/* Above this order, and up to this batch and dimension, a table's moment rests on particular runs
 * of rows. The steps are symmetric, so the Euclidean norm is then extremal; any other sets traps,
 * which are as deep as its distortion to the power s. In more dimensions it overvalues what leaks
 * from a row. */
#define EUCLIDEAN_ORDER 8
#define EUCLIDEAN_SIZE 4

/* Above this order, a moment that grows leaves the slow axes behind by itself. */
#define SPLIT_ORDER 4

/* From s = 2 up, no particle stands for more than 1 over this many others. */
#define LEAST_FAST 0.02

bool moment_init(moment *self, const setting *run, row_law *rows)
{
    *self = (moment){.sgd = recursion_of(run, rows)};
    self->factors[WHOLE_NORM] = malloc(NORMS * rows->dimension * sizeof(double));
    if (!self->factors[WHOLE_NORM]) {
        return false;
    }
    self->factors[FAST_NORM] = self->factors[WHOLE_NORM] + rows->dimension;
    return true;
}

void moment_free(moment *self)
{
    guide_free(&self->norms);
    free(self->factors[WHOLE_NORM]);
}

/* With momentum, an axis's noise at a high order would drown what the guide knows of v. Only a long
 * cycle gains more by it than that. */
static double guide_order(const moment *self, double s)
{
    const recursion *sgd = &self->sgd;
    if (s > EUCLIDEAN_ORDER && sgd->run->b <= EUCLIDEAN_SIZE &&
        sgd->rows->dimension <= EUCLIDEAN_SIZE && sgd->order == 1 && !sgd->rows->is_gaussian &&
        !is_long_cycle(sgd)) {
        return INFINITY;
    }
    if (s <= 2 || sgd->period == 1 || self->is_plain) {
        return 2;
    }
    if (is_long_cycle(sgd)) {
        return OPTIMISM * s;
    }
    return sgd->order == 2 ? 2 : 2 * pow(GUIDE_RATIO, ceil(log(s / 2) / log(GUIDE_RATIO)));
}

/* A state on an axis of pace r feeds the fast axes with the moment r^(s/2) for 1 / r steps, so its
 * squared length is worth r^(1 - 2/s). The fast norm takes the factor 1 / r out again. Below s = 1
 * an excursion matters by the kick that it gives back, which is linear in its size. */
bool moment_aim(moment *self, double s)
{
    double order = guide_order(self, s);
    if (order != self->norms.s) {
        guide_free(&self->norms);
        if (!guide_init(&self->norms, &self->sgd, order)) {
            return false;
        }
    }
    self->s = s;
    /* A chain weighs its states for the fast axes, and that would add to the noise of slow ones. */
    double split_below = self->sgd.run->plan.law == LAW_CHAIN ? 2 : SPLIT_ORDER;
    self->splitting = guide_has_slow_axes(&self->norms) && s < split_below ? clamp(s, 1, 2) : 0;
    self->reads_both = self->splitting > 0 && s < 2;
    self->least_fast = s < 2 ? 1e-200 : LEAST_FAST;
    for (size_t i = 0; i < self->sgd.rows->dimension; i++) {
        double pace = self->splitting > 0 ? self->norms.pace[i] : 1;
        self->factors[WHOLE_NORM][i] = s < 2 ? pow(pace, 1 - 2 / larger(s, 1)) : 1;
        self->factors[FAST_NORM][i] = pace;
    }
    return true;
}
