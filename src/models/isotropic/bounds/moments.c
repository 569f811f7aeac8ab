/* Moments of the iterates, and the rate at which they forget their start. */
#include "core/numeric.h"
#include "models/isotropic/bounds/recursion.h"
#include "models/isotropic/model.h"

#include <stdlib.h>

/* The relative accuracy of lambda, whose error a moment magnifies by 1 / (1 - lambda). */
#define RATE_TOL 1e-12

/* The same setting, sharing its schedule, but on the tuned kernel. */
static setting on_tuned_kernel(const setting *run)
{
    setting tuned = *run;
    tuned.method = METHOD_QUAD;
    tuned.tol = RATE_TOL;
    return tuned;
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
        (fmod(s, 2) == 0 && isotropic_prove(run, (int)s, &sign) == ALPHACALC_OK && sign >= 0);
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

static alphacalc_status moment_bound(const setting *given, double s, alphacalc_estimate *bound)
{
    if (stays_at_optimum(given)) {
        *bound = (alphacalc_estimate){0, 0};
        return ALPHACALC_OK;
    }
    setting run = on_tuned_kernel(given);
    alphacalc_estimate log_rate = {0};
    alphacalc_status status = require_finite(&run, s, &log_rate);
    if (status != ALPHACALC_OK) {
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
    if (isotropic_prove(run, 2, &sign) == ALPHACALC_OK) {
        return sign < 0 ? ALPHACALC_OK : infinite_moment(run, 2);
    }
    alphacalc_estimate log_rate = {0};
    return require_finite(run, 2, &log_rate);
}

static alphacalc_status second_moment(const setting *given, alphacalc_estimate *moment)
{
    if (stays_at_optimum(given)) {
        *moment = (alphacalc_estimate){0, 0};
        return ALPHACALC_OK;
    }
    setting run = on_tuned_kernel(given);
    alphacalc_status status = isinf(run.iterations) ? require_finite_variance(&run) : ALPHACALC_OK;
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

static alphacalc_status contraction(const setting *given, double s, double factor,
                                    alphacalc_estimate *rate_per_step, double *steps)
{
    setting run = on_tuned_kernel(given);
    alphacalc_estimate log_rate = {0};
    double log_constant = 0;
    alphacalc_status status = require_finite(&run, s, &log_rate);
    if (status != ALPHACALC_OK ||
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

const model_bounds isotropic_bounds = {moment_bound, second_moment, contraction};
