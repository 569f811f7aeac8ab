#include "models/isotropic/gaussian_rate.h"

#include "core/numeric.h"
#include "linalg/perron.h"
#include "models/isotropic/panels.h"
#include "schedule/combine.h"
#include "schedule/reflected.h"

#include <stdlib.h>

/* Up to this many entries are evaluated one by one, as the states of a chain always are. More
 * would cost more than two panels. */
enum { MOST_DIRECT = 40 };

/* For a small step the far mode brings h back to 1 by s = FAR_ROOT / t, and a cycle's later. That
 * is the limit of alpha t at d = 1. A first guess is at least LEAST_GUESS. */
#define FAR_ROOT 1.8
#define LEAST_GUESS 0.02

/* A term is a state of the schedule, or a node of a panel. */
typedef struct {
    rate base;
    const setting *run;
    step_method *method;
    panels *panels;     /* or else: */
    step_point *levels; /* the distinct stepsizes, rising */
    size_t level_count;
    perron *perron; /* for a chain other than the two-state one */
    size_t terms;
    const step_point **points;
    double *shares, *log_h, *sensitivity;
} gaussian_rate;

static bool is_two_state(const schedule *plan)
{
    return plan->p > 0 && plan->states == 2;
}

/* With `rough`, a chain that has no closed form is taken for independent draws. */
static alphacalc_estimate combine(gaussian_rate *self, double s, bool rough)
{
    const schedule *plan = &self->run->plan;
    if (s == 0 || plan->law == LAW_CYCLE) {
        alphacalc_estimate mean =
            mean_of_logs(self->terms, self->log_h, self->shares, self->sensitivity);
        /* A chain's shares carry a rounding for each state. */
        mean.error *= self->perron ? (double)plan->states : 1;
        return mean;
    }
    if (is_two_state(plan)) {
        return two_state_log_root(self->log_h, plan->p, self->sensitivity);
    }
    if (!self->perron || rough) {
        return log_of_mean(self->terms, self->log_h, self->shares, self->sensitivity);
    }
    alphacalc_estimate root = perron_log_root(self->perron, self->log_h, self->sensitivity);
    if (!self->method->sampled) {
        walk_audit(plan, self->log_h, self->sensitivity);
    }
    /* Rounding p moves 1 - p by ROUNDOFF, which counts where h favours moving back. */
    double widest = 0;
    for (size_t j = 0; plan->p > 0 && plan->p < 1 && j < self->terms; j++) {
        widest = larger(widest, smaller(fabs(self->log_h[j]), 40));
    }
    root.error += ROUNDOFF * smaller(expm1(2 * widest), 1 / (1 - plan->p));
    return root;
}

static growth propagate(const gaussian_rate *self, alphacalc_estimate combined)
{
    growth result = {.value = combined.value, .rounding = combined.error};
    double deviations[BATCHES] = {0};
    for (size_t j = 0; j < self->terms; j++) {
        const step_point *point = self->points[j];
        double weight = self->sensitivity[j];
        if (weight == 0) {
            continue;
        }
        result.error += fabs(weight) * point->result.error;
        result.rounding += fabs(weight) * point->result.rounding;
        result.slope += weight * point->result.slope;
        result.slope_error += fabs(weight) * point->result.slope_error;
        for (int i = 0; self->method->sampled && i < BATCHES; i++) {
            deviations[i] += weight * point->deviations[i];
        }
    }
    result.error += self->method->sampled ? sampling_error(deviations) : 0;
    return result;
}

static alphacalc_status evaluate(rate *source, double s, growth *result)
{
    gaussian_rate *self = (gaussian_rate *)source;
    double rule_error = 0;
    alphacalc_status status = ALPHACALC_OK;
    if (context_is_stopped(self->run->caller)) {
        status = ALPHACALC_INACCURATE;
    } else if (self->panels) {
        bool of_h = s > 0 && self->run->plan.law != LAW_CYCLE;
        status = panels_evaluate(self->panels, self->method, s, of_h, &rule_error);
        self->terms =
            status == ALPHACALC_OK ? panels_list(self->panels, self->points, self->shares) : 0;
    } else {
        status = evaluate_steps(self->method, self->levels, self->level_count, s);
    }
    if (status != ALPHACALC_OK) {
        return status;
    }
    for (size_t j = 0; j < self->terms; j++) {
        self->log_h[j] = self->points[j]->result.value;
    }
    *result = propagate(self, combine(self, s, false));
    result->error += rule_error;
    if (!isfinite(result->value) || !isfinite(result->rounding)) {
        return context_say(self->run->caller, ALPHACALC_INACCURATE,
                           "the rate at s = %g could not be computed", s);
    }
    return ALPHACALC_OK;
}

static bool refine(rate *source, double factor)
{
    gaussian_rate *self = (gaussian_rate *)source;
    bool is_late = source->sampled && context_seconds_left(self->run->caller) <= 0;
    return !is_late && self->method->refine(self->method, factor);
}

/* The root of the polynomial through log lambda(s) / s at s = 2, 4, ..., or 0 if it has none. */
static double interpolate_root(double slopes[EVEN_MOMENTS])
{
    double last = slopes[EVEN_MOMENTS - 1];
    double rise = last - slopes[EVEN_MOMENTS - 2];
    if (last < 0) {
        return rise > 0 ? 2 * (EVEN_MOMENTS - last / rise) : INFINITY;
    }
    for (int order = 1; order < EVEN_MOMENTS; order++) {
        for (int j = EVEN_MOMENTS - 1; j >= order; j--) {
            slopes[j] = (slopes[j] - slopes[j - 1]) / order;
        }
    }
    double x = 0; /* s / 2 - 1 */
    for (int i = 0; i < 4; i++) {
        double value = 0;
        double derivative = 0;
        for (int j = EVEN_MOMENTS - 1; j >= 0; j--) {
            derivative = derivative * (x - j) + value;
            value = value * (x - j) + slopes[j];
        }
        x = derivative > 0 ? clamp(x - value / derivative, -1, EVEN_MOMENTS) : x;
    }
    return 2 * (x + 1);
}

static double guess(rate *source)
{
    gaussian_rate *self = (gaussian_rate *)source;
    const setting *run = self->run;
    double slopes[EVEN_MOMENTS];
    if (self->panels) {
        self->terms = panels_list(self->panels, self->points, self->shares);
    }
    /* `sensitivity` is overwritten by each combination, so the moments wait past the terms. */
    double *moments = self->sensitivity + self->terms;
    for (size_t j = 0; j < self->terms; j++) {
        rough_even_moments(run->d, run->b, self->points[j]->step, moments + j * EVEN_MOMENTS);
    }
    for (size_t n = 0; n < EVEN_MOMENTS; n++) {
        for (size_t j = 0; j < self->terms; j++) {
            self->log_h[j] = moments[j * EVEN_MOMENTS + n];
        }
        slopes[n] = combine(self, 1, true).value / (2.0 * (double)(n + 1));
    }
    double far = FAR_ROOT * run->b / (run->plan.highest * square(run->sigma));
    return clamp(smaller(interpolate_root(slopes), larger(far, 2 * EVEN_MOMENTS)), LEAST_GUESS,
                 ALPHA_LIMIT);
}

static void destroy(rate *source)
{
    gaussian_rate *self = (gaussian_rate *)source;
    panels_free(self->panels);
    perron_free(self->perron);
    free(self->levels);
    free(self->shares);
    free(self->method);
    free(self);
}

/* States with one stepsize share one point. */
static bool find_levels(gaussian_rate *self)
{
    const schedule *plan = &self->run->plan;
    double *sorted = self->log_h;
    self->level_count = schedule_levels(plan, sorted, plan->states);
    self->levels = malloc(self->level_count * sizeof(step_point));
    if (!self->levels) {
        return false;
    }
    for (size_t j = 0; j < self->level_count; j++) {
        step_point_init(&self->levels[j], self->run, sorted[j]);
    }
    for (size_t i = 0; i < plan->states; i++) {
        if (schedule_uses(plan, i)) {
            self->points[self->terms] =
                &self->levels[schedule_level_of(plan, i, sorted, self->level_count)];
            self->shares[self->terms++] = schedule_weight(plan, i) / plan->total_weight;
        }
    }
    return true;
}

static bool prepare(gaussian_rate *self)
{
    const schedule *plan = &self->run->plan;
    bool direct = plan->law == LAW_CHAIN || (plan->states > 0 && plan->states <= MOST_DIRECT);
    size_t room = direct ? plan->states : MOST_PANEL_POINTS;
    self->shares = malloc(room * ((3 + EVEN_MOMENTS) * sizeof(double) + sizeof(step_point *)));
    if (!self->shares) {
        return false;
    }
    self->log_h = self->shares + room;
    self->sensitivity = self->log_h + room;
    self->points = (const step_point **)(void *)(self->sensitivity + (1 + EVEN_MOMENTS) * room);
    if (plan->law == LAW_CHAIN && !is_two_state(plan)) {
        self->perron = perron_new(&plan->moves);
        return self->perron && find_levels(self);
    }
    self->panels = direct ? NULL : panels_new(self->run);
    return direct ? find_levels(self) : self->panels != NULL;
}

alphacalc_status gaussian_rate_open(const setting *run, step_method *method, rate **result)
{
    *result = NULL;
    gaussian_rate *self = method ? malloc(sizeof *self) : NULL;
    if (!self) {
        free(method);
        return context_no_memory(run->caller);
    }
    *self = (gaussian_rate){{.evaluate = evaluate,
                             .refine = refine,
                             .guess = guess,
                             .destroy = destroy,
                             .sampled = method->sampled},
                            .run = run,
                            .method = method};
    if (!prepare(self)) {
        destroy(&self->base);
        return context_no_memory(run->caller);
    }
    *result = &self->base;
    return ALPHACALC_OK;
}

static double regeneration(const gaussian_rate *self, double shift)
{
    if (self->perron) {
        return perron_regeneration(self->perron, self->shares, shift);
    }
    double shifted[2] = {self->log_h[0] + shift, self->log_h[1] + shift};
    return two_state_regeneration(shifted, self->run->plan.p);
}

/* h^(r) rises with each h, and is convex in their logs. */
alphacalc_estimate gaussian_rate_regeneration(rate *source, double log_rate_error)
{
    const gaussian_rate *self = (const gaussian_rate *)source;
    double shift = log_rate_error;
    for (size_t j = 0; j < self->level_count; j++) {
        const step_point *level = &self->levels[j];
        shift = larger(shift, total_error(&level->result) +
                                  (source->sampled ? sampling_error(level->deviations) : 0));
    }
    double value = regeneration(self, 0);
    if (isinf(value)) {
        return (alphacalc_estimate){value, isinf(regeneration(self, -shift)) ? 0 : INFINITY};
    }
    double rounding = 8 * (double)self->terms * ROUNDOFF * value + DBL_MIN; /* or underflow */
    return (alphacalc_estimate){value, fabs(regeneration(self, shift) - value) + rounding};
}
