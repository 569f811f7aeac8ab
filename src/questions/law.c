#include "questions/law.h"

#include "core/numeric.h"
#include "model/walk_rate.h"
#include "runs/sampled_law.h"

/* The doubles that the simulated runs of a forecast may take, 2 GB. */
#define MOST_COORDINATES 2.5e8

#define SMALLEST_LABEL 1e-100

/* Of a budget, the solved law leaves this share for sampling, should it fail. */
#define SAMPLED_SHARE 0.25

/* The regression is always safe to free. */
static alphacalc_status open_regression(alphacalc_problem *problem, regression *result)
{
    const setting *run = NULL;
    *result = (regression){0};
    alphacalc_status status = setting_for(problem, ABILITY_RUNS, &run);
    status = status == ALPHACALC_OK ? run->model->open_regression(run, result) : status;
    double size =
        status == ALPHACALC_OK && result->label == 0 ? fabs(result->start[0]) : result->label;
    return status == ALPHACALC_OK && size > 0 && size < SMALLEST_LABEL
               ? problem_say(problem, ALPHACALC_BAD_INPUT,
                             "a loss below 1e-200 is past the limit; scale up %s",
                             result->starts_at_ridge ? "the --target" : "--noise and --start")
               : status;
}

alphacalc_status law_check(alphacalc_problem *problem, bool *is_round)
{
    regression data;
    alphacalc_status status = open_regression(problem, &data);
    bool is_pulled = data.starts_at_ridge && data.run->sgd.decay > 0;
    if (status == ALPHACALC_OK && data.label == 0 &&
        (!is_pulled || problem_has(problem, OPTION_SPIKE))) {
        status = problem_say(problem, ALPHACALC_BAD_INPUT, "%s, so %s; see forecast",
                             data.starts_at_ridge ? "the features fit the --target exactly"
                                                  : "--noise is 0",
                             is_pulled ? "there is no optimal loss for --spike to multiply"
                                       : "a stable run ends at the optimum and has no tail");
    }
    *is_round = data.is_round;
    regression_free(&data);
    return status;
}

static alphacalc_status sample(alphacalc_problem *problem, stationary_law *law)
{
    regression data;
    alphacalc_status status = open_regression(problem, &data);
    status = status == ALPHACALC_OK ? sample_law(&data, law) : status;
    regression_free(&data);
    return status;
}

alphacalc_status law_find(alphacalc_problem *problem, stationary_law *law)
{
    const setting *run = &problem->setting;
    alphacalc_status status =
        law->alpha.value > 0 ? walk_resolve(&problem->setting, law->alpha.value) : ALPHACALC_OK;
    if (status != ALPHACALC_OK) {
        return status;
    }
    bool is_solved = run->method != METHOD_MC && run->model->law && run->model->law->takes(run);
    if (!is_solved) {
        return sample(problem, law);
    }
    double deadline = run->caller->deadline;
    run->caller->deadline -=
        deadline > 0 ? SAMPLED_SHARE * larger(context_seconds_left(run->caller), 0) : 0;
    status = run->model->law->solve(run, law);
    run->caller->deadline = deadline;
    if (status == ALPHACALC_NONE && (status = sample(problem, law)) != ALPHACALC_NO_MEMORY) {
        return problem_say(problem, ALPHACALC_INACCURATE, "%s, so it was sampled",
                           deadline > 0 ? "the law was not solved within the --budget"
                                        : "no mesh within the limits resolves this law");
    }
    return status;
}

alphacalc_status forecast_find(alphacalc_problem *problem, loss_forecast *result)
{
    regression data;
    alphacalc_status status = open_regression(problem, &data);
    if (status == ALPHACALC_OK &&
        2 * (double)data.dimension * (double)result->runs > MOST_COORDINATES) {
        status = problem_say(problem, ALPHACALC_BAD_INPUT,
                             "--samples takes at most %.0f runs in %zu dimensions",
                             floor(MOST_COORDINATES / 2 / (double)data.dimension), data.dimension);
    }
    status = status == ALPHACALC_OK ? forecast_mean(&data, result) : status;
    if (status == ALPHACALC_OK || status == ALPHACALC_INACCURATE) {
        alphacalc_status of_runs = forecast_runs(&data, result);
        status = of_runs == ALPHACALC_OK ? status : of_runs;
    }
    regression_free(&data);
    return status == ALPHACALC_INACCURATE
               ? problem_say(problem, status, "the --budget ran out before the last step")
               : status;
}
