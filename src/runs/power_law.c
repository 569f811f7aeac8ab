/* Where the power law has set in, log P + a log w is level. What it still drifts beyond a level is
 * taken to be at most what it drifted over the last doubling of the distance, as it is if the
 * correction falls like 1 / distance or faster. For isotropic data it falls like the square of
 * that. */
#include "runs/power_law.h"

#include "core/numeric.h"

/* The stretch that is looked at spans at least this ratio in the square, and in the chance. */
#define LEAST_RATIO 4.
#define LEAST_FALL 10.

/* It begins below this chance, and the sample must reach this many times deeper than that. */
#define TAIL_CHANCE 0.1
#define SEEN_BEYOND 100.

/* The largest error of log P at which the law is taken to hold. */
#define LOOSEST 0.7

#define ONSET_SHARE 0.1

/* A level's wait is compared with the share above it once this many runs passed it. */
#define ENOUGH_PASSAGES 40.

/* In one burn-in, a run can climb to a level of this depth. */
#define BURN_IN_DEPTH 7.

/* Levels are looked at this many bins apart. */
enum { STRIDE = OCTAVE_BINS / 4, LEVELS = BINS / STRIDE };

static double log_edge(const power_law *self, size_t bin)
{
    return log(bin_edge(self->sample->counts, self->sample->kind, bin));
}

static alphacalc_estimate log_of(quantity result)
{
    double value = log(result.at.value);
    return (alphacalc_estimate){
        value, larger(value - log(result.known.low), log(result.known.high) - value)};
}

/* How far the law at a level lies above the power law through the anchor. */
static alphacalc_estimate deviation(const power_law *self, const alphacalc_estimate *log_chances,
                                    size_t anchor, size_t level)
{
    double rise = log_edge(self, level * STRIDE) - log_edge(self, anchor * STRIDE);
    return (alphacalc_estimate){log_chances[level].value - log_chances[anchor].value +
                                    self->a.value * rise,
                                log_chances[level].error + self->a.error * fabs(rise)};
}

static double error_at(const power_law *self, const alphacalc_estimate *log_chances, size_t first,
                       size_t anchor, size_t count)
{
    double drift = 0;
    for (size_t level = first; level < anchor; level++) {
        alphacalc_estimate off = deviation(self, log_chances, anchor, level);
        drift = larger(drift, fabs(off.value) + off.error);
    }
    double error = log_chances[anchor].error + hypot(drift, log_chances[anchor].error);
    for (size_t level = anchor + 1; level < count; level++) {
        alphacalc_estimate off = deviation(self, log_chances, anchor, level);
        error = larger(error, 2 * (fabs(off.value) - off.error));
    }
    return error;
}

power_law power_law_fit(const sampled_shares *sample, alphacalc_estimate a)
{
    power_law best = {sample, a, .log_chance = {NAN, LOOSEST}};
    alphacalc_estimate log_chances[LEVELS] = {{0, 0}};
    size_t count = 1;
    for (; count < LEVELS && count * STRIDE <= sample->last_well_seen && !isnan(a.value); count++) {
        log_chances[count] = log_of(share_from_bin(sample, count * STRIDE));
    }
    double octaves = larger(log2(LEAST_RATIO), log2(LEAST_FALL) / a.value);
    size_t span = (size_t)smaller(ceil(octaves * OCTAVE_BINS / STRIDE), LEVELS);
    for (size_t first = 1; first + span < count; first++) {
        double depth = log_chances[first].value;
        if (depth < log(TAIL_CHANCE) && log_chances[count - 1].value < depth - log(SEEN_BEYOND)) {
            double error = error_at(&best, log_chances, first, first + span, count);
            if (error < best.log_chance.error) {
                best = (power_law){sample,
                                   a,
                                   true,
                                   first * STRIDE,
                                   (first + span) * STRIDE,
                                   {log_chances[first + span].value, error}};
            }
        }
    }
    return best;
}

alphacalc_estimate power_law_log_chance(const power_law *self, double log_square)
{
    double rise = log_square - log_edge(self, self->anchor);
    return (alphacalc_estimate){self->log_chance.value - self->a.value * rise,
                                self->log_chance.error + self->a.error * fabs(rise)};
}

quantity power_law_onset(const power_law *self)
{
    const sampled_shares *sample = self->sample;
    size_t within = BINS;
    bool is_within = self->log_chance.error < log1p(ONSET_SHARE);
    size_t bin = self->anchor;
    for (; bin > 0; bin -= STRIDE / 4) {
        quantity seen = share_from_bin(sample, bin);
        alphacalc_estimate law = power_law_log_chance(self, log_edge(self, bin));
        interval ratio = {seen.known.low / exp(law.value + law.error),
                          seen.known.high / exp(law.value - law.error)};
        if (ratio.high < 1 - ONSET_SHARE || ratio.low > 1 + ONSET_SHARE) {
            break;
        }
        is_within &= ratio.low > 1 - ONSET_SHARE && ratio.high < 1 + ONSET_SHARE;
        within = is_within ? bin : within;
    }
    interval known = {bin_edge(sample->counts, sample->kind, bin),
                      bin_edge(sample->counts, sample->kind, within)};
    return quantity_within(sqrt(known.low) * sqrt(known.high), known);
}

static bool is_sharper(quantity offered, quantity held)
{
    bool agree = offered.known.low <= held.known.high && held.known.low <= offered.known.high;
    return agree && (!quantity_has_value(held) ||
                     offered.known.high * held.known.low < held.known.high * offered.known.low);
}

/* The log of the mean number of steps in an excursion above a high level, or NaN. */
static alphacalc_estimate log_cluster(const power_law *self)
{
    const run_counts *counts = self->sample->counts;
    for (size_t octave = OCTAVES; octave-- > 0 && octave * OCTAVE_BINS >= self->first;) {
        const passages *passed = &counts->of_octaves[self->sample->kind][octave];
        if (passed->late >= ENOUGH_PASSAGES && passed->early < counts->runs / 2) {
            alphacalc_estimate wait = log_of(settled_wait(counts, passed));
            alphacalc_estimate share = log_of(share_from_bin(self->sample, octave * OCTAVE_BINS));
            return (alphacalc_estimate){wait.value + share.value, hypot(wait.error, share.error)};
        }
    }
    return (alphacalc_estimate){NAN, NAN};
}

void power_law_extend(const power_law *self, double threshold, law_level *level)
{
    const run_counts *counts = self->sample->counts;
    const regression *problem = counts->problem;
    alphacalc_estimate log_chance = power_law_log_chance(self, log(threshold));
    quantity chance = quantity_exp(quantity_near(log_chance.value, log_chance.error));
    if (log(threshold) <= log_edge(self, self->anchor) || !is_sharper(chance, level->probability)) {
        return;
    }
    level->probability = chance;
    level->is_extrapolated = true;

    /* A run that starts in the tail may pass the level on its way down. */
    alphacalc_estimate cluster = log_cluster(self);
    double start = problem->starts_at_ridge ? 0 : square(problem->run->start) * problem->rows->unit;
    if (isnan(cluster.value) || !counts->settling.has_mixed ||
        log(start) > log_edge(self, self->first)) {
        return;
    }
    quantity settled = quantity_exp(
        quantity_near(cluster.value - log_chance.value, hypot(cluster.error, log_chance.error)));
    double climb = counts->settling.steps * larger(-log_chance.value / BURN_IN_DEPTH, 1);
    quantity wait = quantity_within(settled.at.value,
                                    (interval){settled.known.low, settled.known.high + climb});
    level->wait = is_sharper(wait, level->wait) ? wait : level->wait;
    double steps = problem->run->iterations;
    if (steps > 0 && isfinite(steps)) {
        interval known = {-expm1(-larger(steps - climb, 0) / settled.known.high),
                          -expm1(-steps / settled.known.low)};
        quantity risk =
            quantity_within(known.low > 0 ? -expm1(-steps / settled.at.value) : NAN, known);
        bool is_tighter = known.high < level->risk.known.high && !quantity_has_value(level->risk);
        level->risk =
            is_tighter || (known.low > 0 && is_sharper(risk, level->risk)) ? risk : level->risk;
    }
}
