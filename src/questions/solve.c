/* The questions that one rate answers. */
#include "core/numeric.h"
#include "problem/problem.h"
#include "solve/root.h"

alphacalc_status alphacalc_solve(alphacalc_problem *problem, alphacalc_estimate *alpha,
                                 alphacalc_estimate *rho)
{
    *alpha = *rho = (alphacalc_estimate){NAN, NAN};
    const setting *run = NULL;
    rate *source = NULL;
    alphacalc_status status = setting_of(problem, &run);
    if (status == ALPHACALC_OK && (status = model_open_rate(run, &source)) == ALPHACALC_OK) {
        bool is_timed = context_start(run->caller, run->budget);
        status = find_alpha(run, source, alpha, rho);
        context_finish(run->caller, is_timed);
        source->destroy(source);
    }
    return status;
}

/* The tolerance is relative to the larger of log lambda and its change as s doubles, which stays
 * meaningful at the root. An error of `tol` in log lambda is good enough in any case. */
static alphacalc_status accurate_rate(const setting *run, rate *source, double s, growth *result)
{
    source->value_matters = true;
    for (;;) {
        alphacalc_status status = source->evaluate(source, s, result);
        if (status != ALPHACALC_OK) {
            return status;
        }
        double scale = larger(fabs(result->value), s * fabs(result->slope));
        double goal = larger(run->tol * scale, result->rounding);
        if (result->error <= goal || result->value == -INFINITY) {
            return ALPHACALC_OK;
        }
        if (!rate_refine(source, result->error / goal)) {
            if (!source->enclose) {
                run->caller->known = (interval){result->value - total_error(result),
                                                result->value + total_error(result)};
            }
            bool fixed = source->sampled && run->samples > 0 && isfinite(result->error);
            return fixed || result->error <= run->tol
                       ? ALPHACALC_OK
                       : context_say(run->caller, ALPHACALC_INACCURATE,
                                     "the accuracy was not reached: at s = %g, log lambda is near "
                                     "%.6g with an error of %.2g; allow a larger --tol",
                                     s, result->value, result->error);
        }
    }
}

static alphacalc_estimate papers_h(const setting *run, rate *source, alphacalc_estimate log_rate)
{
    if (run->plan.law == LAW_CHAIN) {
        /* A walk never returns to a state. */
        return model_can(run->model, ABILITY_REGENERATION) && run->plan.stride == 0
                   ? run->model->regeneration(source, log_rate.error)
                   : (alphacalc_estimate){NAN, NAN};
    }
    double period = schedule_period(&run->plan);
    double h = exp(period * log_rate.value);
    double highest = exp(period * (log_rate.value + log_rate.error));
    return (alphacalc_estimate){h, isinf(h) ? 0 : highest - h + 4 * ROUNDOFF * h + DBL_TRUE_MIN};
}

alphacalc_status alphacalc_rate(alphacalc_problem *problem, double s, alphacalc_estimate *log_rate,
                                alphacalc_estimate *h)
{
    alphacalc_estimate unwanted;
    *log_rate = *(h ? h : &unwanted) = (alphacalc_estimate){NAN, NAN};
    if (!(s == 0 || (s >= LEAST_ORDER && s <= ALPHA_LIMIT))) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--s takes 0 or numbers from 1e-100 to 1e9, not %g", s);
    }
    const setting *run = NULL;
    alphacalc_status status = setting_of(problem, &run);
    if (status == ALPHACALC_OK && s == 0) {
        *log_rate = (alphacalc_estimate){0, 0};
        *(h ? h : &unwanted) = (alphacalc_estimate){1, 0};
        return status;
    }
    rate *source = NULL;
    if (status != ALPHACALC_OK || (status = model_open_rate(run, &source)) != ALPHACALC_OK) {
        return status;
    }
    growth result;
    bool is_timed = context_start(run->caller, run->budget);
    status = accurate_rate(run, source, s, &result);
    context_finish(run->caller, is_timed);
    if (status == ALPHACALC_OK) {
        /* s was rounded too. */
        double error = total_error(&result) + ROUNDOFF * s * fabs(result.slope);
        *log_rate = (alphacalc_estimate){result.value, error};
        if (h) {
            *h = papers_h(run, source, *log_rate);
        }
    }
    source->destroy(source);
    return status;
}

alphacalc_status alphacalc_period(alphacalc_problem *problem, double *period)
{
    const setting *run = NULL;
    alphacalc_status status = setting_of(problem, &run);
    /* A walk's states are only those of its mesh. */
    *period = status != ALPHACALC_OK ? NAN : run->plan.stride > 0 ? 1 : schedule_period(&run->plan);
    return status;
}
