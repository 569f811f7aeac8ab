#include "runs/shares.h"

#include "core/numeric.h"
#include "runs/confidence.h"

/* So many groups show what a level's clusters are like. */
enum { WELL_SEEN = 24 };

/* The square of Student's quantile for the groups, over the normal one. */
#define STUDENT 1.064

/* Over the counted steps, at most this share is left of what the pilots had left of their start. */
#define STILL_LEFT 0.25

/* The time in which a settled run forgets where it was, as a share of the burn-in. */
#define RELAXATION 0.25

typedef struct {
    double sum, variance, largest; /* the last is the most that one group lies above the mean */
    size_t seen;
} spread;

static spread spread_of(const double counts[RUN_GROUPS], double from, double sign)
{
    spread found = {0};
    for (size_t g = 0; g < RUN_GROUPS; g++) {
        found.sum += from + sign * counts[g];
        found.seen += from + sign * counts[g] > 0;
    }
    for (size_t g = 0; g < RUN_GROUPS; g++) {
        double deviation = from + sign * counts[g] - found.sum / RUN_GROUPS;
        found.variance += STUDENT * square(deviation) * RUN_GROUPS / (RUN_GROUPS - 1);
        found.largest = larger(found.largest, deviation);
    }
    return found;
}

static spread spread_from_bin(const run_counts *counts, observable kind, size_t bin)
{
    double groups[RUN_GROUPS];
    counts_from_bin(counts, kind, bin, groups);
    return spread_of(groups, 0, 1);
}

sampled_shares shares_of(const run_counts *counts, observable kind)
{
    size_t bin = 0;
    for (size_t step = BINS / 2; step > 0; step /= 2) {
        bin += spread_from_bin(counts, kind, bin + step).seen >= WELL_SEEN ? step : 0;
    }
    return (sampled_shares){counts, kind, bin,
                            larger(spread_from_bin(counts, kind, bin).largest, 1)};
}

static bool has_settled(const sampled_shares *self)
{
    return isfinite(self->counts->settling.remains);
}

static bool has_level_hazard(const sampled_shares *self)
{
    return has_settled(self) && self->counts->settling.has_mixed;
}

/* Where few groups were above the level, or below it, their own clusters may be small by chance. An
 * observable that has not settled is still on its way up from the optimum. */
static quantity share_of_groups(const sampled_shares *self, const double groups[RUN_GROUPS],
                                size_t bin)
{
    const run_counts *counts = self->counts;
    double total = counts->steps * RUN_GROUPS;
    spread above = spread_of(groups, 0, 1);
    bool is_common = above.sum > total / 2;
    spread rare = is_common ? spread_of(groups, counts->steps, -1) : above;
    double usual = is_common ? RELAXATION * counts->settling.steps : self->cluster;
    interval known = cluster_interval(rare.sum, rare.variance,
                                      larger(rare.largest, rare.seen < WELL_SEEN ? usual : 1));
    known = is_common ? (interval){total - known.high, total - known.low} : known;
    double near = spread_from_bin(counts, self->kind, bin).sum -
                  spread_from_bin(counts, self->kind, bin + 1).sum;
    double bias =
        has_settled(self) ? STILL_LEFT * counts->settling.remains * 2 * OCTAVE_BINS * near : 0;
    known =
        (interval){larger((known.low - bias) / total, 0), smaller((known.high + bias) / total, 1)};
    if (total == 0 || (!has_settled(self) && counts->problem->run->start > 0)) {
        return quantity_between(0, 1);
    }
    return !has_settled(self) ? quantity_between(known.low, 1)
           : above.sum == 0   ? quantity_between(0, known.high)
                              : quantity_within(above.sum / total, known);
}

quantity share_from_bin(const sampled_shares *self, size_t bin)
{
    double groups[RUN_GROUPS];
    counts_from_bin(self->counts, self->kind, bin, groups);
    return share_of_groups(self, groups, bin);
}

quantity share_above_level(const sampled_shares *self, size_t level)
{
    const run_counts *counts = self->counts;
    return share_of_groups(self, counts->above + level * RUN_GROUPS,
                           bin_of(counts, self->kind, counts->thresholds[level]));
}

quantity sampled_quantile(const sampled_shares *self, double share)
{
    const run_counts *counts = self->counts;
    double wanted = (1 - share) * counts->steps * RUN_GROUPS;
    /* The last bins whose share is above 1 - share: surely, as counted, and possibly. */
    size_t low = 0;
    size_t middle = 0;
    size_t high = 0;
    for (size_t step = BINS / 2; step > 0; step /= 2) {
        low += share_from_bin(self, low + step).known.low > 1 - share ? step : 0;
        middle += spread_from_bin(counts, self->kind, middle + step).sum > wanted ? step : 0;
        high += share_from_bin(self, high + step).known.high > 1 - share ? step : 0;
    }
    double from = spread_from_bin(counts, self->kind, middle).sum;
    double place = (from - wanted) / (from - spread_from_bin(counts, self->kind, middle + 1).sum);
    double value = (1 - place) * bin_edge(counts, self->kind, middle) +
                   place * bin_edge(counts, self->kind, middle + 1);
    return quantity_within(value, (interval){bin_edge(counts, self->kind, low),
                                             bin_edge(counts, self->kind, high + 1)});
}

/* ---- First passages ---- */

/* The steps after the burn-in at which a run had not yet passed. */
static double exposure(const run_counts *counts, const passages *passed)
{
    double never = counts->runs - passed->early - passed->late;
    return passed->late_times + never * (counts->length - counts->settling.steps);
}

quantity settled_wait(const run_counts *counts, const passages *passed)
{
    double steps = exposure(counts, passed);
    interval events = cluster_interval(passed->late, passed->late, 1);
    return quantity_within(
        steps / passed->late,
        (interval){steps / events.high, events.low > 0 ? steps / events.low : INFINITY});
}

static quantity share_of_runs(const run_counts *counts, double count)
{
    return quantity_within(count / counts->runs, binomial_interval(count, counts->runs));
}

/* The mean of the time up to the end of the burn-in, and then of the rest. */
quantity sampled_wait(const sampled_shares *self, const passages *passed, quantity chance)
{
    const run_counts *counts = self->counts;
    if (counts->runs == 0) {
        return quantity_between(1, INFINITY);
    }
    double burn = counts->settling.steps;
    double left = counts->runs - passed->early;
    double early = (passed->early_times + left * burn) / counts->runs;
    double variance = (passed->early_squares + left * square(burn)) / counts->runs - square(early);
    double doubt = DEVIATE_99 * sqrt(STUDENT * larger(variance, 0) / (counts->runs - 1));
    quantity late = share_of_runs(counts, left);
    quantity rest = settled_wait(counts, passed);
    bool has_all_passed = passed->late == left;
    if (has_all_passed && left < WELL_SEEN) {
        /* Few runs lasted so long. One that does has about a new chance in each relaxation time. */
        double longest = larger(burn * larger(RELAXATION / chance.known.low, 1),
                                left > 0 ? 2 * rest.at.value : 0);
        rest = (quantity){{left > 0 ? passed->late_times / left : 0, 0}, {0, longest}};
    }
    double share = late.at.value;
    double mean = early + share * rest.at.value;
    double fall =
        hypot((share - late.known.low) * rest.at.value, share * (rest.at.value - rest.known.low));
    double rise = hypot((late.known.high - share) * rest.known.high,
                        share * (rest.known.high - rest.at.value));
    if (!has_level_hazard(self) && (!has_all_passed || has_settled(self))) {
        return quantity_between(
            larger(early - doubt +
                       late.known.low *
                           smaller(rest.known.low, exposure(counts, passed) / larger(left, 1) / 2),
                   1),
            INFINITY);
    }
    if (!quantity_has_value(rest)) {
        return quantity_between(larger(early - doubt + late.known.low * rest.known.low, 1),
                                INFINITY);
    }
    return quantity_within(mean, (interval){larger(mean - doubt - fall, 1), mean + doubt + rise});
}

quantity sampled_risk(const sampled_shares *self, const passages *passed)
{
    const run_counts *counts = self->counts;
    double iterations = counts->problem->run->iterations;
    if (isinf(iterations) || iterations == 0) {
        return iterations == 0 ? quantity_near(0, 0) : no_quantity;
    }
    if (counts->runs == 0) {
        return quantity_between(0, 1);
    }
    quantity seen = share_of_runs(counts, passed->in_time);
    if (iterations <= counts->length || passed->in_time == counts->runs) {
        return passed->in_time > 0 ? seen : quantity_between(0, seen.known.high);
    }
    if (!has_level_hazard(self)) {
        return quantity_between(seen.known.low, 1);
    }
    quantity early = share_of_runs(counts, passed->early);
    quantity rest = settled_wait(counts, passed);
    double steps = iterations - counts->settling.steps;
    interval known = {early.known.low - (1 - early.known.low) * expm1(-steps / rest.known.high),
                      early.known.high - (1 - early.known.high) * expm1(-steps / rest.known.low)};
    known.low = larger(known.low, seen.known.low);
    return quantity_within(
        larger(early.at.value - (1 - early.at.value) * expm1(-steps / rest.at.value), known.low),
        known);
}
