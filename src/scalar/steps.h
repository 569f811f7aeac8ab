/* log lambda of a scalar recursion under any schedule, from log h at each of its stepsizes. */
#ifndef ALPHACALC_SCALAR_STEPS_H
#define ALPHACALC_SCALAR_STEPS_H

#include "core/growth.h"
#include "model/setting.h"
#include "schedule/combiner.h"

/* As factor_moment(). The stepsizes of one schedule come in rising order. */
typedef growth scalar_step(void *source, interval eta, double s);

typedef struct {
    const setting *run;
    double *levels; /* the distinct stepsizes */
    growth *at_levels;
    size_t count;
    combiner states;
} scalar_steps;

/* False if memory runs out. It is then still safe to free. */
bool scalar_steps_init(scalar_steps *self, const setting *run);
void scalar_steps_free(scalar_steps *self);

/* As a rate's `evaluate`. The steps' errors add up, so they need not be independent. */
alphacalc_status scalar_steps_rate(scalar_steps *self, scalar_step *step, void *source, double s,
                                   growth *result);

#endif
