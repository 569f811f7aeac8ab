/* The rate of a spectrum or a table: how much effort is spent, and where the search starts. */
#include "features/features.h"

#include "particles/population_rate.h"

#include "core/numeric.h"
#include "features/variance.h"
#include "model/setting.h"
#include "particles/survey.h"

#include <stdlib.h>

/* Effort is counted in moves: one step of one member. Work is roughly in nanoseconds. */
#define FIRST_WORK 6e7
#define MOST_WORK 4e10
#define FEWEST_MOVES 12288.
#define FIRST_MOVES 98304.

/* Multiplications allowed for lambda(2): when it is asked for, and when it is only a check. */
#define VARIANCE_BUDGET 2e11
#define CHECK_BUDGET 3e8

enum { FEWEST_MEMBERS = 32 };

typedef struct {
    rate base;
    const setting *run;
    double move_cost, first_moves, moves;
    surveyor sampler;
    bool is_stuck;          /* no affordable life would bring the last error within the tolerance */
    double variance_budget; /* the most that has been tried */
    alphacalc_estimate variance;
} population_rate;

static double move_cost(const setting *run)
{
    double d = (double)run->features->dimension;
    double count = (double)run->features->count;
    return count == 0 ? 400 + 5 * d : 300 + 2 * d + smaller(run->b, 2 * count) * (45 + d / 2);
}

static double period(const schedule *plan)
{
    return plan->law == LAW_CYCLE && plan->lowest < plan->highest ? plan->total_weight : 1;
}

/* The bias of a finite population falls with its members, and that of its start with its age,
 * counted in steps of the pace. Effort is split so that both fall as fast as the noise. */
static double choose_warm_up(const population_rate *self, double share)
{
    const schedule *plan = &self->run->plan;
    double balanced = sqrt(share / 3 * larger(0.1 / self->sampler.pace, 1));
    return larger(balanced, plan->law == LAW_CHAIN ? (double)plan->states : 0);
}

/* A cycle is measured over whole periods. At s = 0 nothing is resampled, and few members do. */
static design plan_effort(const population_rate *self, double s, double moves)
{
    double cycle = period(&self->run->plan);
    double populations = moves < FIRST_MOVES / 2   ? 8
                         : moves < 8 * FIRST_MOVES ? 16
                                                   : MOST_POPULATIONS;
    double share = moves / populations;
    double fewest = s > 0 ? FEWEST_MEMBERS : 2;
    double most = s > 0 ? smaller(2e6 / (double)self->run->features->dimension, 8192) : 4;
    double members =
        floor(clamp(share / larger(3 * choose_warm_up(self, share), cycle), fewest, most));
    double third = larger(share / members / 3, 16);
    double warm_up = cycle < 4 * third ? ceil(third / 2 / cycle) * cycle : larger(third, cycle / 8);
    double probe = cycle < 4 * third ? warm_up : 0;
    double measured = ceil(2 * third / cycle) * cycle;
    double affordable = moves / (members * (warm_up + probe + measured)) + 1;
    return (design){(size_t)clamp(affordable, 8, populations),
                    {(size_t)members, (size_t)warm_up, (size_t)probe, (size_t)measured}};
}

/* Whether log lambda(2) is known, after an attempt within `budget`. */
static bool know_variance(population_rate *self, double budget)
{
    if (isnan(self->variance.value) && budget > self->variance_budget) {
        self->variance_budget = budget;
        if (variance_growth(self->run, budget, &self->variance) != ALPHACALC_OK) {
            self->variance.value = NAN;
        }
    }
    return !isnan(self->variance.value);
}

/* log lambda(s) / s rises with s, from rho, so the exact value at 2 bounds all others. */
static void check_convexity(alphacalc_estimate variance, double s, growth *result)
{
    if (s == 0) {
        double high = smaller(result->value + result->error, (variance.value + variance.error) / 2);
        double low = smaller(result->value, high) - result->error;
        result->value = (low + high) / 2;
        result->error = (high - low) / 2;
        return;
    }
    double excess = (result->value - s / 2 * variance.value) * (s < 2 ? 1 : -1);
    if (excess - s / 2 * variance.error > result->error) {
        result->error += 2 * excess;
    }
}

/* An axis that shrinks by e a step is kicked by its own length with a probability like e^alpha, in
 * the other axes' excursions. That lowers alpha by about e^(alpha - 1) / 4, and for alpha < 1 can
 * end stationarity. A population sees it only if it lives for 1 / e steps. */
static double unseen_shift(const setting *run, double s, double lifetime)
{
    double shift = 0;
    for (size_t i = 0; i < run->features->dimension; i++) {
        double decay = run->plan.mean * run->features->unit * run->features->spectrum[i];
        if (decay * lifetime < 20 && decay < 0.02) {
            shift = larger(shift, smaller(pow(decay, s - 1) / 4, s) * exp(-decay * lifetime));
        }
    }
    return shift;
}

static void allow_for_slow_axes(population_rate *self, double s, const design *effort,
                                growth *result)
{
    double lifetime = (double)(effort->span.warm_up + effort->span.probe + effort->span.measured);
    if (s > 0) {
        result->error += larger(result->slope, 0) * unseen_shift(self->run, s, lifetime);
        self->is_stuck = unseen_shift(self->run, s, 1e4) > self->run->tol * larger(s, 1) &&
                         result->slope > 0 && fabs(result->value) < 3 * result->error;
        return;
    }
    /* Those kicks outweigh the axis's decay only if the mean is infinite. A sample that has met
     * none bounds their probability by 5 over its size. */
    self->is_stuck = false;
    double unmet = 5 / design_moves(effort);
    design glance = plan_effort(self, 1, self->first_moves);
    bool mean_is_infinite = false;
    if (result->value < 0 && -result->value < 4 * unmet &&
        !(know_variance(self, CHECK_BUDGET) && self->variance.value < 0) &&
        survey_sign(&self->sampler, 1, &glance, &mean_is_infinite) == ALPHACALC_OK &&
        mean_is_infinite) {
        result->error += unmet;
    }
}

static alphacalc_status refuse_effort(const setting *run)
{
    const char *help = period(&run->plan) > 1000
                           ? "shorten the cycle by keeping every tenth stepsize or so"
                           : "lower --b, or give the covariance's eigenvalues as --spectrum";
    return context_say(run->caller, ALPHACALC_INACCURATE,
                       "even the smallest populations would take too long: %s, or set --samples "
                       "to wait for them",
                       help);
}

static alphacalc_status evaluate(rate *base, double s, growth *result)
{
    population_rate *self = (population_rate *)base;
    if (s == 2 && know_variance(self, VARIANCE_BUDGET)) {
        *result = (growth){self->variance.value, 0, self->variance.error, 0, INFINITY};
        return ALPHACALC_OK;
    }
    if (!optimizer_is_plain(&self->run->sgd)) {
        return context_say(self->run->caller, s == 2 ? ALPHACALC_INACCURATE : ALPHACALC_BAD_INPUT,
                           "with %s, a spectrum or a table has only its exact second moment",
                           optimizer_option(&self->run->sgd));
    }
    design effort = plan_effort(self, s, self->moves);
    if (self->run->samples == 0 && design_moves(&effort) * self->move_cost > 2 * MOST_WORK) {
        return refuse_effort(self->run);
    }
    self->sampler.value_matters = base->value_matters;
    design glance = plan_effort(self, s, self->first_moves);
    alphacalc_status status = survey_all(&self->sampler, s, &effort, &glance, result);
    if (status == ALPHACALC_OK) {
        allow_for_slow_axes(self, s, &effort, result);
    }
    if (status == ALPHACALC_OK && know_variance(self, CHECK_BUDGET)) {
        /* The rising branch can lie below a negative bound. */
        if (base->value_matters || s < 2 || self->variance.value > 0) {
            check_convexity(self->variance, s, result);
        }
    }
    return status;
}

static bool refine(rate *base, double factor)
{
    population_rate *self = (population_rate *)base;
    design effort = plan_effort(self, 1, self->moves);
    double spent = larger(self->moves, design_moves(&effort));
    double most = MOST_WORK / self->move_cost;
    if (self->run->samples > 0 || self->is_stuck || 1.5 * spent > most) {
        return false;
    }
    self->moves = smaller(spent * larger(square(factor), 2), most);
    self->sampler.level++;
    return true;
}

/* Whether no run of batches can stretch any vector. The eigenvalues of a batch's mean a a^T lie
 * between 0, or the shortest |a|^2 on a line, and the longest. */
static bool provably_light(const setting *run)
{
    const features *rows = run->features;
    const schedule *plan = &run->plan;
    if (rows->count == 0) {
        return false;
    }
    if (plan->highest * rows->unit * rows->longest <= 2 * (1 + 4 * DBL_EPSILON)) {
        return true;
    }
    if (plan->law != LAW_CYCLE || rows->dimension > 1) {
        return false;
    }
    double log_stretch = 0;
    for (size_t j = 0; j < plan->states; j++) {
        double eta = schedule_step(plan, j) * rows->unit;
        log_stretch += schedule_weight(plan, j) *
                       log(larger(fabs(1 - eta * rows->shortest), fabs(1 - eta * rows->longest)));
    }
    return log_stretch <= 0;
}

/* Brackets the root with the smallest populations, and returns the upper end: below the root,
 * log lambda can be too flat for Newton's method. */
static double guess(rate *base)
{
    population_rate *self = (population_rate *)base;
    if (!optimizer_is_plain(&self->run->sgd)) {
        return 2;
    }
    if (provably_light(self->run)) {
        return INFINITY;
    }
    design effort = plan_effort(self, 1, larger(FEWEST_MOVES, self->first_moves / 4));
    effort.populations = 4;
    double low = 0;
    double high = INFINITY;
    double s = 2.5;
    if (design_moves(&effort) * self->move_cost > MOST_WORK / 16) {
        return s;
    }
    while (high > 1.1 * low && s > 0.05 && s < ALPHA_LIMIT) {
        bool past_root = false;
        if (survey_sign(&self->sampler, s, &effort, &past_root) != ALPHACALC_OK) {
            return s;
        }
        *(past_root ? &high : &low) = s;
        s = low == 0 ? s / 3 : isinf(high) ? 3 * s : sqrt(low * high);
    }
    return smaller(high, ALPHA_LIMIT);
}

static void destroy(rate *base)
{
    free(base);
}

alphacalc_status population_rate_open(const setting *run, rate **result)
{
    population_rate *self = calloc(1, sizeof *self);
    *result = (rate *)self;
    if (!self) {
        return context_no_memory(run->caller);
    }
    self->base = (rate){.evaluate = evaluate,
                        .refine = refine,
                        .guess = guess,
                        .destroy = destroy,
                        .sampled = true};
    self->run = run;
    self->move_cost = move_cost(run);
    self->first_moves = clamp(FIRST_WORK / self->move_cost, FEWEST_MOVES, FIRST_MOVES);
    self->moves = run->samples > 0 ? larger(run->samples, FEWEST_MOVES) : self->first_moves;

    self->sampler = (surveyor){.run = run, .pace = 1};
    self->variance.value = NAN;
    return ALPHACALC_OK;
}
