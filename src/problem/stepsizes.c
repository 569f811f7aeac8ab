/* Checks the options of the stepsizes, and has their schedule built. */
#include "linalg/band.h"
#include "problem/problem.h"
#include "schedule/build.h"
#include "schedule/reflected.h"

#include <math.h>

enum { MOST_RING_LEVELS = 1000 };

/* How far from 1 the sum of a row of probabilities may be. */
#define ROW_SUM_SLACK 1e-6

static const number_array *array_of(const setting *run, option_id id)
{
    return run->options[id].array;
}

static step_levels levels_of(const setting *run)
{
    const number_array *list = array_of(run, OPTION_STEPS);
    return (step_levels){run->kind == SCHEDULE_CONSTANT ? 1 : run->levels,
                         list ? list->values : NULL, run->eta, run->range,
                         run->kind == SCHEDULE_COSINE};
}

static alphacalc_status built(const setting *run, bool had_memory)
{
    return had_memory ? ALPHACALC_OK : context_no_memory(run->caller);
}

static alphacalc_status build_list(setting *run, step_law law)
{
    const number_array *list = array_of(run, OPTION_STEPS);
    option_id id = array_of(run, OPTION_WEIGHTS) ? OPTION_WEIGHTS : OPTION_DURATIONS;
    const number_array *weights = array_of(run, id);
    if (run->kind != SCHEDULE_CYCLIC && run->kind != SCHEDULE_IID &&
        (run->kind != SCHEDULE_CONSTANT || list->rows > 1)) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "--steps needs --schedule cyclic, iid or markov, not %s",
                           option_specs[OPTION_SCHEDULE].words[run->kind]);
    }
    if (weights && weights->rows != list->rows) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "--%s takes one number for each of the %zu --steps, not %zu",
                           option_specs[id].name, list->rows, weights->rows);
    }
    schedule_of_list(&run->plan, law, list->values, weights ? weights->values : NULL, list->rows);
    return ALPHACALC_OK;
}

static alphacalc_status build_ring(setting *run)
{
    if (run->levels < 2 || run->levels > MOST_RING_LEVELS) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "--schedule markov with --p takes 2 to 1,000 --%s, not %zu",
                           array_of(run, OPTION_STEPS) ? "steps" : "levels", run->levels);
    }
    step_levels levels = levels_of(run);
    return built(run, schedule_of_ring(&run->plan, &levels, run->p));
}

static alphacalc_status build_walk(setting *run)
{
    double stride = run->options[OPTION_STRIDE].number;
    if (run->range > MOST_STRIDES_IN_RANGE * stride) {
        return context_say(
            run->caller, ALPHACALC_BAD_INPUT,
            "--stride takes at least the limit of 1/%g of --range, which is %.6g here",
            MOST_STRIDES_IN_RANGE, run->range / MOST_STRIDES_IN_RANGE);
    }
    return built(run, schedule_of_walk(&run->plan, run->eta, run->range, stride));
}

static alphacalc_status check_rows(call_context *caller, const number_array *matrix)
{
    for (size_t i = 0; i < matrix->rows; i++) {
        double sum = 0;
        for (size_t j = 0; j < matrix->columns; j++) {
            sum += matrix->values[i * matrix->columns + j];
        }
        if (fabs(sum - 1) > ROW_SUM_SLACK * (1 + 1e-6)) {
            return context_say(caller, ALPHACALC_BAD_INPUT,
                               "row %zu of --transitions sums to %.10g, not 1", i + 1, sum);
        }
    }
    return ALPHACALC_OK;
}

static alphacalc_status check_irreducible(call_context *caller, const chain *moves)
{
    bool seen[MOST_STATES];
    size_t pending[MOST_STATES];
    chain reversed;
    if (!chain_transpose(&reversed, moves)) {
        return context_no_memory(caller);
    }
    size_t to = chain_first_unreachable(moves, seen, pending);
    size_t from = chain_first_unreachable(&reversed, seen, pending);
    chain_free(&reversed);
    if (to == moves->states && from == moves->states) {
        return ALPHACALC_OK;
    }
    return context_say(caller, ALPHACALC_BAD_INPUT,
                       "--transitions takes an irreducible chain, but state %zu never leads to "
                       "state %zu",
                       to < moves->states ? 1 : from + 1, to < moves->states ? to + 1 : 1);
}

static alphacalc_status find_shares(call_context *caller, const chain *moves, double *shares)
{
    long double scratch[MOST_STATES];
    band matrix;
    if (!band_init(&matrix, moves)) {
        return context_no_memory(caller);
    }
    band_fill(&matrix, moves, moves->probability);
    bool found = band_factor(&matrix) && band_shares(&matrix, scratch, shares);
    band_free(&matrix);
    return found ? ALPHACALC_OK
                 : context_say(caller, ALPHACALC_BAD_INPUT,
                               "--transitions is reducible in all but name: some states reach "
                               "others with a probability below 1e-250");
}

static alphacalc_status build_matrix(setting *run)
{
    const number_array *matrix = array_of(run, OPTION_TRANSITIONS);
    option_id sized_by = array_of(run, OPTION_STEPS) ? OPTION_STEPS : OPTION_LEVELS;
    if (run->options[sized_by].given && run->levels != matrix->rows) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "--transitions has %zu states, but there are %zu --%s", matrix->rows,
                           run->levels, option_specs[sized_by].name);
    }
    run->levels = matrix->rows;
    alphacalc_status status = check_rows(run->caller, matrix);
    chain moves = {0};
    double shares[MOST_STATES];
    if (status == ALPHACALC_OK) {
        status = built(run, chain_from_matrix(&moves, matrix->values, matrix->rows));
    }
    status = status == ALPHACALC_OK ? check_irreducible(run->caller, &moves) : status;
    status = status == ALPHACALC_OK ? find_shares(run->caller, &moves, shares) : status;
    if (status != ALPHACALC_OK) {
        chain_free(&moves);
        return status;
    }
    step_levels levels = levels_of(run);
    return built(run, schedule_of_chain(&run->plan, &levels, moves, shares));
}

/* A list is scaled so that a given eta is its mean. */
static alphacalc_status scale_list(setting *run)
{
    schedule *plan = &run->plan;
    if (plan->mean == 0) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           plan->total_weight == 0 ? "--weights needs a weight above 0"
                                                   : "--steps needs a stepsize above 0");
    }
    if (run->options[OPTION_ETA].given) {
        schedule_set_mean(plan, run->eta);
    }
    run->eta = plan->mean;
    return ALPHACALC_OK;
}

alphacalc_status setting_build_schedule(setting *run)
{
    static const step_law laws[] = {
        [SCHEDULE_CONSTANT] = LAW_CYCLE, [SCHEDULE_CYCLIC] = LAW_CYCLE,
        [SCHEDULE_IID] = LAW_IID,        [SCHEDULE_UNIFORM] = LAW_UNIFORM,
        [SCHEDULE_MARKOV] = LAW_CHAIN,   [SCHEDULE_COSINE] = LAW_CYCLE,
        [SCHEDULE_WALK] = LAW_UNIFORM};
    const number_array *list = array_of(run, OPTION_STEPS);
    step_law law = laws[run->kind];
    run->levels = list ? list->rows : run->levels;
    alphacalc_status status = ALPHACALC_OK;
    if (law == LAW_CHAIN) {
        status = array_of(run, OPTION_TRANSITIONS) ? build_matrix(run) : build_ring(run);
    } else if (list) {
        status = build_list(run, law);
    } else if (run->kind == SCHEDULE_WALK && run->range > 0) {
        status = build_walk(run);
    } else if (law == LAW_UNIFORM) {
        schedule_of_interval(&run->plan, run->eta, run->range);
    } else {
        step_levels levels = levels_of(run);
        status = built(run, schedule_of_grid(&run->plan, law, &levels));
    }
    return list && status == ALPHACALC_OK ? scale_list(run) : status;
}
