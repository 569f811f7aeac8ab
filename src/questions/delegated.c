/* The questions that a model answers by itself, once their arguments are checked. */
#include "core/numeric.h"
#include "model/walk_rate.h"
#include "problem/problem.h"

static const alphacalc_estimate missing = {NAN, NAN};

alphacalc_status alphacalc_tail_shares(alphacalc_problem *problem, double alpha, double *stepsizes,
                                       double *shares, size_t capacity, size_t *count)
{
    *count = 0;
    if (!(alpha > 0 && alpha <= 2 * ALPHA_LIMIT)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "%g is not a tail index", alpha);
    }
    const setting *run = NULL;
    alphacalc_status status = setting_for(problem, ABILITY_TAIL_SHARES, &run);
    if (status == ALPHACALC_OK && run->plan.stride > 0) {
        return problem_say(problem, ALPHACALC_NONE,
                           "a walk has no stepsize with a share of its own");
    }
    return status == ALPHACALC_OK
               ? run->model->tail_shares(run, alpha, stepsizes, shares, capacity, count)
               : status;
}

alphacalc_status alphacalc_cycle_growth(alphacalc_problem *problem, alphacalc_estimate *log_growth)
{
    *log_growth = missing;
    const setting *run = NULL;
    alphacalc_status status = setting_for(problem, ABILITY_CYCLE_GROWTH, &run);
    if (status == ALPHACALC_OK && run->plan.law != LAW_CYCLE) {
        return problem_say(problem, ALPHACALC_NONE, "the schedule is not a cycle");
    }
    return status == ALPHACALC_OK ? run->model->cycle_growth(run, log_growth) : status;
}

alphacalc_status alphacalc_prove(alphacalc_problem *problem, int s, int *sign)
{
    *sign = 0;
    const setting *run = NULL;
    alphacalc_status status = setting_for(problem, ABILITY_PROOF, &run);
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (s <= 0 || s % 2 != 0) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "a proof takes an even s above 0, not %d",
                           s);
    }
    if (run->kind == SCHEDULE_COSINE && run->levels > 4 && run->range > 0) {
        return problem_say(problem, ALPHACALC_NONE,
                           "a cosine schedule with more than 4 --levels has irrational stepsizes");
    }
    if (run->kind == SCHEDULE_WALK) {
        return problem_say(problem, ALPHACALC_NONE, "the rate of a walk is not rational");
    }
    status = run->model->prove(run, s, sign);
    *sign = status == ALPHACALC_OK ? *sign : 0;
    return status;
}

alphacalc_status alphacalc_norm_bound(alphacalc_problem *problem, alphacalc_estimate *alpha_lower)
{
    *alpha_lower = missing;
    const setting *run = NULL;
    alphacalc_status status = setting_for(problem, ABILITY_NORM_BOUND, &run);
    return status == ALPHACALC_OK ? run->model->norm_bound(run, alpha_lower) : status;
}

static alphacalc_status setting_for_bound(alphacalc_problem *problem, double s, const setting **run)
{
    if (!(s >= LEAST_ORDER && s <= ALPHA_LIMIT)) {
        problem_say(problem, ALPHACALC_BAD_INPUT, "--s takes a number from 1e-100 to 1e9, not %g",
                    s);
        return ALPHACALC_BAD_INPUT;
    }
    alphacalc_status status = setting_for(problem, ABILITY_BOUNDS, run);
    return status == ALPHACALC_OK ? walk_resolve(&problem->setting, s) : status;
}

alphacalc_status alphacalc_moment_bound(alphacalc_problem *problem, double s,
                                        alphacalc_estimate *bound)
{
    *bound = missing;
    const setting *run = NULL;
    alphacalc_status status = setting_for_bound(problem, s, &run);
    return status == ALPHACALC_OK ? run->model->bounds->moment_bound(run, s, bound) : status;
}

alphacalc_status alphacalc_second_moment(alphacalc_problem *problem, alphacalc_estimate *moment)
{
    *moment = missing;
    const setting *run = NULL;
    alphacalc_status status = setting_for(problem, ABILITY_BOUNDS, &run);
    return status == ALPHACALC_OK ? run->model->bounds->second_moment(run, moment) : status;
}

alphacalc_status alphacalc_contraction(alphacalc_problem *problem, double s, double factor,
                                       alphacalc_estimate *rate_per_step, double *steps)
{
    *rate_per_step = missing;
    *steps = NAN;
    if (!(factor > 1 && factor < INFINITY)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--factor takes a finite number above 1, not %g", factor);
    }
    const setting *run = NULL;
    alphacalc_status status = setting_for_bound(problem, s, &run);
    return status == ALPHACALC_OK
               ? run->model->bounds->contraction(run, s, factor, rate_per_step, steps)
               : status;
}
