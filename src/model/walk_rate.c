#include "model/walk_rate.h"

#include "core/numeric.h"
#include "schedule/build.h"
#include "schedule/reflected.h"

#include <stdlib.h>
#include <string.h>

/* Panels that may be added. So many near one point make a dense matrix that takes a second. */
enum { MOST_SPLITS = 32 };

/* The panels get this share of the tolerance, or, away from the root, of log lambda. */
#define SHARE_OF_TOLERANCE 0.125
#define SHARE_OF_VALUE 1e-4

/* What is left of a panel's error at this multiple of the errors of h is their own noise. */
#define NOISE_GAIN 16.0

typedef struct {
    rate base;
    const setting *run;
    setting meshed; /* borrows the schedule of `run` until the first split */
    rate *inner;
    setting uniform; /* has the same rho if the steps commute, and needs no mesh for it */
    rate *of_rho;
    setting exact; /* under --method mc, whose noise would hide the panels' errors, */
    rate *scout;   /* quadrature finds the mesh, which is then borrowed */
    double effort; /* the product of the factors that refine() was given */
    double *errors;
    bool is_limited; /* the last error was that of the panels, which can still be split */
} walk_rate;

static bool is_split(const walk_rate *self)
{
    return !self->scout && self->meshed.plan.storage != self->run->plan.storage;
}

static size_t most_panels(const walk_rate *self)
{
    return walk_panels(&self->run->plan) + MOST_SPLITS;
}

static void close_mesh(walk_rate *self)
{
    if (self->inner) {
        self->inner->destroy(self->inner);
        self->inner = NULL;
    }
    if (is_split(self)) {
        schedule_free(&self->meshed.plan);
    }
}

static alphacalc_status open_mesh(walk_rate *self, schedule plan)
{
    self->meshed.plan = plan;
    self->meshed.plan.panel_errors = self->scout ? NULL : self->errors;
    alphacalc_status status = self->run->model->open_rate(&self->meshed, &self->inner);
    if (status == ALPHACALC_OK && self->effort > 1) {
        self->inner->refine(self->inner, self->effort);
    }
    return status;
}

static void start_audit(walk_rate *self)
{
    memset(self->errors, 0, most_panels(self) * sizeof *self->errors);
    self->inner->value_matters = self->base.value_matters;
}

static double audited_error(const walk_rate *self, double *largest)
{
    double sum = 0;
    *largest = 0;
    for (size_t i = 0; i < walk_panels(&self->meshed.plan); i++) {
        sum += self->errors[i];
        *largest = larger(*largest, self->errors[i]);
    }
    return sum;
}

/* Halves the panels with the largest errors. NONE if there is no room for that. */
static alphacalc_status split(walk_rate *self, double largest)
{
    const schedule *plan = &self->meshed.plan;
    double allowed = largest / 4;
    size_t panels = walk_panels(plan);
    for (size_t i = 0; i < walk_panels(plan); i++) {
        panels += self->errors[i] > allowed;
    }
    if (panels > most_panels(self) || context_seconds_left(self->run->caller) <= 0) {
        return ALPHACALC_NONE;
    }
    schedule finer;
    if (!walk_split(&finer, plan, self->errors, allowed)) {
        schedule_free(&finer);
        return context_no_memory(self->run->caller);
    }
    close_mesh(self);
    return open_mesh(self, finer);
}

static alphacalc_status follow_scout(walk_rate *self, double s, growth *result)
{
    const schedule *mesh = &((walk_rate *)self->scout)->meshed.plan;
    growth exact;
    self->scout->value_matters = true;
    alphacalc_status status = self->scout->evaluate(self->scout, s, &exact);
    if (status == ALPHACALC_OK && mesh->states != self->meshed.plan.states) {
        close_mesh(self);
        status = open_mesh(self, *mesh);
    }
    if (status == ALPHACALC_OK) {
        start_audit(self);
        status = self->inner->evaluate(self->inner, s, result);
        result->rounding += exact.error;
    }
    return status;
}

static alphacalc_status evaluate(rate *source, double s, growth *result)
{
    walk_rate *self = (walk_rate *)source;
    self->is_limited = false;
    if (s == 0 && self->of_rho) {
        return self->of_rho->evaluate(self->of_rho, s, result);
    }
    if (s > 0 && self->scout) {
        return follow_scout(self, s, result);
    }
    for (;;) {
        start_audit(self);
        alphacalc_status status = self->inner->evaluate(self->inner, s, result);
        if (status != ALPHACALC_OK) {
            return status;
        }
        double largest = 0;
        double error = audited_error(self, &largest);
        double scale = larger(fabs(result->value), s * fabs(result->slope));
        double goal = larger(SHARE_OF_TOLERANCE * self->run->tol * scale,
                             source->value_matters ? 0 : SHARE_OF_VALUE * fabs(result->value));
        if (error <= NOISE_GAIN * result->rounding) {
            result->rounding += error;
            return ALPHACALC_OK;
        }
        bool is_noise = error <= NOISE_GAIN * result->error;
        self->is_limited = !is_noise && error <= goal / self->effort;
        status = is_noise || self->is_limited ? ALPHACALC_NONE : split(self, largest);
        if (status != ALPHACALC_OK) {
            result->error += error;
            return status == ALPHACALC_NONE ? ALPHACALC_OK : status;
        }
    }
}

/* Such a rate is sampled, or a part of it is, so the first panels serve. */
static alphacalc_status enclose(rate *source, double s, enclosure *known)
{
    walk_rate *self = (walk_rate *)source;
    enclosure before = *known;
    double largest = 0;
    start_audit(self);
    alphacalc_status status = self->inner->enclose(self->inner, s, known);
    double error = s > 0 ? audited_error(self, &largest) / s : 0;
    known->low = larger(known->low - error, smaller(before.low, known->low));
    known->high = smaller(known->high + error, larger(before.high, known->high));
    return status;
}

static bool refine(rate *source, double factor)
{
    walk_rate *self = (walk_rate *)source;
    self->effort *= factor;
    bool of_rho = self->of_rho && self->of_rho->refine(self->of_rho, factor);
    return self->inner->refine(self->inner, factor) || of_rho || self->is_limited;
}

static double guess(rate *source)
{
    rate *inner = ((walk_rate *)source)->inner;
    return inner->guess(inner);
}

static void destroy(rate *source)
{
    walk_rate *self = (walk_rate *)source;
    close_mesh(self);
    if (self->of_rho) {
        self->of_rho->destroy(self->of_rho);
    }
    if (self->scout) {
        self->scout->destroy(self->scout);
    }
    free(self->errors);
    free(self);
}

static setting under_quadrature(const setting *run)
{
    setting exact = *run;
    exact.method = METHOD_QUAD;
    exact.tol = run->model->tolerances[METHOD_QUAD];
    return exact;
}

static alphacalc_status open_alone(const setting *run, rate **result)
{
    *result = NULL;
    walk_rate *self = malloc(sizeof *self);
    if (!self) {
        return context_no_memory(run->caller);
    }
    *self = (walk_rate){.run = run, .meshed = *run, .uniform = *run, .effort = 1};
    self->errors = calloc(most_panels(self), sizeof *self->errors);
    alphacalc_status status =
        self->errors ? open_mesh(self, run->plan) : context_no_memory(run->caller);
    if (status == ALPHACALC_OK && run->model->commutes && !self->inner->sampled) {
        schedule_of_interval(&self->uniform.plan, run->plan.centre, run->plan.range);
        status = run->model->open_rate(&self->uniform, &self->of_rho);
    }
    if (status != ALPHACALC_OK) {
        destroy(&self->base);
        return status;
    }
    self->base = (rate){.evaluate = evaluate,
                        .enclose = self->inner->enclose ? enclose : NULL,
                        .refine = refine,
                        .guess = guess,
                        .destroy = destroy,
                        .sampled = self->inner->sampled};
    *result = &self->base;
    return ALPHACALC_OK;
}

alphacalc_status walk_rate_open(const setting *run, rate **result)
{
    alphacalc_status status = open_alone(run, result);
    walk_rate *self = (walk_rate *)*result;
    if (!self || run->method != METHOD_MC || self->base.enclose ||
        !model_can(run->model, ABILITY_QUADRATURE)) {
        return status;
    }
    self->exact = under_quadrature(run);
    bool must_sample = false;
    if (run->model->must_sample) {
        status = run->model->must_sample(&self->exact, &must_sample);
    }
    if (status == ALPHACALC_OK && !must_sample) {
        self->meshed.plan.panel_errors = NULL;
        status = open_alone(&self->exact, &self->scout);
    }
    if (status != ALPHACALC_OK) {
        destroy(*result);
        *result = NULL;
    }
    return status;
}

alphacalc_status walk_resolve(setting *run, double s)
{
    setting exact = under_quadrature(run);
    if (run->plan.stride == 0 || !model_can(run->model, ABILITY_QUADRATURE)) {
        return ALPHACALC_OK;
    }
    rate *source = NULL;
    alphacalc_status status = open_alone(&exact, &source);
    if (!source) {
        return status;
    }
    walk_rate *self = (walk_rate *)source;
    growth result;
    source->value_matters = true;
    status = evaluate(source, s, &result);
    if (status == ALPHACALC_OK && is_split(self)) {
        schedule_free(&run->plan);
        run->plan = exact.plan = self->meshed.plan;
        run->plan.panel_errors = NULL;
    }
    destroy(source);
    return status;
}
