/* log lambda(s) from independent populations, with an error that includes their bias. */
#include "population/features.h"

#include "core/numeric.h"
#include "core/random.h"
#include "population/population.h"
#include "population/variance.h"
#include "problem/problem.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <omp.h>
#include <stdlib.h>

/* Effort is counted in moves: one step of one member. Work is roughly in nanoseconds. */
#define FIRST_WORK 6e7
#define MOST_WORK 4e10
#define FEWEST_MOVES 12288.
#define FIRST_MOVES 98304.

/* Multiplications allowed for lambda(2) when it is asked for, and when it only serves as a check.
 */
#define VARIANCE_BUDGET 2e11
#define CHECK_BUDGET 3e8

enum { MOST_POPULATIONS = 32, FEWEST_MEMBERS = 32 };

typedef struct {
    rate base;
    const setting *run;
    double move_cost, first_moves, moves;

    double pace;      /* s times the slope, where log lambda was last seen to rise */
    double alignment; /* of the last populations */
    uint64_t level;
    double variance_budget; /* the most that has been tried */
    alphacalc_estimate variance;
} population_rate;

typedef struct {
    size_t populations;
    lifespan span;
} design;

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
    double balanced = sqrt(share / 3 * larger(0.1 / self->pace, 1));
    return larger(balanced, plan->law == LAW_CHAIN ? (double)plan->states : 0);
}

/* A cycle is measured over whole periods. At s = 0 nothing is resampled, and few members do. */
static design plan_effort(const population_rate *self, double s, double moves)
{
    double cycle = period(&self->run->plan);
    double populations = moves < FIRST_MOVES / 2 ? 8 : moves < 8 * FIRST_MOVES ? 16 : 32;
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

static double design_moves(const design *effort)
{
    const lifespan *span = &effort->span;
    return (double)(effort->populations * span->members) *
           (double)(span->warm_up + span->probe + span->measured);
}

/* The mean of one member of `census`, and its standard error. */
static alphacalc_estimate average(const double *first, size_t count)
{
    size_t stride = sizeof(census) / sizeof(double);
    return (alphacalc_estimate){gsl_stats_mean(first, stride, count),
                                gsl_stats_sd(first, stride, count) / sqrt((double)count)};
}

/* Besides noise, the error holds
 *   bias       The product of a population's mean weights has none, so its log is low by half its
 *              variance. That is also added to the value.
 *   collapse   Once a few members hold all the weight, the variance no longer tells the bias.
 *   unsettled  A drift that noise does not explain.
 *   unseen     A drift too slow to show in so short a life. */
static growth summarize(const census *counts, const design *effort, double s)
{
    size_t count = effort->populations;
    const lifespan *span = &effort->span;
    double quantile = gsl_cdf_tdist_Pinv(0.995, (double)count - 1);
    alphacalc_estimate value = average(&counts->value, count);
    alphacalc_estimate drift = average(&counts->drift, count);
    double unsettled = larger(fabs(drift.value) - 1.5 * drift.error, 0);
    growth result = {.value = value.value,
                     .error = quantile * value.error + unsettled,
                     .rounding = 8 * DBL_EPSILON * (larger(s, 1) + fabs(value.value))};
    if (s > 0) {
        alphacalc_estimate slope = average(&counts->slope, count);

        double bias = smaller((double)(span->measured * count) * square(value.error) / 2, 1);
        double crowding = average(&counts->crowding, count).value;
        double collapse = larger(crowding - log((double)span->members / 8), 0);
        double pace = s * larger(slope.value, 0);
        double unseen = pace / 4 * exp(-2 * (double)(span->warm_up + span->probe) * pace);
        result.value += bias;
        result.error += bias + collapse + unseen;
        result.slope = slope.value;
        result.slope_error = quantile * slope.error;
    }
    return result;
}

static alphacalc_status survey(population_rate *self, double s, start_kind start,
                               const design *effort, growth *result)
{
    const setting *run = self->run;
    uint64_t seed = random_derive(run->seed, START_KINDS * self->level + start);
    census counts[MOST_POPULATIONS];
    habitat home;
    bool fits = habitat_init(&home, run, s, start, seed);
    size_t count = fits ? effort->populations : 0;
#pragma omp parallel for num_threads(run->threads) schedule(dynamic) reduction(&& : fits)
    for (size_t k = 0; k < count; k++) {
        fits = fits && population_follow(&home, &effort->span, seed, k, &counts[k]);
        if (omp_get_thread_num() == 0) {
            problem_progress(run->problem, (double)(k + 1) / (double)count);
        }
    }
    habitat_free(&home);
    if (!fits) {
        return problem_no_memory(run->problem);
    }
    *result = summarize(counts, effort, s);
    self->alignment = average(&counts->alignment, count).value;
    if (result->slope > result->slope_error) {
        self->pace = s * result->slope;
    }
    if (!isfinite(result->value + result->error)) {
        return problem_say(run->problem, ALPHACALC_INACCURATE,
                           "a step overflows at s = %g: is --eta on the scale of the data?", s);
    }
    return ALPHACALC_OK;
}

/* The rate of the fast directions. If a table's populations end up away from its long rows, they
 * may have lost them by chance. Both runs then estimate the same, and both err on the low side. */
static alphacalc_status survey_fast(population_rate *self, double s, const design *effort,
                                    growth *result)
{
    const setting *run = self->run;
    const features *rows = run->features;
    alphacalc_status status = survey(self, s, START_FAST, effort, result);
    if (status == ALPHACALC_OK && s > 2 && run->plan.highest * rows->unit * rows->longest > 2 &&
        self->alignment < 0.4) {
        growth aligned = *result;
        status = survey(self, s, START_ALIGNED, effort, &aligned);
        if (aligned.value - aligned.error > result->value - result->error) {
            *result = aligned;
        }
    }
    return status;
}

/* log lambda is the highest of the rates of the kinds of direction, and at a large s it all but
 * kinks where two cross. The bulk is a rival if its rate is a much flatter one that may have passed
 * 0: the root could then lie far below a zero of the fast rate. */
static bool is_rival(const growth *bulk, const growth *fast)
{
    double steepest = bulk->slope + bulk->slope_error;
    return bulk->value + bulk->error > 0 && steepest > 0 && steepest < fast->slope / 3;
}

static bool may_have_bulk(const setting *run, double s)
{
    return s > 3 && run->features->middle > 2;
}

/* Takes the other rate if it is surely the higher, but keeps the room that the first leaves. */
static bool prefer_higher(const growth *other, growth *result)
{
    double ceiling = result->value + result->error;
    bool higher = other->value - other->error > result->value - result->error;
    if (higher) {
        *result = *other;
        result->error = larger(other->error, ceiling - other->value);
    }
    return higher;
}

static alphacalc_status check_bulk(population_rate *self, double s, const design *effort,
                                   growth *result)
{
    design glance = plan_effort(self, s, self->first_moves);
    growth bulk = *result;
    alphacalc_status status = survey(self, s, START_BULK, &glance, &bulk);
    if (status == ALPHACALC_OK && is_rival(&bulk, result) && self->moves > self->first_moves) {
        status = survey(self, s, START_BULK, effort, &bulk);
    }
    if (is_rival(&bulk, result) && !prefer_higher(&bulk, result)) {
        result->slope_error = result->slope - bulk.slope;
    }
    return status;
}

/* The slowest axis shrinks, so it has a say only once the others surely shrink too. If their own populations have sunk towards it, it is simply the better start. */
static alphacalc_status survey_all(population_rate *self, double s, const design *effort,
                                   growth *result)
{
    alphacalc_status status = survey_fast(self, s, effort, result);
    if (status == ALPHACALC_OK && may_have_bulk(self->run, s) &&
        result->value < 4 * result->error) {
        status = check_bulk(self, s, effort, result);
    }
    bool sunk = result->slope < 0;
    if (status == ALPHACALC_OK && (sunk || result->value + result->error < 0)) {
        growth slow = *result;
        status = survey(self, s, START_SLOW, effort, &slow);
        if (prefer_higher(&slow, result) && sunk) {
            result->error = slow.error;
        }
    }
    return status;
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

static alphacalc_status refuse_effort(const setting *run)
{
    const char *help = period(&run->plan) > 1000
                           ? "shorten the cycle by keeping every tenth stepsize or so"
                           : "lower --b, or give the covariance's eigenvalues as --spectrum";
    return problem_say(run->problem, ALPHACALC_INACCURATE,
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
    design effort = plan_effort(self, s, self->moves);
    if (self->run->samples == 0 && design_moves(&effort) * self->move_cost > 2 * MOST_WORK) {
        return refuse_effort(self->run);
    }
    alphacalc_status status =
        s > 0 ? survey_all(self, s, &effort, result) : survey(self, s, START_SLOW, &effort, result);
    if (status == ALPHACALC_OK && know_variance(self, CHECK_BUDGET)) {
        check_convexity(self->variance, s, result);
    }
    return status;
}

static bool refine(rate *base, double factor)
{
    population_rate *self = (population_rate *)base;
    design effort = plan_effort(self, 1, self->moves);
    double spent = larger(self->moves, design_moves(&effort));
    double most = MOST_WORK / self->move_cost;
    if (self->run->samples > 0 || 1.5 * spent > most) {
        return false;
    }
    self->moves = smaller(spent * larger(square(factor), 2), most);
    self->level++;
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

static bool looks_past_root(const growth *found)
{
    return found->value > found->error / 3 && found->slope > 0;
}

/* Brackets the root with the smallest populations, and returns the upper end: below the root,
 * log lambda can be too flat for Newton's method. */
static double guess(rate *base)
{
    population_rate *self = (population_rate *)base;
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
        growth found = {0};
        alphacalc_status status = survey_fast(self, s, &effort, &found);
        if (status == ALPHACALC_OK && !looks_past_root(&found) && may_have_bulk(self->run, s)) {
            status = survey(self, s, START_BULK, &effort, &found);
        }
        if (status != ALPHACALC_OK) {
            return s;
        }
        *(looks_past_root(&found) ? &high : &low) = s;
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
        return problem_no_memory(run->problem);
    }
    self->base = (rate){evaluate, refine, guess, destroy, true};
    self->run = run;
    self->move_cost = move_cost(run);
    self->first_moves = clamp(FIRST_WORK / self->move_cost, FEWEST_MOVES, FIRST_MOVES);
    self->moves = run->samples > 0 ? larger(run->samples, FEWEST_MOVES) : self->first_moves;

    self->pace = 1;
    self->variance.value = NAN;
    return ALPHACALC_OK;
}
