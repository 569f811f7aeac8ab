/* The stationary law for isotropic data without momentum or decay, in the user's units. */
#include "models/isotropic/law/constant.h"
#include "models/isotropic/law/passage.h"
#include "models/isotropic/law/profile.h"
#include "models/isotropic/model.h"

#include "linalg/dense.h"

#include <stdlib.h>

/* The relative accuracy of chances and of the constant: by default, and at either end of --tol. */
#define DEFAULT_TOLERANCE 1e-6
#define FINEST_TOLERANCE 1e-8
#define ROUGH_TOLERANCE 1e-3

/* Depths are minus the log of a chance. The first look goes no deeper than SHALLOW. The second, for
 * the onset and for levels that it left open, goes to DEEP: a chance of 1e-50. */
#define SHALLOW 38.
#define DEEP 116.

/* It is taken if the first had fewer nodes, and fewer rows of kernels, than these. */
enum { CHEAP_NODES = 320, CHEAP_ROWS = 6000 };

/* The power law has set in where the chance is within this share of it from there on, as seen over
 * at least ONSET_REACH in log q. That is more than the period of a tail that rests on single jumps.
 */
#define ONSET_SHARE 0.1
#define ONSET_REACH 3.

typedef struct {
    const setting *run;
    stationary_law *law;
    double log_unit; /* of the distance: |x| = r exp(log_unit) */
    double tolerance;
    profile near, deep;
    const profile *deepest;
    bool has_onset;
    double deviation; /* from the power law, at most, past the deepest rung */
} study;

static double log_q_of(const study *self, const law_level *level)
{
    return level->kind == OF_LOSS ? log(larger(level->value - 1, 0))
                                  : 2 * (log(level->value) - self->log_unit);
}

static quantity distance_at(const study *self, quantity log_q)
{
    alphacalc_estimate at = {log_q.at.value / 2 + self->log_unit, 0};
    interval known = {log_q.known.low / 2 + self->log_unit, log_q.known.high / 2 + self->log_unit};
    return quantity_exp((quantity){at, known});
}

static const rung *last_rung(const profile *found)
{
    return &found->rungs[found->rung_count - 1];
}

/* The first rung from which the power law holds within ONSET_SHARE. */
static size_t first_rung_within(const profile *found, double log_constant)
{
    size_t first = found->rung_count;
    while (first > 0 &&
           fabs(expm1(profile_deviation(found, log_constant, first - 1))) < ONSET_SHARE) {
        first--;
    }
    return first;
}

static void find_onset(study *self, const profile *found)
{
    alphacalc_estimate log_constant = self->near.log_constant;
    double a = found->a.value;
    size_t first = first_rung_within(found, log_constant.value);
    double end = last_rung(found)->log_q;
    self->deepest = found;
    self->has_onset = first < found->rung_count && found->rungs[first].log_q + ONSET_REACH <= end;
    if (!self->has_onset) {
        double least = first > 0 ? found->rungs[first - 1].log_q : -INFINITY;
        self->law->onset = distance_at(self, quantity_between(least, INFINITY));
        return;
    }
    /* Below the first rung the chance is near 1, and the power law passes it. */
    interval within = {first > 0 ? found->rungs[first - 1].log_q : (log_constant.value - 1) / a,
                       found->rungs[first].log_q};
    bool is_above = first > 0 && profile_deviation(found, log_constant.value, first - 1) > 0;
    double height = log_constant.value + log1p(is_above ? ONSET_SHARE : -ONSET_SHARE);
    double log_q = survival_crossing(&found->tail, height, a, within);
    alphacalc_estimate chance = profile_chance(found, log_q);
    double nudge = (within.high - within.low) / 1000;
    double slope = log(survival_at(&found->tail, log_q + nudge) / chance.value) / nudge + a;
    double doubt = chance.error / chance.value + log_constant.error + found->a.error * fabs(log_q);
    self->law->onset = distance_at(self, quantity_near(log_q, 2 * doubt / fabs(slope)));
    self->deviation = 0;
    for (size_t i = found->rung_count; i-- > 0 && found->rungs[i].log_q >= end - ONSET_REACH;) {
        alphacalc_estimate at = found->rungs[i].chance;
        self->deviation =
            larger(self->deviation,
                   fabs(profile_deviation(found, log_constant.value, i)) + at.error / at.value);
    }
}

/* Roughly the depth at which an inverse gamma law shows its onset. */
static double onset_depth(double a)
{
    return a * (log(10 * a + 10) + ONSET_REACH + 1);
}

static bool may_show_onset(double a)
{
    return a * (log(a) + ONSET_REACH) < DEEP;
}

static alphacalc_status look_deeper(study *self, double log_level)
{
    double a = self->near.a.value;
    bool knows_constant = !isnan(self->near.log_constant.value);
    bool is_open =
        log_level > last_rung(&self->near)->log_q &&
        (self->run->start > 0 || !(self->has_onset && self->deviation < ROUGH_TOLERANCE));
    bool may_find_onset = knows_constant && !self->has_onset && may_show_onset(a);
    const scale_law *first = &self->near.law;
    bool is_cheap = first->grid.size < CHEAP_NODES &&
                    first->grid.size * first->graph.stages * first->graph.width < CHEAP_ROWS;
    if (!is_cheap || (!is_open && !may_find_onset)) {
        return ALPHACALC_OK;
    }
    alphacalc_status status = profile_solve(
        &self->deep, (profile_goal){DEEP, -INFINITY, ROUGH_TOLERANCE, .is_optional = true});
    bool has_rungs = (status == ALPHACALC_OK || status == ALPHACALC_INACCURATE) &&
                     last_rung(&self->deep)->log_q > last_rung(&self->near)->log_q;
    self->deepest = has_rungs ? &self->deep : self->deepest;
    if (has_rungs && knows_constant) {
        find_onset(self, &self->deep);
    }
    return status == ALPHACALC_NO_MEMORY ? status : ALPHACALC_OK;
}

/* Returns whether it is as accurate as is promised. */
static bool find_chance(const study *self, double log_q, quantity *result)
{
    const profile *found = log_q <= last_rung(&self->near)->log_q ? &self->near : self->deepest;
    alphacalc_estimate last = last_rung(found)->chance;
    *result = quantity_between(0, last.value + last.error);
    if (log_q <= last_rung(found)->log_q) {
        alphacalc_estimate chance = profile_chance(found, log_q);
        *result = quantity_near(chance.value, chance.error);
        result->known.high = smaller(result->known.high, 1);
    }
    if (self->has_onset && log_q > last_rung(self->deepest)->log_q - ONSET_REACH) {
        alphacalc_estimate a = found->a;
        alphacalc_estimate log_constant = self->near.log_constant;
        quantity by_power = quantity_exp(
            quantity_near(log_constant.value - a.value * log_q,
                          2 * (log_constant.error + self->deviation) + a.error * fabs(log_q)));
        *result = by_power.at.error > result->at.error ? *result : by_power;
    }
    if (result->known.high < LEAST_PROMISED ||
        result->at.error <= self->tolerance * result->at.value) {
        return true;
    }
    result->at = no_quantity.at;
    return false;
}

/* Past the first look, waits are only bounded: a run from 0 is at every step less likely to be
 * above a level than a stationary one. That fails for another start, so the second look serves if
 * it can. */
static alphacalc_status bound_passage(const study *self, double log_q, law_level *level)
{
    const setting *run = self->run;
    const profile *found = self->deepest;
    double chance = level->probability.known.high;
    double phases = (double)found->law.graph.states;
    double least_wait = smaller(1 / (2 * chance) - phases, DBL_MAX / 2);
    double most_risk = (run->iterations + phases) * chance;
    alphacalc_status status = ALPHACALC_OK;
    if (run->start > 0) {
        double last = last_rung(found)->log_q;
        status = first_passage(run, &found->tail, &found->plan, found->a.value,
                               smaller(log_q, last), &level->wait, &level->risk);
        if (log_q <= last) {
            return status;
        }
        /* A run passes a lower level first. */
        least_wait = level->wait.known.low;
        most_risk = level->risk.known.high;
        status = status == ALPHACALC_OK && least_wait * LEAST_PROMISED < 1 ? ALPHACALC_INACCURATE
                                                                           : status;
    }
    level->wait = quantity_between(larger(least_wait, 1), INFINITY);
    level->risk =
        isfinite(run->iterations) ? quantity_between(0, smaller(most_risk, 1)) : no_quantity;
    return status;
}

static alphacalc_status answer_level(const study *self, law_level *level)
{
    const setting *run = self->run;
    const profile *found = &self->near;
    double log_q = log_q_of(self, level);
    if (log_q == -INFINITY) {
        level->probability = level->wait = quantity_near(1, 0);
        level->risk =
            isfinite(run->iterations) ? quantity_near(run->iterations > 0, 0) : no_quantity;
        return ALPHACALC_OK;
    }
    bool is_accurate = find_chance(self, log_q, &level->probability);
    alphacalc_status status = log_q > last_rung(found)->log_q
                                  ? bound_passage(self, log_q, level)
                                  : first_passage(run, &found->tail, &found->plan, found->a.value,
                                                  log_q, &level->wait, &level->risk);
    return status == ALPHACALC_OK && !is_accurate ? ALPHACALC_INACCURATE : status;
}

static void report_law(const study *self)
{
    stationary_law *law = self->law;
    for (size_t i = 0; i < QUANTILES; i++) {
        alphacalc_estimate log_q = self->near.log_quantiles[i];
        quantity of_q = quantity_near(log_q.value, log_q.error);
        law->quantiles[OF_DISTANCE][i] = distance_at(self, of_q);
        law->quantiles[OF_LOSS][i] =
            quantity_exp((quantity){{log_add(0, log_q.value), 0},
                                    {log_add(0, of_q.known.low), log_add(0, of_q.known.high)}});
    }
    law->curve.kind = OF_DISTANCE;
    for (size_t i = 0; i < self->near.rung_count; i++) {
        law->curve.at[i] = exp(self->near.rungs[i].log_q / 2 + self->log_unit);
        law->curve.chance[i] = self->near.rungs[i].chance.value;
    }
    law->curve.count = self->near.rung_count;
}

/* Returns the cause if it is not as accurate as is promised, or NULL. */
static const char *report_constant(const study *self)
{
    alphacalc_estimate alpha = self->law->alpha;
    alphacalc_estimate found = self->near.log_constant;
    quantity *result = &self->law->log_constant;
    if (isnan(alpha.value)) {
        return NULL;
    }
    if (isnan(found.value)) {
        *result = quantity_between(-INFINITY, INFINITY);
        self->law->onset = quantity_between(0, INFINITY);
        return constant_is_affordable(&self->near.law.graph, alpha.value / 2)
                   ? "the constant"
                   : "the constant, as alpha is too large for it";
    }
    *result = quantity_near(found.value + alpha.value * self->log_unit,
                            found.error + alpha.error * fabs(self->log_unit));
    result->at = found.error <= self->tolerance ? result->at : no_quantity.at;
    return found.error <= self->tolerance ? NULL : "the constant";
}

static alphacalc_status conduct(study *self)
{
    stationary_law *law = self->law;
    double log_level = -INFINITY;
    for (size_t i = 0; i < law->level_count; i++) {
        log_level = larger(log_level, log_q_of(self, &law->levels[i]));
    }
    double a = self->near.a.value;
    alphacalc_status status = profile_solve(
        &self->near, (profile_goal){may_show_onset(a) ? smaller(onset_depth(a), SHALLOW) : 0,
                                    log_level, self->tolerance, isfinite(a), false});
    if (status == ALPHACALC_NONE || status == ALPHACALC_NO_MEMORY) {
        return status;
    }
    self->deepest = &self->near;
    if (!isnan(self->near.log_constant.value)) {
        find_onset(self, &self->near);
    }
    report_law(self);
    const char *cause = report_constant(self);
    status = look_deeper(self, log_level);
    for (size_t i = 0; status != ALPHACALC_NO_MEMORY && i < law->level_count; i++) {
        status = answer_level(self, &law->levels[i]);
        cause = status == ALPHACALC_INACCURATE ? "a level" : cause;
    }
    if (status == ALPHACALC_NO_MEMORY || !cause) {
        return status;
    }
    return context_say(self->run->caller, ALPHACALC_INACCURATE, "%s for %s",
                       context_seconds_left(self->run->caller) > 0 ? "the accuracy was not reached"
                                                                   : "the --budget ran out",
                       cause);
}

static bool takes(const setting *run)
{
    return run->sgd.decay == 0 && graph_takes(&run->plan);
}

static alphacalc_status solve(const setting *run, stationary_law *law)
{
    alphacalc_status status = dense_load(run->caller);
    study *self = status == ALPHACALC_OK ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        return status == ALPHACALC_OK ? context_no_memory(run->caller) : status;
    }
    self->run = self->near.run = self->deep.run = run;
    self->law = law;
    self->log_unit = log(run->noise) - log(run->sigma);
    self->tolerance = run->options[OPTION_TOL].given
                          ? clamp(run->tol, FINEST_TOLERANCE, ROUGH_TOLERANCE)
                          : DEFAULT_TOLERANCE;
    self->near.a = self->deep.a =
        isnan(law->alpha.value) ? (alphacalc_estimate){INFINITY, 0}
                                : (alphacalc_estimate){law->alpha.value / 2, law->alpha.error / 2};
    status = conduct(self);
    profile_free(&self->near);
    profile_free(&self->deep);
    free(self);
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(run->caller) : status;
}

const model_law isotropic_law = {takes, solve};
