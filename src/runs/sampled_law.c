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

/* The loss gets runs of its own if the distance takes this many times as long to settle. */
#define APART 8.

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
    double period = settling_period(&run->plan);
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
    level->wait = sampled_wait(sample, &counts->of_levels[index], level->probability);
    level->risk = sampled_risk(sample, &counts->of_levels[index]);
    if (tail->holds) {
        power_law_extend(tail, counts->thresholds[index], level);
    }
}

static void report(const run_counts *counts, observable kind, stationary_law *law)
{
    const regression *problem = counts->problem;
    sampled_shares sample = shares_of(counts, kind);
    power_law tail =
        power_law_fit(&sample, (alphacalc_estimate){law->alpha.value / 2, law->alpha.error / 2});
    for (size_t i = 0; i < QUANTILES; i++) {
        law->quantiles[kind][i] =
            quantity_of(problem, kind, sampled_quantile(&sample, quantile_shares[i]));
    }
    for (size_t i = 0; i < law->level_count; i++) {
        if (law->levels[i].kind == kind) {
            answer_level(&tail, i, &law->levels[i]);
        }
    }
    if (kind == OF_DISTANCE ? isfinite(counts->settling.remains) : problem->label > 0) {
        law->curve.count = 0;
        trace_curve(&sample, &law->curve);
    }
    if (kind == OF_DISTANCE && tail.holds) {
        alphacalc_estimate at_one = power_law_log_chance(&tail, log(problem->rows->unit));
        law->log_constant = quantity_near(at_one.value, at_one.error);
        law->onset = quantity_of(problem, kind, power_law_onset(&tail));
    } else if (kind == OF_DISTANCE && !isnan(law->alpha.value)) {
        law->log_constant = quantity_between(-INFINITY, INFINITY);
        law->onset = quantity_between(0, INFINITY);
    }
}

/* Runs for one observable, or with `of_both` for the loss and then the distance. */
static alphacalc_status sample(const regression *problem, const burn_in *settling, observable kind,
                               bool of_both, double steps, stationary_law *law)
{
    run_counts *counts = calloc(1, sizeof *counts);
    double *thresholds = malloc((law->level_count + 1) * sizeof *thresholds);
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (counts && thresholds) {
        for (size_t i = 0; i < law->level_count; i++) {
            thresholds[i] = square_of(problem, law->levels[i].kind, law->levels[i].value);
        }
        counts->problem = problem;
        counts->level_count = law->level_count;
        counts->levels = law->levels;
        counts->thresholds = thresholds;
        counts->settling = settling[kind];
        /* Runs that will not settle still give bounds, for the usual work. */
        counts->settling.steps = isinf(settling[kind].remains)
                                     ? ceil(steps / RUN_GROUPS / LEAST_LENGTH) + 1
                                 : of_both && isfinite(settling[OF_DISTANCE].remains)
                                     ? larger(settling[OF_LOSS].steps, settling[OF_DISTANCE].steps)
                                     : settling[kind].steps;
        status = count_runs(counts, plan_runs(counts, steps));
        if (status != ALPHACALC_NO_MEMORY) {
            report(counts, kind, law);
            counts->settling.remains = settling[OF_DISTANCE].remains;
            if (of_both) {
                report(counts, OF_DISTANCE, law);
            }
            law->runs += counts->runs;
            law->steps += counts->runs * counts->length;
        }
        run_counts_free(counts);
    }
    free(counts);
    free(thresholds);
    return status;
}

static alphacalc_status explain_shortfall(const setting *run, const burn_in *settling,
                                          const stationary_law *law)
{
    const char *cause =
        isinf(settling[OF_LOSS].remains) ? "the runs had not forgotten their start"
        : isinf(settling[OF_DISTANCE].remains)
            ? "the loss has settled, but not the distance, which rests on axes of tiny variance"
        : !settling[OF_LOSS].has_mixed && law->level_count > 0
            ? "the chain mixes too slowly for a wait"
            : NULL;
    return cause ? context_say(run->caller, ALPHACALC_INACCURATE,
                               "%s; allow more %s, or see forecast", cause,
                               isfinite(run->budget) ? "--budget" : "--samples")
                 : ALPHACALC_OK;
}

alphacalc_status sample_law(const regression *problem, stationary_law *law)
{
    const setting *run = problem->run;
    double allowed =
        BUDGET_SHARE * 1e9 * larger(context_seconds_left(run->caller), 0) / problem->cost;
    double steps = smaller(run->samples > 0 ? run->samples : USUAL_WORK / problem->cost, allowed);
    double most = smaller(run->samples > 0 ? larger(run->samples, USUAL_WORK / problem->cost)
                                           : MOST_WORK / problem->cost,
                          allowed);
    burn_in settling[OBSERVABLES];
    alphacalc_status status =
        find_burn_in(problem, ceil(most / RUN_GROUPS / LEAST_LENGTH), settling);
    bool is_apart = isfinite(settling[OF_DISTANCE].remains) &&
                    isfinite(settling[OF_LOSS].remains) &&
                    settling[OF_DISTANCE].steps > APART * settling[OF_LOSS].steps;
    law->is_sampled = true;
    if (status != ALPHACALC_NO_MEMORY) {
        status = sample(problem, settling, OF_LOSS, !is_apart, steps / (1 + is_apart), law);
    }
    if (status != ALPHACALC_NO_MEMORY && is_apart) {
        status = sample(problem, settling, OF_DISTANCE, false, steps / 2, law);
    }
    return status == ALPHACALC_OK ? explain_shortfall(run, settling, law)
           : status == ALPHACALC_NO_MEMORY
               ? context_no_memory(run->caller)
               : context_say(run->caller, status, "the --budget ran out before the runs did");
}
