#include "models/curvatures/rate.h"

#include "core/numeric.h"
#include "models/curvatures/listed.h"
#include "models/curvatures/sampler.h"
#include "scalar/factor.h"
#include "scalar/light.h"
#include "scalar/steps.h"

#include <stdlib.h>

/* Batches times states. So many take a second for each order, and a root takes about ten. */
#define MOST_TERMS 3e7

typedef struct {
    rate base;
    const setting *run;
    draw_moments moments;
    draw_law draw;
    batch_law batches;      /* all of them, or else: */
    batch_sampler *sampler; /* NULL if they are listed */
    scalar_steps steps;
} curvatures_rate;

static growth second_moment(void *source, interval eta, double s)
{
    const curvatures_rate *self = source;
    atom pair[2];
    batch_law law = second_moment_law(&self->moments, self->run->b, pair);
    return factor_moment(&law, self->run->sgd.decay, eta, s);
}

static growth one_step(void *source, interval eta, double s)
{
    const curvatures_rate *self = source;
    if (!self->sampler) {
        return factor_moment(&self->batches, self->run->sgd.decay, eta, s);
    }
    growth sampled = batch_sampler_step(self->sampler, eta, s);
    growth exact = s == 2 ? second_moment(source, eta, s) : sampled;
    return (growth){exact.value, exact.error, exact.rounding, sampled.slope, sampled.slope_error};
}

static alphacalc_status evaluate(rate *base, double s, growth *result)
{
    curvatures_rate *self = (curvatures_rate *)base;
    return scalar_steps_rate(&self->steps, one_step, self, s, result);
}

static bool refine(rate *base, double factor)
{
    curvatures_rate *self = (curvatures_rate *)base;
    return self->sampler && batch_sampler_refine(self->sampler, factor, self->steps.count);
}

static double guess(rate *base)
{
    const curvatures_rate *self = (curvatures_rate *)base;
    return curvatures_are_light(self->run, self->moments.span) ? INFINITY : 2;
}

static void destroy(rate *base)
{
    curvatures_rate *self = (curvatures_rate *)base;
    scalar_steps_free(&self->steps);
    batch_sampler_free(self->sampler);
    free(self->batches.atoms);
    free(self->draw.kinds);
    free(self);
}

alphacalc_status curvatures_open_rate(const setting *run, rate **result)
{
    curvatures_rate *self = malloc(sizeof *self);
    if (!self) {
        return context_no_memory(run->caller);
    }
    *self = (curvatures_rate){
        {.evaluate = evaluate, .refine = refine, .guess = guess, .destroy = destroy},
        .run = run,
        .moments = draw_moments_of(run),
        .draw = draw_law_of(run)};
    self->base.sampled = run->method == METHOD_MC && self->draw.count > 1;
    if (self->base.sampled) {
        self->sampler = batch_sampler_new(run, &self->draw);
    } else if (self->draw.kinds) {
        self->batches = listed_law(&self->draw, run->b);
    }
    if ((!self->sampler && !self->batches.atoms) || !scalar_steps_init(&self->steps, run)) {
        destroy(&self->base);
        return context_no_memory(run->caller);
    }
    *result = &self->base;
    return ALPHACALC_OK;
}

alphacalc_status curvatures_must_sample(const setting *run, bool *must)
{
    draw_law draw = draw_law_of(run);
    if (!draw.kinds) {
        return context_no_memory(run->caller);
    }
    double count = listed_count(&draw, run->b);
    *must = count > FEWEST_BATCHES && count * larger((double)run->plan.states, 1) > MOST_TERMS;
    free(draw.kinds);
    return ALPHACALC_OK;
}

alphacalc_status curvatures_variance_margin(const setting *run, alphacalc_estimate *margin)
{
    curvatures_rate self = {.run = run, .moments = draw_moments_of(run)};
    growth result = {0};
    alphacalc_status status = scalar_steps_init(&self.steps, run)
                                  ? scalar_steps_rate(&self.steps, second_moment, &self, 2, &result)
                                  : context_no_memory(run->caller);
    scalar_steps_free(&self.steps);
    *margin = (alphacalc_estimate){result.value, result.rounding};
    return status;
}
