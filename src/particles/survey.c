#include "particles/survey.h"

#include "core/numeric.h"
#include "core/random.h"
#include "features/variance.h"
#include "model/setting.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <omp.h>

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

static alphacalc_status survey(surveyor *self, double s, start_kind start, const design *effort,
                               growth *result)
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
            context_progress(run->caller, (double)(k + 1) / (double)count);
        }
    }
    habitat_free(&home);
    if (!fits) {
        return context_no_memory(run->caller);
    }
    *result = summarize(counts, effort, s);
    self->alignment = average(&counts->alignment, count).value;
    if (result->slope > result->slope_error) {
        self->pace = s * result->slope;
    }
    if (!isfinite(result->value + result->error)) {
        return context_say(run->caller, ALPHACALC_INACCURATE,
                           "a step overflows at s = %g: is --eta on the scale of the data?", s);
    }
    return ALPHACALC_OK;
}

/* The rate of the fast directions. If a table's populations end up away from its long rows, they
 * may have lost them by chance. Both runs then estimate the same, and both err on the low side. */
static alphacalc_status survey_fast(surveyor *self, double s, const design *effort, growth *result)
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

static alphacalc_status check_bulk(surveyor *self, double s, const design *effort,
                                   const design *glance, growth *result)
{
    growth bulk = *result;
    alphacalc_status status = survey(self, s, START_BULK, glance, &bulk);
    if (status == ALPHACALC_OK && is_rival(&bulk, result) &&
        design_moves(effort) > 1.5 * design_moves(glance)) {
        status = survey(self, s, START_BULK, effort, &bulk);
    }
    if (is_rival(&bulk, result) && !prefer_higher(&bulk, result)) {
        result->slope_error = result->slope - bulk.slope;
    }
    return status;
}

/* An axis can be so slow that a step along it is lost in rounding. If nothing else shows, its rate
 * is that of the mean step. */
static alphacalc_status survey_slow(surveyor *self, double s, const design *effort, growth *result)
{
    alphacalc_status status = survey(self, s, START_SLOW, effort, result);
    double order = s > 0 ? s : 1;
    double slowest = slowest_decay(self->run);
    if (status == ALPHACALC_OK && slowest < UNRESOLVED_DECAY &&
        larger(fabs(result->value), result->error) < 2 * larger(order, 1) * UNRESOLVED_DECAY) {
        *result =
            (growth){-order * slowest, 0, order * slowest / 2, s > 0 ? -slowest : 0, slowest / 2};
    }
    return status;
}

/* The slowest axis shrinks, so it has a say only once the others surely shrink too. If their own
 * populations have sunk towards it, it is simply the better start. A search is better served by the
 * rising rate, which has the same sign. */
alphacalc_status survey_all(surveyor *self, double s, const design *effort, const design *glance,
                            growth *result)
{
    if (s == 0) {
        return survey_slow(self, s, effort, result);
    }
    alphacalc_status status = survey_fast(self, s, effort, result);
    if (status == ALPHACALC_OK && may_have_bulk(self->run, s) &&
        result->value < 4 * result->error) {
        status = check_bulk(self, s, effort, glance, result);
    }
    bool sunk = result->slope < 0;
    bool points_to_root = result->slope > result->slope_error && !self->value_matters;
    if (status == ALPHACALC_OK && !points_to_root && (sunk || result->value + result->error < 0)) {
        growth slow = *result;
        status = survey_slow(self, s, effort, &slow);
        if (prefer_higher(&slow, result) && sunk) {
            result->error = slow.error;
        }
    }
    return status;
}

static bool looks_past_root(const growth *found)
{
    return found->value > found->error / 3 && found->slope > 0;
}

alphacalc_status survey_sign(surveyor *self, double s, const design *effort, bool *past_root)
{
    growth found = {0};
    alphacalc_status status = survey_fast(self, s, effort, &found);
    if (status == ALPHACALC_OK && !looks_past_root(&found) && may_have_bulk(self->run, s)) {
        status = survey(self, s, START_BULK, effort, &found);
    }
    *past_root = looks_past_root(&found);
    return status;
}
