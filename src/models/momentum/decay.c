/* Without momentum a step is m I - (c eta / b) H, with m = 1 - eta w. That is m times a plain step
 * of size c eta / m, so h(s) = |m|^s times a plain h(s). */
#include "models/isotropic/gaussian_rate.h"
#include "models/momentum/model.h"
#include "models/momentum/overshoot.h"

#include <stdlib.h>

/* Stands in for m = 0, far below the rounding of m. */
#define LEAST_FACTOR 1e-30

/* Below this m, the plain stepsize magnifies the rounding of m, which h itself does not. */
#define SMALL_FACTOR 0.5

typedef struct {
    step_method base;
    step_method *plain;
    const setting *run;
} decay_method;

typedef struct {
    rate base;
    setting folded; /* with mu for sigma^2, so that the `step` of a point is eta mu */
    step_method *plain;
    rate *inner;
} decay_rate;

/* |d log h / dm| / s is at most a tilted mean of 1 / sqrt(Z), which is about e^-slope unless Z has
 * much of its mass near 0. */
static double factor_sensitivity(const setting *run, double factor, double log_norm)
{
    double near_zero = run->d + run->b <= 3 ? 1 / sqrt(larger(fabs(factor), ROUNDOFF)) : 1;
    return 8 * exp(-log_norm) * near_zero;
}

static alphacalc_status evaluate_point(const decay_method *self, step_point *point, double s)
{
    const setting *run = self->run;
    double shrinkage = point->step * (run->sgd.decay / mean_curvature(run));
    double uncertainty = point->uncertainty + 8 * ROUNDOFF;
    double factor = shrinkage == 1 ? LEAST_FACTOR : 1 - shrinkage;
    bool small = fabs(factor) < SMALL_FACTOR;
    step_point plain = *point;
    plain.step *= loss_curvature(run) / mean_curvature(run) / fabs(factor);
    plain.uncertainty = uncertainty * (small ? 1 : 1 + shrinkage / fabs(factor));
    alphacalc_status status = ALPHACALC_OK;
    if (factor > 0) {
        status = evaluate_steps(self->plain, &plain, 1, s);
        point->nearby = plain.nearby;
    } else {
        integrand f = integrand_of(run->d, run->b, larger(plain.step, DBL_MIN / ROUNDOFF), s);
        plain.result = overshoot_growth(&f, plain.uncertainty);
    }
    double log_factor = shrinkage < SMALL_FACTOR ? log1p(-shrinkage) : log(fabs(factor));
    double order = s > 0 ? s : 1;
    growth *result = &point->result;
    *result = plain.result;
    result->value += order * log_factor;
    result->slope += log_factor;
    double sensitivity =
        small ? factor_sensitivity(run, factor, s > 0 ? result->slope : result->value)
              : 1 / fabs(factor);
    result->rounding +=
        order * (4 * ROUNDOFF * fabs(log_factor) + uncertainty * shrinkage * sensitivity);
    return status;
}

static alphacalc_status evaluate_points(step_method *method, step_point *points, size_t count,
                                        double s)
{
    alphacalc_status status = ALPHACALC_OK;
    for (size_t i = 0; i < count && status == ALPHACALC_OK; i++) {
        status = evaluate_point((const decay_method *)method, &points[i], s);
    }
    return status;
}

static bool refine_points(step_method *method, double factor)
{
    step_method *plain = ((decay_method *)method)->plain;
    return plain->refine(plain, factor);
}

static rate *inner_of(rate *source)
{
    return ((decay_rate *)source)->inner;
}

static alphacalc_status evaluate(rate *source, double s, growth *result)
{
    return inner_of(source)->evaluate(inner_of(source), s, result);
}

static bool refine(rate *source, double factor)
{
    return inner_of(source)->refine(inner_of(source), factor);
}

static double guess(rate *source)
{
    return inner_of(source)->guess(inner_of(source));
}

static void destroy(rate *source)
{
    decay_rate *self = (decay_rate *)source;
    if (self->inner) {
        self->inner->destroy(self->inner);
    }
    free(self->plain);
    free(self);
}

alphacalc_status decay_rate_open(const setting *run, rate **result)
{
    *result = NULL;
    decay_rate *self = malloc(sizeof *self);
    if (!self) {
        return context_no_memory(run->caller);
    }
    *self = (decay_rate){
        .base = {.evaluate = evaluate, .refine = refine, .guess = guess, .destroy = destroy},
        .folded = *run,
        .plain = quad_method_new(run)};
    self->folded.sigma = sqrt(mean_curvature(run));
    decay_method *method = self->plain ? malloc(sizeof *method) : NULL;
    if (method) {
        *method = (decay_method){{evaluate_points, refine_points, false}, self->plain, run};
    }
    alphacalc_status status =
        gaussian_rate_open(&self->folded, (step_method *)method, &self->inner);
    if (status == ALPHACALC_OK) {
        *result = &self->base;
    } else {
        destroy(&self->base);
    }
    return status;
}

alphacalc_estimate decay_regeneration(rate *source, double log_rate_error)
{
    return gaussian_rate_regeneration(inner_of(source), log_rate_error);
}
