#include "features/renewal.h"

#include "core/numeric.h"

#include <stdlib.h>

/* Multiplications between readings of the clock: about a millisecond. */
#define CLOCK_PERIOD 2e7

/* Products with F in a solve: the fewest, and a common number when it is repeated along a scan. */
enum { FEWEST_ROUNDS = 4, USUAL_ROUNDS = 60 };

/* A form of more numbers than this would need gigabytes. */
#define LARGEST_FORM 1e7

bool allowance_spend(allowance *work, double cost)
{
    work->left -= cost;
    if (work->caller && (work->unclocked += cost) > CLOCK_PERIOD) {
        work->unclocked = 0;
        work->left = context_seconds_left(work->caller) > 0 ? work->left : -1;
    }
    return work->left >= 0;
}

alphacalc_status renewal_new(const setting *run, const renewal *methods, size_t size, double steps,
                             renewal **result)
{
    *result = NULL;
    double uses = USUAL_ROUNDS * steps;
    double cost = steps * scatter_cost(run->features, uses);
    if (FEWEST_ROUNDS * cost > methods->work.left) {
        return ALPHACALC_NONE;
    }
    renewal *self = *result = calloc(1, size);
    if (!self) {
        return ALPHACALC_NO_MEMORY;
    }
    *self = *methods;
    self->scatter_cost = cost;
    if (!moment_map_init(&self->map, run, run->plan.highest, uses)) {
        return ALPHACALC_NO_MEMORY;
    }
    /* The rows of a mean step sum to at most 2 + 2t in size. */
    self->floor = LEAST_LOG_RATE;
    self->ceiling = 2 * log(3 + 2 * self->map.curvature[0]);
    self->rounding = 16 * DBL_EPSILON;
    double numbers = (double)self->map.noise.entries * (double)self->states;
    return numbers > LARGEST_FORM ? ALPHACALC_NONE : ALPHACALC_OK;
}

void renewal_destroy(renewal *self)
{
    moment_map_free(&self->map);
    free(self);
}

alphacalc_status renewal_scatter_states(renewal *self, const double *form, bool fresh,
                                        double *source)
{
    (void)fresh;
    for (size_t j = 0; j < self->states; j++) {
        if (!allowance_spend(&self->work, self->map.noise.cost)) {
            return ALPHACALC_NONE;
        }
        if (!scatter_apply(&self->map.noise, form + j, source + j, self->states)) {
            return ALPHACALC_NO_MEMORY;
        }
    }
    return ALPHACALC_OK;
}

double renewal_log_gain(const setting *run, double eta)
{
    return 2 * log(eta * run->features->unit * run->sgd.loss_scale) - log(run->b);
}

double wobble_curvature(const features *rows, size_t axis, double t, bool wobbled)
{
    /* The stepsize and its products add a few roundings to that of the eigenvalue. */
    return wobbled ? t * (1 + rows->rounding[axis] + 4 * DBL_EPSILON) : t;
}

sgd_step wobble_step(sgd_step step, bool wobbled)
{
    double factor = wobbled ? 1 + 4 * DBL_EPSILON : 1;
    return (sgd_step){step.reach, factor * step.carry, factor * step.beta};
}
