/* Checks the options against each other, and fills in the defaults. */
#include "core/numeric.h"
#include "problem/problem.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>

enum { DEFAULT_SEED = 1 };

#define BIT(kind) (1U << (kind))

/* The options that only some schedules use. */
static const struct {
    option_id id;
    unsigned schedules;
} schedule_options[] = {
    {OPTION_RANGE, ~BIT(SCHEDULE_CONSTANT)},
    {OPTION_LEVELS, ~(BIT(SCHEDULE_CONSTANT) | BIT(SCHEDULE_UNIFORM) | BIT(SCHEDULE_WALK))},
    {OPTION_P, BIT(SCHEDULE_MARKOV)},
    {OPTION_STRIDE, BIT(SCHEDULE_WALK)},
    {OPTION_WEIGHTS, BIT(SCHEDULE_IID)},
    {OPTION_DURATIONS, BIT(SCHEDULE_CYCLIC) | BIT(SCHEDULE_IID)},
    {OPTION_TRANSITIONS, BIT(SCHEDULE_MARKOV)},
};

static const option_id conflicts[][2] = {
    {OPTION_SPECTRUM, OPTION_DATA},       {OPTION_SPECTRUM, OPTION_D},
    {OPTION_SPECTRUM, OPTION_SIGMA},      {OPTION_DATA, OPTION_D},
    {OPTION_DATA, OPTION_SIGMA},          {OPTION_STEPS, OPTION_RANGE},
    {OPTION_STEPS, OPTION_LEVELS},        {OPTION_TRANSITIONS, OPTION_P},
    {OPTION_WEIGHTS, OPTION_DURATIONS},   {OPTION_MOMENTA, OPTION_MOMENTUM},
    {OPTION_CURVATURES, OPTION_D},        {OPTION_CURVATURES, OPTION_SIGMA},
    {OPTION_CURVATURES, OPTION_SPECTRUM}, {OPTION_CURVATURES, OPTION_DATA},
    {OPTION_CURVATURES, OPTION_LOSS},
};

/* The first of each pair needs the second. */
static const option_id requirements[][2] = {
    {OPTION_WEIGHTS, OPTION_STEPS},  {OPTION_DURATIONS, OPTION_STEPS},
    {OPTION_MOMENTA, OPTION_STEPS},  {OPTION_STANDARDIZE, OPTION_DATA},
    {OPTION_INTERCEPT, OPTION_DATA}, {OPTION_RESPONSE, OPTION_DATA},
};

static double number_or(const alphacalc_problem *problem, option_id id, double fallback)
{
    return problem_has(problem, id) ? problem->options[id].number : fallback;
}

static schedule_kind kind_of(const alphacalc_problem *problem)
{
    const number_array *steps = problem->options[OPTION_STEPS].array;
    schedule_kind implied = SCHEDULE_CONSTANT;
    if (problem_has(problem, OPTION_TRANSITIONS)) {
        implied = SCHEDULE_MARKOV;
    } else if (problem_has(problem, OPTION_WEIGHTS)) {
        implied = SCHEDULE_IID;
    } else if (problem_has(problem, OPTION_DURATIONS) || (steps && steps->rows > 1)) {
        implied = SCHEDULE_CYCLIC;
    }
    return (schedule_kind)number_or(problem, OPTION_SCHEDULE, implied);
}

bool schedule_takes(schedule_kind kind, option_id id)
{
    for (size_t i = 0; i < LENGTH(schedule_options); i++) {
        if (schedule_options[i].id == id) {
            return schedule_options[i].schedules & BIT(kind);
        }
    }
    return true;
}

void alphacalc_drop_unused(alphacalc_problem *problem)
{
    schedule_kind kind = kind_of(problem);
    for (size_t i = 0; i < LENGTH(schedule_options); i++) {
        if (!(schedule_options[i].schedules & BIT(kind))) {
            problem_unset(problem, schedule_options[i].id);
        }
    }
    if (!problem_has(problem, OPTION_DATA)) {
        problem_unset(problem, OPTION_STANDARDIZE);
        problem_unset(problem, OPTION_INTERCEPT);
        problem_unset(problem, OPTION_RESPONSE);
    }
}

static alphacalc_status check_pairs(alphacalc_problem *problem, schedule_kind kind)
{
    for (size_t i = 0; i < LENGTH(schedule_options); i++) {
        option_id id = schedule_options[i].id;
        if (problem_has(problem, id) && !(schedule_options[i].schedules & BIT(kind))) {
            return problem_say(problem, ALPHACALC_BAD_INPUT, "--%s has no use with --schedule %s",
                               option_specs[id].name, option_specs[OPTION_SCHEDULE].words[kind]);
        }
    }
    for (size_t i = 0; i < LENGTH(conflicts); i++) {
        if (problem_has(problem, conflicts[i][0]) && problem_has(problem, conflicts[i][1])) {
            return problem_say(problem, ALPHACALC_BAD_INPUT, "--%s conflicts with --%s: give one",
                               option_specs[conflicts[i][0]].name,
                               option_specs[conflicts[i][1]].name);
        }
    }
    const number_array *data = problem->options[OPTION_DATA].array;
    const number_array *response = problem->options[OPTION_RESPONSE].array;
    if (data && response && response->rows != data->rows) {
        return problem_say(
            problem, ALPHACALC_BAD_INPUT,
            "the response takes one number for each of the %zu rows of --data, not %zu", data->rows,
            response->rows);
    }
    for (size_t i = 0; i < LENGTH(requirements); i++) {
        if (problem_has(problem, requirements[i][0]) && !problem_has(problem, requirements[i][1])) {
            return problem_say(problem, ALPHACALC_BAD_INPUT, "--%s needs --%s",
                               option_specs[requirements[i][0]].name,
                               option_specs[requirements[i][1]].name);
        }
    }
    return ALPHACALC_OK;
}

static bool is_isotropic(const model *chosen)
{
    return !chosen->dimension && !chosen->has_no_features;
}

/* What is missing or contradictory beyond single pairs of options, or NULL. */
static const char *other_fault(const alphacalc_problem *problem, const setting *run)
{
    if (is_isotropic(run->model) && !problem_has(problem, OPTION_D)) {
        return "--d is required: the dimension, a whole number from 1 to 1e12";
    }
    if (!problem_has(problem, OPTION_B)) {
        return "--b is required: the batch size, a whole number from 1 to 1e9";
    }
    if (run->kind == SCHEDULE_MARKOV && run->p == 0 && !problem_has(problem, OPTION_TRANSITIONS)) {
        return "--schedule markov needs --p, a probability in (0, 1], or --transitions";
    }
    if (run->kind == SCHEDULE_WALK && !problem_has(problem, OPTION_STRIDE)) {
        return "--schedule walk needs --stride, the standard deviation of its steps";
    }
    if (run->kind == SCHEDULE_WALK && optimizer_has_momentum(&run->sgd)) {
        return "--schedule walk is not available with momentum";
    }
    if (run->sgd.nesterov && !optimizer_has_momentum(&run->sgd)) {
        return "--nesterov needs a --momentum above 0";
    }
    return NULL;
}

static optimizer read_optimizer(const alphacalc_problem *problem)
{
    const number_array *momenta = problem->options[OPTION_MOMENTA].array;
    optimizer sgd = {
        .beta = number_or(problem, OPTION_MOMENTUM, 0),
        .momenta = momenta ? momenta->values : NULL,
        .nesterov = number_or(problem, OPTION_NESTEROV, 0) != 0,
        .decay = number_or(problem, OPTION_WEIGHT_DECAY, 0),
        .loss_scale = number_or(problem, OPTION_LOSS, LOSS_HALF_MSE) == LOSS_MSE ? 2 : 1,
    };
    for (size_t i = 0; momenta && i < momenta->rows; i++) {
        sgd.beta = larger(sgd.beta, momenta->values[i]);
    }
    return sgd;
}

static alphacalc_status check_optimizer(const setting *run)
{
    const number_array *momenta = run->options[OPTION_MOMENTA].array;
    const number_array *steps = run->options[OPTION_STEPS].array;
    if (momenta && momenta->rows != steps->rows) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "--momenta takes one number for each of the %zu --steps, not %zu",
                           steps->rows, momenta->rows);
    }
    if (!optimizer_is_plain(&run->sgd) && !run->model->takes_optimizer) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT, "%s is not available for %s",
                           optimizer_option(&run->sgd), run->model->name);
    }
    return run->model->check ? run->model->check(run) : ALPHACALC_OK;
}

static method_kind default_method(const model *chosen)
{
    method_kind method = 0;
    while (chosen->tolerances[method] == 0) {
        method++;
    }
    return method;
}

static setting read_options(alphacalc_problem *problem)
{
    const model *chosen = problem_model(problem);
    method_kind method = (method_kind)number_or(problem, OPTION_METHOD, default_method(chosen));
    return (setting){
        .caller = &problem->caller,
        .model = chosen,
        .options = problem->options,
        .kind = kind_of(problem),
        .method = method,
        .d = number_or(problem, OPTION_D, NAN),
        .b = number_or(problem, OPTION_B, NAN),
        .sigma = number_or(problem, OPTION_SIGMA, 1),
        .eta = number_or(problem, OPTION_ETA, NAN),
        .levels = (size_t)number_or(problem, OPTION_LEVELS, 2),
        .p = number_or(problem, OPTION_P, 0),
        .sgd = read_optimizer(problem),
        .noise = number_or(problem, OPTION_NOISE, 1),
        .start = number_or(problem, OPTION_START, 0),
        .iterations = number_or(problem, OPTION_ITERATIONS, INFINITY),
        .tol = number_or(problem, OPTION_TOL, chosen->tolerances[method]),
        .samples = number_or(problem, OPTION_SAMPLES, 0),
        .budget = number_or(problem, OPTION_BUDGET, INFINITY),
        .seed = problem_has(problem, OPTION_SEED) ? problem->seed : DEFAULT_SEED,
        .threads =
            omp_in_parallel() ? 1 : (int)number_or(problem, OPTION_THREADS, omp_get_max_threads()),
    };
}

static alphacalc_status choose_grid(alphacalc_problem *problem, setting *run)
{
    if (!problem_has(problem, OPTION_ETA)) {
        double variance_end = 0;
        alphacalc_status status = run->model->variance_end(run, &variance_end);
        if (status != ALPHACALC_OK) {
            return status;
        }
        run->eta = DEFAULT_ETA_TENTHS * variance_end / 10;
    }
    if (run->kind != SCHEDULE_CONSTANT) {
        run->range = number_or(problem, OPTION_RANGE, run->eta / DEFAULT_RANGE_DIVISOR);
    }
    if (run->range > run->eta) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--range takes a number from 0 to the stepsize --eta, which is %.15g%s; "
                           "%.15g would make a stepsize negative",
                           run->eta, problem_has(problem, OPTION_ETA) ? "" : " by default",
                           run->range);
    }
    return ALPHACALC_OK;
}

static alphacalc_status check_scale(const setting *run)
{
    double step = run->plan.highest * run->model->variance(run);
    if (step >= 1e-200 && step <= 1e50) {
        return ALPHACALC_OK;
    }
    return context_say(run->caller, ALPHACALC_BAD_INPUT,
                       "the largest stepsize (--eta, --steps) times the variance of the features "
                       "must lie from 1e-200 to 1e50, but is %g",
                       step);
}

static alphacalc_status settle_method(alphacalc_problem *problem, setting *run)
{
    bool must_sample = false;
    if (run->method != METHOD_MC && run->model->must_sample) {
        alphacalc_status status = run->model->must_sample(run, &must_sample);
        if (status != ALPHACALC_OK) {
            return status;
        }
    }
    if (must_sample && problem_has(problem, OPTION_METHOD)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--method must be mc here: the batches of %s are too many to list",
                           run->model->name);
    }
    if (must_sample) {
        run->method = METHOD_MC;
        run->tol = number_or(problem, OPTION_TOL, run->model->tolerances[METHOD_MC]);
    }
    return run->method == METHOD_MC && run->samples > 0 && problem_has(problem, OPTION_TOL)
               ? problem_say(problem, ALPHACALC_BAD_INPUT,
                             "--samples conflicts with --tol: give one")
               : ALPHACALC_OK;
}

static alphacalc_status resolve(alphacalc_problem *problem, setting *run)
{
    *run = read_options(problem);
    alphacalc_status status = ALPHACALC_OK;
    /* The data comes first, so that even a problem that lacks other options prepares it for its
     * copies. */
    if (run->model->prepare && !problem->features) {
        status = run->model->prepare(run->caller, problem->options, &problem->features);
    }
    run->features = problem->features;
    status = status == ALPHACALC_OK ? check_pairs(problem, run->kind) : status;
    const char *fault = other_fault(problem, run);
    if (status == ALPHACALC_OK && fault) {
        status = problem_say(problem, ALPHACALC_BAD_INPUT, "%s", fault);
    }
    status = status == ALPHACALC_OK ? check_optimizer(run) : status;
    if (status == ALPHACALC_OK && run->model->tolerances[run->method] == 0) {
        const char *const *names = option_specs[OPTION_METHOD].words;
        status =
            problem_say(problem, ALPHACALC_BAD_INPUT, "--method must be %s%s with %s, not %s",
                        names[default_method(run->model)], run->model->must_sample ? " or mc" : "",
                        run->model->name, names[run->method]);
    }
    if (status == ALPHACALC_OK && !problem_has(problem, OPTION_STEPS)) {
        status = choose_grid(problem, run);
    }
    if (status == ALPHACALC_OK) {
        status = setting_build_schedule(run);
    }
    status = status == ALPHACALC_OK ? settle_method(problem, run) : status;
    return status == ALPHACALC_OK ? check_scale(run) : status;
}

alphacalc_status setting_of(alphacalc_problem *problem, const setting **result)
{
    *result = &problem->setting;
    if (problem->resolved) {
        return ALPHACALC_OK;
    }
    alphacalc_status status = resolve(problem, &problem->setting);
    problem->resolved = status == ALPHACALC_OK;
    if (!problem->resolved) {
        schedule_free(&problem->setting.plan);
    }
    return status;
}

alphacalc_status setting_for(alphacalc_problem *problem, ability wanted, const setting **result)
{
    *result = &problem->setting;
    alphacalc_status refusal = model_require(problem_model(problem), wanted, &problem->caller);
    /* A question that is refused need not wait for the data to be prepared. */
    alphacalc_status status = refusal < ALPHACALC_OK ? refusal : setting_of(problem, result);
    return status == ALPHACALC_OK ? refusal : status;
}

alphacalc_status alphacalc_validate(alphacalc_problem *problem)
{
    const setting *run = NULL;
    return setting_of(problem, &run);
}

/* The value that an option took without being given, or NaN if it plays no part. */
static double default_of(const setting *run, option_id id)
{
    bool on_grid = !run->options[OPTION_STEPS].given && run->kind != SCHEDULE_CONSTANT;
    switch (id) {
    case OPTION_SCHEDULE:
        return run->kind;
    case OPTION_SIGMA:
        return is_isotropic(run->model) ? run->sigma : NAN;
    case OPTION_ETA:
        return run->eta;
    case OPTION_RANGE:
        return on_grid ? run->range : NAN;
    case OPTION_LEVELS:
        return on_grid && schedule_takes(run->kind, id) ? (double)run->levels : NAN;
    case OPTION_STANDARDIZE:
        return run->options[OPTION_DATA].given ? 0 : NAN;
    case OPTION_NOISE:
        return run->noise;
    case OPTION_START:
        return run->start;
    case OPTION_METHOD:
        return run->method;
    case OPTION_TOL:
        return run->method == METHOD_MC && run->samples > 0 ? NAN : run->tol;
    case OPTION_SEED:
        return DEFAULT_SEED;
    case OPTION_THREADS:
        return run->threads;
    default:
        return NAN;
    }
}

const alphacalc_input *alphacalc_get(alphacalc_problem *problem, const char *name)
{
    option_id id = option_named(name);
    return id == OPTION_COUNT ? NULL : problem_input(problem, id);
}

const alphacalc_input *problem_input(alphacalc_problem *problem, option_id id)
{
    option_value value = problem->options[id];
    if (!value.given) {
        value.number = problem->resolved ? default_of(&problem->setting, id) : NAN;
        if (isnan(value.number)) {
            return NULL;
        }
    }
    const option_spec *spec = &option_specs[id];
    alphacalc_input *input = &problem->input;
    *input = (alphacalc_input){.name = spec->name, .number = NAN, .is_default = !value.given};
    if (spec->form == FORM_NUMBER) {
        input->number = value.number;
    } else if (spec->form == FORM_WORD) {
        input->text = spec->words[(int)value.number];
    } else if (spec->form == FORM_SEED) {
        snprintf(problem->seed_text, sizeof problem->seed_text, "%" PRIu64,
                 value.given ? problem->seed : DEFAULT_SEED);
        input->text = problem->seed_text;
    } else if (spec->form >= FORM_TEXT) {
        input->text = option_text(&value);
    } else if (value.array) {
        input->values = value.array->values;
        input->rows = value.array->rows;
        input->columns = value.array->columns;
    }
    return input;
}
