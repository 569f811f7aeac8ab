#include "runs/sampled_law.h"

#include "core/numeric.h"
#include "runs/power_law.h"

#include <stdlib.h>

/* In nanoseconds: the usual sample, and the most that is spent for runs to settle. */
#define USUAL_WORK 2e9
#define MOST_WORK 4e10

/* A run lasts this many burn-ins, or the second where that would be dear; and some steps at least.
 */
#define USUAL_LENGTH 6.
#define LEAST_LENGTH 3.
#define FEWEST_STEPS 200.

/* Runs are made as long as --iterations, so that a risk is counted, if this many then remain. */
#define ENOUGH_RUNS 1000.

/* A cost can be twice what was foreseen. */
#define BUDGET_SHARE 0.5

/* Points of the curve in an octave of the square, unless the law is narrow or wide. */
enum { CURVE_STRIDE = OCTAVE_BINS / 4, FEWEST_POINTS = 30 };

static double square_of(const regression *problem, observable kind, double value)
{
    return kind == OF_LOSS ? (value - 1) * square(problem->label)
                           : square(value) * problem->rows->unit;
}

static double value_of(const regression *problem, observable kind, double squared)
{
    return kind == OF_LOSS ? 1 + squared / square(problem->label)
                           : sqrt(squared / problem->rows->unit);
}

static quantity quantity_of(const regression *problem, observable kind, quantity squared)
{
    return kind == OF_LOSS && problem->label == 0
               ? no_quantity
               : quantity_within(value_of(problem, kind, squared.at.value),
                                 (interval){value_of(problem, kind, squared.known.low),
                                            value_of(problem, kind, squared.known.high)});
}

/* Returns the runs of a group. */
static size_t plan_runs(run_counts *counts, double steps)
{
    const setting *run = counts->problem->run;
    double period = run->plan.law == LAW_CYCLE && run->plan.lowest < run->plan.highest
                        ? run->plan.total_weight
                        : 1;
    double burn = counts->settling.steps;
    double length =
        clamp(steps / RUN_GROUPS, LEAST_LENGTH * burn, USUAL_LENGTH * burn + FEWEST_STEPS);
    length = run->iterations < steps / ENOUGH_RUNS ? larger(length, run->iterations) : length;
    counts->length = burn + period * ceil((length - burn) / period);
    return (size_t)larger(round(steps / RUN_GROUPS / counts->length), 1);
}

static void trace_curve(const sampled_shares *sample, law_curve *curve)
{
    const run_counts *counts = sample->counts;
    size_t first = bin_of(counts, sample->kind, sampled_quantile(sample, 0.05).known.low);
    size_t last = counts->highest[sample->kind];
    size_t span = last > first ? last - first : 0;
    size_t stride = span / FEWEST_POINTS < CURVE_STRIDE ? span / FEWEST_POINTS + 1 : CURVE_STRIDE;
    stride = span / stride < CURVE_POINTS ? stride : span / CURVE_POINTS + 1;
    curve->kind = sample->kind;
    for (size_t bin = first + 1; bin <= last && curve->count < CURVE_POINTS; bin += stride) {
        quantity share = share_from_bin(sample, bin);
        curve->at[curve->count] =
            value_of(counts->problem, sample->kind, bin_edge(counts, sample->kind, bin));
        curve->chance[curve->count] = share.at.value;
        curve->band[curve->count] = share.known;
        curve->count += quantity_has_value(share);
    }
}

static void answer_level(const power_law *tail, size_t index, law_level *level)
{
    const sampled_shares *sample = tail->sample;
    const run_counts *counts = sample->counts;
    double iterations = counts->problem->run->iterations;
    if (level->kind == OF_LOSS && level->value <= 1) {
        level->probability = level->wait = quantity_near(1, 0);
        level->risk = isfinite(iterations) ? quantity_near(iterations > 0, 0) : no_quantity;
        return;
    }
    level->probability = share_above_level(sample, index);
    level->wait = sampled_wait(sample, &counts->of_levels[index]);
    level->risk = sampled_risk(sample, &counts->of_levels[index]);
    if (tail->holds) {
        power_law_extend(tail, counts->thresholds[index], level);
    }
}

static void report(const run_counts *counts, stationary_law *law)
{
    const regression *problem = counts->problem;
    alphacalc_estimate a = {law->alpha.value / 2, law->alpha.error / 2};
    for (observable kind = 0; kind < OBSERVABLES; kind++) {
        sampled_shares sample = shares_of(counts, kind);
        power_law tail = power_law_fit(&sample, a);
        for (size_t i = 0; i < QUANTILES; i++) {
            law->quantiles[kind][i] =
                quantity_of(problem, kind, sampled_quantile(&sample, quantile_shares[i]));
        }
        for (size_t i = 0; i < law->level_count; i++) {
            if (law->levels[i].kind == kind) {
                answer_level(&tail, i, &law->levels[i]);
            }
        }
        if (law->curve.count == 0 && (kind == OF_DISTANCE || problem->label > 0)) {
            trace_curve(&sample, &law->curve);
        }
        if (kind == OF_DISTANCE && tail.holds) {
            alphacalc_estimate at_one = power_law_log_chance(&tail, log(problem->rows->unit));
            law->log_constant = quantity_near(at_one.value, at_one.error);
            law->onset = quantity_of(problem, kind, power_law_onset(&tail));
        } else if (kind == OF_DISTANCE && !isnan(a.value)) {
            law->log_constant = quantity_between(-INFINITY, INFINITY);
            law->onset = quantity_between(0, INFINITY);
        }
    }
    law->is_sampled = true;
    law->runs = counts->runs;
    law->steps = counts->length;
    law->burn_in = counts->settling.steps;
}

static alphacalc_status explain_shortfall(const run_counts *counts, alphacalc_status status)
{
    call_context *caller = counts->problem->run->caller;
    const double *remains = counts->settling.remains;
    if (status == ALPHACALC_INACCURATE) {
        return context_say(caller, status, "the --budget ran out before the runs did");
    }
    if (isinf(remains[OF_LOSS])) {
        return context_say(caller, ALPHACALC_INACCURATE,
                           "the runs had not forgotten their start after %.3g steps; allow more "
                           "--samples, or see forecast for a run of a given length",
                           counts->settling.steps);
    }
    return isinf(remains[OF_DISTANCE])
               ? context_say(caller, ALPHACALC_INACCURATE,
                             "the loss has settled, but the distance has not: it rests on axes of "
                             "tiny variance; allow more --samples, or standardize the data")
               : ALPHACALC_OK;
}

alphacalc_status sample_law(const regression *problem, stationary_law *law)
{
    const setting *run = problem->run;
    double allowed =
        BUDGET_SHARE * 1e9 * larger(context_seconds_left(run->caller), 0) / problem->cost;
    double steps = smaller(run->samples > 0 ? run->samples : USUAL_WORK / problem->cost, allowed);
    double most = smaller(larger(run->samples, MOST_WORK / problem->cost), allowed);
    run_counts *counts = calloc(1, sizeof *counts);
    double *thresholds = malloc((law->level_count + 1) * sizeof *thresholds);
    alphacalc_status status = counts && thresholds ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
    if (status == ALPHACALC_OK) {
        for (size_t i = 0; i < law->level_count; i++) {
            thresholds[i] = square_of(problem, law->levels[i].kind, law->levels[i].value);
        }
        counts->problem = problem;
        counts->level_count = law->level_count;
        counts->levels = law->levels;
        counts->thresholds = thresholds;
        status = find_burn_in(problem, ceil(most / RUN_GROUPS / LEAST_LENGTH), &counts->settling);
    }
    if (status != ALPHACALC_NO_MEMORY) {
        /* Runs that will not settle still give bounds, for the usual work. */
        if (isinf(counts->settling.remains[OF_LOSS])) {
            counts->settling.steps = ceil(steps / RUN_GROUPS / LEAST_LENGTH) + 1;
        }
        status = count_runs(counts, plan_runs(counts, steps));
    }
    if (status != ALPHACALC_NO_MEMORY) {
        report(counts, law);
        status = explain_shortfall(counts, status);
    }
    if (counts) {
        run_counts_free(counts);
    }
    free(counts);
    free(thresholds);
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(run->caller) : status;
}
