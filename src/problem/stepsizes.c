/* From options to a schedule. */
#include "core/numeric.h"
#include "linalg/band.h"
#include "problem/problem.h"
#include "schedule/ring.h"

#include <stdlib.h>

enum { MOST_RING_LEVELS = 1000, MOST_STATES = 500 };

/* How far from 1 the sum of a row of probabilities may be. */
#define ROW_SUM_SLACK 1e-6

static const number_array *array_of(const setting *run, option_id id)
{
    return run->options[id].array;
}

/* Level j of the user's list, or of the grid from eta - R to eta + R. */
static double level(const setting *run, size_t j)
{
    const number_array *list = array_of(run, OPTION_STEPS);
    if (list) {
        return list->values[j];
    }
    double place = run->levels > 1 ? 2 * (double)j / (double)(run->levels - 1) - 1 : 0;
    return run->eta + run->range * (run->kind == SCHEDULE_COSINE ? -sin(M_PI_2 * place) : place);
}

/* Room for the steps, and after them for the weights. NULL if memory runs out. */
static double *own_steps(schedule *plan, size_t states, bool weighted)
{
    plan->states = states;
    plan->steps = plan->storage = calloc(weighted ? 2 * states : states, sizeof(double));
    plan->weights = plan->storage && weighted ? plan->storage + states : NULL;
    return plan->storage;
}

/* Up the grid and down again, without repeating its ends. */
static alphacalc_status build_grid(setting *run)
{
    size_t states = run->kind == SCHEDULE_CONSTANT ? 1 : 2 * run->levels - 2;
    double *steps = own_steps(&run->plan, states, false);
    if (!steps) {
        return context_no_memory(run->caller);
    }
    for (size_t i = 0; i < states; i++) {
        steps[i] = i < run->levels ? level(run, i) : steps[states - i];
    }
    return ALPHACALC_OK;
}

static alphacalc_status build_list(setting *run)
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
    run->plan.states = list->rows;
    run->plan.steps = list->values;
    run->plan.weights = weights ? weights->values : NULL;
    return ALPHACALC_OK;
}

static alphacalc_status build_ring(setting *run)
{
    if (run->levels < 2 || run->levels > MOST_RING_LEVELS) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "--schedule markov with --p takes 2 to 1,000 --%s, not %zu",
                           array_of(run, OPTION_STEPS) ? "steps" : "levels", run->levels);
    }
    schedule *plan = &run->plan;
    double *steps = own_steps(plan, 2 * run->levels - 2, true);
    if (!steps || !chain_ring(&plan->moves, run->levels, run->p)) {
        return context_no_memory(run->caller);
    }
    for (size_t i = 0; i < plan->states; i++) {
        steps[i] = level(run, (i + 1) / 2);
    }
    ring_shares(run->levels, run->p, steps + plan->states);
    plan->p = run->p;
    return ALPHACALC_OK;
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
    if (status != ALPHACALC_OK) {
        return status;
    }
    schedule *plan = &run->plan;
    double *steps = own_steps(plan, matrix->rows, true);
    if (!steps || !chain_from_matrix(&plan->moves, matrix->values, matrix->rows)) {
        return context_no_memory(run->caller);
    }
    for (size_t i = 0; i < plan->states; i++) {
        steps[i] = level(run, i);
    }
    status = check_irreducible(run->caller, &plan->moves);
    return status == ALPHACALC_OK ? find_shares(run->caller, &plan->moves, steps + plan->states)
                                  : status;
}

static void summarize(schedule *plan)
{
    long double total = 0;
    long double weighted = 0;
    double lowest = INFINITY;
    double highest = 0;
    for (size_t i = 0; i < plan->states; i++) {
        double weight = schedule_weight(plan, i);
        /* A state of a chain counts even if its share has underflowed. */
        if (weight > 0 || plan->law == LAW_CHAIN) {
            total += weight;
            weighted += (long double)weight * plan->steps[i];
            lowest = smaller(lowest, plan->steps[i]);
            highest = larger(highest, plan->steps[i]);
        }
    }
    plan->total_weight = (double)total;
    plan->mean = total > 0 ? (double)(weighted / total) : 0;
    plan->lowest = lowest;
    plan->highest = highest;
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
        plan->scale = run->eta / plan->mean;
        plan->lowest *= plan->scale;
        plan->highest *= plan->scale;
        plan->mean = run->eta;
    }
    run->eta = plan->mean;
    return ALPHACALC_OK;
}

alphacalc_status setting_build_schedule(setting *run)
{
    static const step_law laws[] = {
        [SCHEDULE_CONSTANT] = LAW_CYCLE, [SCHEDULE_CYCLIC] = LAW_CYCLE,
        [SCHEDULE_IID] = LAW_IID,        [SCHEDULE_UNIFORM] = LAW_UNIFORM,
        [SCHEDULE_MARKOV] = LAW_CHAIN,   [SCHEDULE_COSINE] = LAW_CYCLE};
    const number_array *list = array_of(run, OPTION_STEPS);
    schedule *plan = &run->plan;
    *plan = (schedule){.law = laws[run->kind], .scale = 1, .centre = list ? 0 : run->eta};
    run->levels = list ? list->rows : run->levels;
    if (plan->law == LAW_UNIFORM && !list) {
        plan->lowest = run->eta - run->range;
        plan->highest = run->eta + run->range;
        plan->mean = run->eta;
        return ALPHACALC_OK;
    }
    alphacalc_status status = ALPHACALC_OK;
    if (plan->law == LAW_CHAIN) {
        status = array_of(run, OPTION_TRANSITIONS) ? build_matrix(run) : build_ring(run);
    } else {
        status = list ? build_list(run) : build_grid(run);
    }
    if (status != ALPHACALC_OK) {
        return status;
    }
    summarize(plan);
    return list ? scale_list(run) : ALPHACALC_OK;
}
