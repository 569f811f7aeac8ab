/* Moments of the iterates, and the rate at which they forget their start. */
#include "core/numeric.h"
#include "model/rate.h"
#include "models/isotropic/bounds/recursion.h"
#include "models/isotropic/digits/prove.h"
#include "problem/problem.h"
#include "solve/root.h"

#include <stdlib.h>

static const alphacalc_estimate missing = {NAN, NAN};

/* The problem's setting, sharing its schedule, but on the tuned kernel: a moment magnifies the
 * error of lambda by 1 / (1 - lambda). */
static alphacalc_status tuned_setting(alphacalc_problem *problem, double s, setting *tuned)
{
    if (!(s >= 1e-100 && s <= ALPHA_LIMIT)) {
        problem_say(problem, ALPHACALC_BAD_INPUT, "--s takes a number from 1e-100 to 1e9, not %g",
                    s);
        return ALPHACALC_BAD_INPUT;
    }
    const setting *run = NULL;
    alphacalc_status status = isotropic_setting_of(problem, "a bound", &run);
    *tuned = *run;
    tuned->method = METHOD_QUAD;
    tuned->tol = 1e-12;
    return status;
}

static alphacalc_status log_rate_of(const setting *run, double s, alphacalc_estimate *log_rate)
{
    rate *source = NULL;
    alphacalc_status status = run->model->open_rate(run, &source);
    if (status == ALPHACALC_OK) {
        growth result = {0};
        status = source->evaluate(source, s, &result);
        *log_rate = (alphacalc_estimate){result.value,
                                         total_error(&result) + ROUNDOFF * s * fabs(result.slope)};
        source->destroy(source);
    }
    return status;
}

static alphacalc_status infinite_moment(const setting *run, double s)
{
    return context_say(run->caller, ALPHACALC_NONE,
                       "the moment of order %g is infinite in the limit: s is not below alpha", s);
}

static alphacalc_status too_near_alpha(const setting *run, double s)
{
    return context_say(run->caller, ALPHACALC_INACCURATE,
                       "lambda(%g) is too near 1 to bound the moment of that order; choose an --s "
                       "further below alpha, or another --eta",
                       s);
}

/* OK with log lambda(s) if s is surely below alpha, and NONE if it is surely not. */
static alphacalc_status require_finite(const setting *run, double s, alphacalc_estimate *log_rate)
{
    alphacalc_status status = log_rate_of(run, s, log_rate);
    if (status != ALPHACALC_OK || log_rate->value < -log_rate->error) {
        return status;
    }
    int sign = 0;
    bool infinite =
        log_rate->value > log_rate->error ||
        (fmod(s, 2) == 0 && prove_setting(run, (int)s, &sign) == ALPHACALC_OK && sign >= 0);
    return infinite ? infinite_moment(run, s) : too_near_alpha(run, s);
}

/* The middle of the moments at the two sides of the errors. */
static alphacalc_status run_recursion(const factors *f, alphacalc_estimate *moment)
{
    double logs[2];
    for (int i = 0; i < 2; i++) {
        double side = 2 * i - 1;
        alphacalc_status status = ALPHACALC_OK;
        if (f->run->plan.law == LAW_CHAIN) {
            status = chain_recursion(f, side, &logs[i]);
        } else {
            logs[i] = cycle_recursion(f, side);
        }
        if (status != ALPHACALC_OK) {
            return status;
        }
        logs[i] *= f->power;
        logs[i] += isinf(logs[i]) ? 0 : side * 8 * ROUNDOFF * (f->power + fabs(logs[i]));
    }
    if (isinf(f->run->iterations) && !(logs[1] < INFINITY)) {
        return too_near_alpha(f->run, f->s);
    }
    if (!(logs[1] < log(DBL_MAX))) {
        return context_say(f->run->caller, ALPHACALC_NONE,
                           "the value for order %g is finite, but too large to hold: above 1e308",
                           f->s);
    }
    double low = exp(logs[0]);
    double high = logs[1] == -INFINITY ? 0 : larger(exp(logs[1]), DBL_MIN);
    *moment = (alphacalc_estimate){low + (high - low) / 2, fabs(high - low) / 2};
    return ALPHACALC_OK;
}

static bool stays_at_optimum(const setting *run)
{
    return run->noise == 0 && run->start == 0;
}

alphacalc_status alphacalc_moment_bound(alphacalc_problem *problem, double s,
                                        alphacalc_estimate *bound)
{
    *bound = missing;
    setting run;
    alphacalc_status status = tuned_setting(problem, s, &run);
    if (status == ALPHACALC_OK && stays_at_optimum(&run)) {
        *bound = (alphacalc_estimate){0, 0};
        return status;
    }
    alphacalc_estimate log_rate = missing;
    if (status != ALPHACALC_OK || (status = require_finite(&run, s, &log_rate)) != ALPHACALC_OK) {
        return status;
    }
    factors f;
    status = factors_of_order(&run, s, log_rate, &f);
    status = status == ALPHACALC_OK ? run_recursion(&f, bound) : status;
    free(f.log_h);
    return status;
}

static alphacalc_status require_finite_variance(const setting *run)
{
    int sign = 0;
    if (prove_setting(run, 2, &sign) == ALPHACALC_OK) {
        return sign < 0 ? ALPHACALC_OK : infinite_moment(run, 2);
    }
    alphacalc_estimate log_rate = missing;
    return require_finite(run, 2, &log_rate);
}

alphacalc_status alphacalc_second_moment(alphacalc_problem *problem, alphacalc_estimate *moment)
{
    *moment = missing;
    setting run;
    alphacalc_status status = tuned_setting(problem, 2, &run);
    if (status == ALPHACALC_OK && stays_at_optimum(&run)) {
        *moment = (alphacalc_estimate){0, 0};
        return status;
    }
    if (status == ALPHACALC_OK && isinf(run.iterations)) {
        status = require_finite_variance(&run);
    }
    if (status != ALPHACALC_OK) {
        return status;
    }
    factors f;
    status = factors_of_variance(&run, &f);
    status = status == ALPHACALC_OK ? run_recursion(&f, moment) : status;
    free(f.log_h);
    return status;
}

/* The log of C in E prod h <= C lambda^k. It is 0 for independent draws and for whole cycles. */
static alphacalc_status log_head_start(const setting *run, double s, alphacalc_estimate log_rate,
                                       double *log_constant)
{
    *log_constant = 0;
    if (run->plan.law != LAW_CHAIN) {
        return ALPHACALC_OK;
    }
    factors f;
    chain_decay decay = {0};
    alphacalc_status status = factors_of_order(run, s, log_rate, &f);
    if (status == ALPHACALC_OK && !chain_decay_of(&f, &decay)) {
        status = context_no_memory(run->caller);
    }
    *log_constant = decay.log_from_shares;
    free(f.log_h);
    return status;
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
    setting run;
    alphacalc_estimate log_rate = missing;
    double log_constant = 0;
    alphacalc_status status = tuned_setting(problem, s, &run);
    if (status != ALPHACALC_OK || (status = require_finite(&run, s, &log_rate)) != ALPHACALC_OK ||
        (status = log_head_start(&run, s, log_rate, &log_constant)) != ALPHACALC_OK) {
        return status;
    }
    double power = larger(s, 1);
    double per_step = exp(log_rate.value / power);
    *rate_per_step =
        (alphacalc_estimate){per_step, per_step * (expm1(log_rate.error / power) + 2 * ROUNDOFF)};
    double needed = (power * log(factor) + log_constant) / -(log_rate.value + log_rate.error);
    double period = run.plan.law == LAW_CYCLE ? run.plan.total_weight : 1;
    *steps = period * ceil(needed / period);
    return ALPHACALC_OK;
}
