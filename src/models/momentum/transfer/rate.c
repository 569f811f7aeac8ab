/* The transfer operator as a rate. Each evaluation raises the resolution as far as it needs. */
#include "linalg/dense.h"
#include "models/momentum/model.h"
#include "models/momentum/transfer/eigen.h"
#include "models/momentum/transfer/resolution.h"

#include <stdlib.h>

/* Far from the root, a value needs only this relative accuracy. */
#define ROUGH 0.2

/* Of the first guess at alpha, and of a rough value near it. */
#define GUESS_TOL 0.01

/* The share of --tol that is aimed for. */
#define TOL_SHARE 0.7

/* The share of the limit of work that is spent unasked. */
#define UNASKED_EFFORT 0.015

/* The search for a resolution ends after so many in a row that fail to cut the error to this share.
 */
enum { MOST_SETBACKS = 3 };
#define PROGRESS 0.7

/* The errors that were found at one s hold within this share of it, if they are made so much
 * larger. The slope holds there to this share of itself. */
#define SAME_ERRORS 0.02
#define ERROR_DRIFT 1.25
#define SLOPE_DRIFT 0.03

/* When Newton's method fails, it is led there from smaller s, by so many halvings. */
enum { HALVINGS = 4 };

/* Plain SGD has no moments past this s t. */
#define LAST_MOMENT 1.8

/* rho and the rest differ in what they need, so each has an operator of its own. */
typedef struct {
    transfer op;
    eigenvalue found;
    double s;         /* of `found`; NaN if that is out of date */
    double checked_s; /* where its errors were found, or NaN */

    /* The search for a resolution near `tried_s`. */
    double tried_s;
    resolution best;
    double least_error;
    int setbacks;
} solver;

typedef struct {
    rate base;
    const setting *run;
    solver solvers[2];
    solver *last;
    /* For alpha, so rho and a value near the root will need all of --tol. Others ask for that. */
    bool is_solving;
} transfer_rate;

static double reducible_error(const eigenvalue *found)
{
    double sum = found->unsolved;
    for (axis i = 0; i < AXES; i++) {
        sum += ERROR_DRIFT * found->errors[i];
    }
    return sum;
}

static bool is_close(double s, double other)
{
    return fabs(s - other) <= SAME_ERRORS * clamp(s, 1, 10);
}

static bool is_same(const resolution *a, const resolution *b)
{
    bool same = a->s == b->s && a->roundness == b->roundness && a->focused == b->focused;
    for (axis i = 0; i < AXES; i++) {
        same &= a->orders[i] == b->orders[i];
    }
    return same;
}

static alphacalc_status resolve(solver *self, const resolution *size)
{
    self->s = self->checked_s = NAN;
    return transfer_resolve(&self->op, size) ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
}

static alphacalc_status suit(solver *self, double s)
{
    resolution size = resolution_first(self->op.run);
    alphacalc_status status = self->op.terms ? ALPHACALC_OK : resolve(self, &size);
    /* New frames can change what is needed. */
    for (int round = 0; round < 2 && status == ALPHACALC_OK; round++) {
        size = self->op.size;
        if (!resolution_suit(&size, &self->op, s)) {
            return ALPHACALC_INACCURATE;
        }
        status = is_same(&size, &self->op.size) ? ALPHACALC_OK : resolve(self, &size);
    }
    return status;
}

static accuracy full_accuracy(const setting *run, double s)
{
    double tol = TOL_SHARE * run->tol;
    return s > 0 ? (accuracy){tol, tol * s} : (accuracy){tol, tol};
}

static alphacalc_status solve(solver *self, double s)
{
    accuracy wanted = full_accuracy(self->op.run, s);
    bool known = is_close(s, self->checked_s);
    alphacalc_status status =
        transfer_solve(&self->op, s, wanted, known ? FIND_VALUE : FIND_ERRORS, &self->found);
    for (int i = HALVINGS; s > 1 && isinf(self->found.unsolved) && i >= 0 && status == ALPHACALC_OK;
         i--) {
        eigenvalue on_the_way = self->found;
        status =
            transfer_solve(&self->op, ldexp(s, -i), i > 0 ? (accuracy){ROUGH, ROUGH} : wanted,
                           i > 0 ? FIND_VALUE : FIND_ERRORS, i > 0 ? &on_the_way : &self->found);
        if (i > 0 && isinf(on_the_way.unsolved)) {
            break;
        }
    }
    self->s = s;
    if (isinf(self->found.unsolved)) {
        /* A polynomial that can't follow u is the usual cause. */
        self->found = (eigenvalue){.unsolved = INFINITY, .errors = {1, self->op.run->d > 1}};
        self->checked_s = NAN;
    } else if (!known) {
        self->checked_s = s;
    }
    return status;
}

static bool raise_resolution(solver *self, double goal, double effort, alphacalc_status *status)
{
    resolution size = self->op.size;
    if (self->setbacks == MOST_SETBACKS || context_seconds_left(self->op.run->caller) <= 0 ||
        !resolution_raise(&size, &self->op, self->s, &self->found, goal, effort)) {
        return false;
    }
    double error = reducible_error(&self->found);
    /* Focused rules start afresh, and so does a smaller extrapolation. */
    bool is_new =
        size.focused != self->op.size.focused || size.extrapolation != self->op.size.extrapolation;
    if (error < PROGRESS * self->least_error || is_new) {
        self->best = self->op.size;
        self->least_error = is_new ? INFINITY : error;
        self->setbacks = 0;
    } else if (++self->setbacks == MOST_SETBACKS) {
        if (!(error > self->least_error)) {
            return false;
        }
        size = self->best;
    }
    *status = resolve(self, &size);
    return *status == ALPHACALC_OK;
}

static alphacalc_status settle(solver *self, double s, bool is_solving)
{
    if (!is_close(s, self->tried_s)) {
        self->tried_s = s;
        self->least_error = INFINITY;
        self->setbacks = 0;
    }
    alphacalc_status status = suit(self, s);
    while (status == ALPHACALC_OK && (self->s == s || (status = solve(self, s)) == ALPHACALC_OK)) {
        const eigenvalue *found = &self->found;
        double error = reducible_error(found);
        double rough = ROUGH * fabs(found->value);
        bool is_wanted = is_solving && (s == 0 || is_close(s, s - found->value / found->slope));
        double goal = is_wanted ? accuracy_goal(full_accuracy(self->op.run, s), found)
                                : larger(rough, GUESS_TOL * larger(s, 1) * found->slope);
        goal = larger(goal, found->rounding / 2);
        /* A result that says nothing is worth any effort. */
        bool is_vague = !(error <= larger(rough, ROUGH * larger(s, 1) * found->slope));
        if (error <= goal || !raise_resolution(self, isinf(error) ? ROUGH : goal / ERROR_DRIFT,
                                               is_vague ? 1 : UNASKED_EFFORT, &status)) {
            break;
        }
    }
    return status == ALPHACALC_OK && isinf(self->found.unsolved) ? ALPHACALC_INACCURATE : status;
}

static alphacalc_status evaluate(rate *source, double s, growth *result)
{
    transfer_rate *self = (transfer_rate *)source;
    self->last = &self->solvers[s > 0];
    alphacalc_status status = self->last->op.out_of_memory
                                  ? ALPHACALC_NO_MEMORY
                                  : settle(self->last, s, self->is_solving);
    if (status == ALPHACALC_NO_MEMORY) {
        self->last->op.out_of_memory = true;
        return context_no_memory(self->run->caller);
    }
    if (status != ALPHACALC_OK && context_seconds_left(self->run->caller) <= 0) {
        return context_say(self->run->caller, status,
                           "the budget ran out; raise --budget or --tol");
    }
    if (status != ALPHACALC_OK) {
        return context_say(self->run->caller, status,
                           "with momentum, the moment of order %g is out of reach", s);
    }
    const eigenvalue *found = &self->last->found;
    double order = s > 0 ? s : 1;
    double error = reducible_error(found);
    /* The error of g changes over no less than a unit of s, or a tenth of it. */
    *result = (growth){.value = order * found->value,
                       .error = order * error,
                       .rounding = order * found->rounding,
                       .slope = found->value + s * found->slope,
                       .slope_error = (error + found->rounding) * (1 + smaller(s, 10)) +
                                      SLOPE_DRIFT * s * fabs(found->slope)};
    return ALPHACALC_OK;
}

static bool refine(rate *source, double factor)
{
    solver *last = ((transfer_rate *)source)->last;
    if (!last || isnan(last->s)) {
        return last != NULL;
    }
    alphacalc_status status = ALPHACALC_OK;
    double goal = reducible_error(&last->found) / factor / ERROR_DRIFT;
    bool raised = raise_resolution(last, goal, 1, &status);
    last->op.out_of_memory |= status == ALPHACALC_NO_MEMORY;
    return raised || last->op.out_of_memory;
}

/* One step of Newton's method from s = 2, where the coarsest resolution is all but exact. */
static double guess(rate *source)
{
    transfer_rate *self = (transfer_rate *)source;
    solver *at = &self->solvers[1];
    self->is_solving = true;
    if (suit(at, 2) != ALPHACALC_OK ||
        transfer_solve(&at->op, 2, (accuracy){0, GUESS_TOL}, FIND_SLOPE, &at->found) !=
            ALPHACALC_OK ||
        isinf(at->found.unsolved)) {
        return 2;
    }
    double root = 2 - at->found.value / larger(at->found.slope, DBL_MIN);
    double far = LAST_MOMENT / at->op.summary.typical_kick;
    double s = clamp(smaller(root, larger(far, 8)), 0.1, ALPHA_LIMIT);
    for (resolution size = at->op.size; s > 2 && !resolution_suit(&size, &at->op, s);
         size = at->op.size) {
        s *= 0.8;
    }
    return s;
}

static void destroy(rate *source)
{
    transfer_rate *self = (transfer_rate *)source;
    transfer_free(&self->solvers[0].op);
    transfer_free(&self->solvers[1].op);
    free(self);
}

alphacalc_status transfer_rate_open(const setting *run, rate **result)
{
    *result = NULL;
    if (run->plan.law == LAW_CYCLE && momentum_period(run) > LONGEST_CYCLE) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "with momentum, a cycle has at most 100,000 steps, not %.0f",
                           run->plan.total_weight);
    }
    alphacalc_status status = dense_load(run->caller);
    transfer_rate *self = status == ALPHACALC_OK ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        return status == ALPHACALC_OK ? context_no_memory(run->caller) : status;
    }
    self->base = (rate){.evaluate = evaluate, .refine = refine, .guess = guess, .destroy = destroy};
    self->run = run;
    self->solvers[0] = self->solvers[1] = (solver){.op = {.run = run}, .tried_s = NAN};
    *result = &self->base;
    return ALPHACALC_OK;
}
