/* Problems to compare with: another schedule on the same stepsizes, or isotropic data. */
#include "core/numeric.h"
#include "features/features.h"
#include "problem/problem.h"

#include <string.h>

/* And the mean momentum. */
static void use_mean_stepsize(alphacalc_problem *other, const setting *run)
{
    problem_unset(other, OPTION_STEPS);
    if (run->sgd.momenta) {
        double sum = 0;
        for (size_t i = 0; i < run->plan.states; i++) {
            double shortfall = run->sgd.beta - optimizer_beta(&run->sgd, &run->plan, i);
            sum += schedule_weight(&run->plan, i) * shortfall;
        }
        problem_unset(other, OPTION_MOMENTA);
        problem_put(other, OPTION_MOMENTUM,
                    larger(run->sgd.beta - sum / run->plan.total_weight, 0));
    }
    if (!problem_has(other, OPTION_ETA) || run->plan.mean != run->eta) {
        problem_put(other, OPTION_ETA, run->plan.mean);
    }
}

/* Replaces a grid or a chain by a list of its stepsizes, weighted by their long-run shares. */
static alphacalc_status use_shares(alphacalc_problem *other, const setting *run)
{
    const schedule *plan = &run->plan;
    problem_unset(other, OPTION_RANGE);
    problem_unset(other, OPTION_LEVELS);
    if (plan->scale == 1) {
        problem_unset(other, OPTION_ETA);
    }
    alphacalc_status status = alphacalc_set_array(other, "steps", plan->steps, plan->states, 1);
    if (status == ALPHACALC_OK && plan->weights) {
        status = alphacalc_set_array(other, "weights", plan->weights, plan->states, 1);
    }
    if (status == ALPHACALC_OK && run->sgd.momenta) {
        number_array *momenta = number_array_new(plan->states, 1, 0);
        if (!momenta) {
            return problem_no_memory(other);
        }
        for (size_t i = 0; i < plan->states; i++) {
            momenta->values[i] = optimizer_beta(&run->sgd, plan, i);
        }
        problem_store(other, OPTION_MOMENTA, (option_value){.given = true, .array = momenta});
    }
    return status;
}

/* Turns `other`, a copy of the problem `own`, into the schedule `kind`. */
static alphacalc_status change_schedule(alphacalc_problem *other, const alphacalc_problem *own,
                                        schedule_kind kind)
{
    const setting *run = &own->setting;
    bool listed = problem_has(own, OPTION_STEPS);
    bool weighted = problem_has(own, OPTION_WEIGHTS) || problem_has(own, OPTION_DURATIONS);
    /* Schedules whose stepsizes or shares are not those of the plain grid or list. */
    bool uneven = run->kind == SCHEDULE_COSINE || problem_has(own, OPTION_TRANSITIONS) ||
                  (listed && run->kind == SCHEDULE_MARKOV && run->levels > 2);
    problem_put(other, OPTION_SCHEDULE, kind);
    if (kind == run->kind) {
        return ALPHACALC_OK;
    }
    if (kind == SCHEDULE_CONSTANT) {
        if (listed || problem_has(own, OPTION_TRANSITIONS)) {
            use_mean_stepsize(other, run);
        }
        return ALPHACALC_OK;
    }
    if (uneven) {
        return kind == SCHEDULE_IID ? use_shares(other, run) : ALPHACALC_NONE;
    }
    bool possible = !listed || kind == SCHEDULE_IID ||
                    (kind == SCHEDULE_CYCLIC && !problem_has(own, OPTION_WEIGHTS)) ||
                    (kind == SCHEDULE_MARKOV && run->levels == 2 && !weighted);
    if ((kind == SCHEDULE_MARKOV && !problem_has(other, OPTION_P)) ||
        (kind == SCHEDULE_WALK &&
         (!problem_has(other, OPTION_STRIDE) || optimizer_has_momentum(&run->sgd)))) {
        possible = false;
    }
    return possible ? ALPHACALC_OK : ALPHACALC_NONE;
}

static alphacalc_status make_isotropic(alphacalc_problem *other, const setting *run)
{
    static const option_id dropped[] = {OPTION_SPECTRUM, OPTION_DATA, OPTION_METHOD,
                                        OPTION_TOL,      OPTION_SEED, OPTION_SAMPLES};
    if (!model_can(run->model, ABILITY_COUNTERPART)) {
        return ALPHACALC_NONE;
    }
    for (size_t i = 0; i < LENGTH(dropped); i++) {
        problem_unset(other, dropped[i]);
    }
    double d = (double)run->model->dimension(run->features);
    problem_put(other, OPTION_D, d);
    problem_put(other, OPTION_SIGMA, sqrt(run->model->variance(run) / d));
    if (!problem_has(other, OPTION_STEPS)) {
        problem_put(other, OPTION_ETA, run->eta);
    }
    return ALPHACALC_OK;
}

alphacalc_status alphacalc_counterpart(alphacalc_problem *problem, const char *kind,
                                       alphacalc_problem **counterpart)
{
    *counterpart = NULL;
    int word = option_word(OPTION_SCHEDULE, kind);
    if (word < 0 && strcmp(kind, "isotropic") != 0) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "a counterpart is a schedule or isotropic, not '%.60s'", kind);
    }
    /* `problem` may hold options that only the counterpart uses, such as p. */
    alphacalc_problem *own = alphacalc_copy(problem);
    alphacalc_problem *other = NULL;
    const setting *run = NULL;
    if (!own) {
        return problem_no_memory(problem);
    }
    alphacalc_drop_unused(own);
    alphacalc_status status = setting_of(own, &run);
    if (status != ALPHACALC_OK) {
        problem_say(problem, status, "%s", own->caller.message);
    } else if (!(other = alphacalc_copy(problem))) {
        status = problem_no_memory(problem);
    } else {
        if (!other->features) {
            other->features = features_share(own->features);
        }
        status = word < 0 ? make_isotropic(other, run)
                          : change_schedule(other, own, (schedule_kind)word);
        alphacalc_drop_unused(other);
        status = status == ALPHACALC_OK ? alphacalc_validate(other) : status;
        problem_say(problem, status, "%s",
                    status == ALPHACALC_NONE ? "there is no such counterpart"
                                             : other->caller.message);
    }
    alphacalc_free(own);
    if (status == ALPHACALC_OK) {
        *counterpart = other;
    } else {
        alphacalc_free(other);
    }
    return status;
}
