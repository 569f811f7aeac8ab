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
    alphacalc_status status = model_open_rate(run, &source);
    if (status == ALPHACALC_OK) {
        growth result = {0};
        status = source->evaluate(source, s, &result);
        *log_rate = (alphacalc_estimate){result.value,
                                         total_error(&result) + ROUNDOFF * s * fabs(result.slope)};
        source->destroy(source);
    }
    return status;
}

static alphacalc_status too_near_alpha(const setting *run, double s)
{
    return context_say(run->caller, ALPHACALC_INACCURATE,
                       "lambda(%g) is too near 1 to bound the moment of that order; choose an --s "
                       "further below alpha, or another --eta",
                       s);
}

/* The sign of log lambda(s): from its error, or where that fails or `prove_first`, from a proof. */
static alphacalc_status sign_of_rate(const setting *run, double s, bool prove_first,
                                     alphacalc_estimate *log_rate, int *sign)
{
    if (prove_first && isotropic_prove(run, (int)s, sign) == ALPHACALC_OK) {
        return ALPHACALC_OK;
    }
    alphacalc_status status = log_rate_of(run, s, log_rate);
    *sign = (log_rate->value > log_rate->error) - (log_rate->value < -log_rate->error);
    if (status != ALPHACALC_OK || *sign != 0) {
        return status;
    }
    bool proved =
        !prove_first && fmod(s, 2) == 0 && isotropic_prove(run, (int)s, sign) == ALPHACALC_OK;
    return proved ? ALPHACALC_OK : too_near_alpha(run, s);
}

/* How far E prod h can be from lambda^k: not at all for independent draws and whole cycles. */
static alphacalc_status decay_of(const setting *run, double s, alphacalc_estimate log_rate,
                                 chain_decay *decay)
{
    *decay = (chain_decay){0};
    if (run->plan.law != LAW_CHAIN) {
        return ALPHACALC_OK;
    }
    factors f;
    alphacalc_status status = factors_of_order(run, s, log_rate, &f);
    if (status == ALPHACALC_OK && !chain_decay_of(&f, decay)) {
        status = context_no_memory(run->caller);
    }
    free(f.log_h);
    return status;
}

static alphacalc_status too_large(const setting *run, double s)
{
    return context_say(run->caller, ALPHACALC_NONE,
                       "the value for order %g is finite, but too large to hold: above 1e308", s);
}

static alphacalc_estimate between_logs(double log_low, double log_high)
{
    double low = exp(log_low);
    double high = log_high == -INFINITY ? 0 : larger(exp(log_high), DBL_MIN);
    return (alphacalc_estimate){low + (high - low) / 2, fabs(high - low) / 2};
}

/* Without noise, E|x|^s = start^s E prod h, which vanishes in the limit or, if lambda = 1, stays. A
 * chain's can swing for ever, within the error. */
static alphacalc_status noiseless_limit(const setting *run, double s, int sign, bool as_bound,
                                        alphacalc_estimate *moment)
{
    chain_decay decay = {0};
    alphacalc_status status =
        sign == 0 ? decay_of(run, s, (alphacalc_estimate){0}, &decay) : ALPHACALC_OK;
    double log_high = sign == 0 ? s * log(run->start) + decay.log_from_shares : -INFINITY;
    double rounding = sign == 0 ? 4 * ROUNDOFF * (s + fabs(log_high)) : 0;
    if (status != ALPHACALC_OK || !(log_high + rounding < log(DBL_MAX))) {
        return status != ALPHACALC_OK ? status : too_large(run, s);
    }
    *moment = between_logs(log_high - rounding - (as_bound ? 0 : decay.log_from_anywhere),
                           log_high + rounding);
    return ALPHACALC_OK;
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
        return too_large(f->run, f->s);
    }
    *moment = between_logs(logs[0], logs[1]);
    return ALPHACALC_OK;
}

/* A bound on E|x|^s, or else the second moment itself. */
static alphacalc_status moment_of(const setting *given, double s, bool as_bound,
                                  alphacalc_estimate *moment)
{
    if (given->noise == 0 && given->start == 0) {
        *moment = (alphacalc_estimate){0, 0};
        return ALPHACALC_OK;
    }
    setting run = on_tuned_kernel(given);
    alphacalc_estimate log_rate = {0};
    int sign = -1;
    alphacalc_status status = as_bound || isinf(run.iterations)
                                  ? sign_of_rate(&run, s, !as_bound, &log_rate, &sign)
                                  : ALPHACALC_OK;
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (sign > 0 || (sign == 0 && run.noise > 0)) {
        return context_say(run.caller, ALPHACALC_NONE,
                           "the moment of order %g is infinite in the limit: s is not below alpha",
                           s);
    }
    if (run.noise == 0 && isinf(run.iterations)) {
        return noiseless_limit(&run, s, sign, as_bound, moment);
    }
    factors f;
    status = as_bound ? factors_of_order(&run, s, log_rate, &f) : factors_of_variance(&run, &f);
    status = status == ALPHACALC_OK ? run_recursion(&f, moment) : status;
    free(f.log_h);
    return status;
}

static alphacalc_status moment_bound(const setting *run, double s, alphacalc_estimate *bound)
{
    return moment_of(run, s, true, bound);
}

static alphacalc_status second_moment(const setting *run, alphacalc_estimate *moment)
{
    return moment_of(run, 2, false, moment);
}

static alphacalc_status contraction(const setting *given, double s, double factor,
                                    alphacalc_estimate *rate_per_step, double *steps)
{
    setting run = on_tuned_kernel(given);
    alphacalc_estimate log_rate = {0};
    int sign = 0;
    alphacalc_status status = sign_of_rate(&run, s, false, &log_rate, &sign);
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (sign >= 0) {
        return context_say(run.caller, ALPHACALC_NONE,
                           "distances of order %g do not shrink: s is not below alpha", s);
    }
    if (log_rate.value + log_rate.error >= 0) {
        return too_near_alpha(&run, s);
    }
    chain_decay decay;
    if ((status = decay_of(&run, s, log_rate, &decay)) != ALPHACALC_OK) {
        return status;
    }
    /* A stationary iterate depends on the chain's state, so the distance may lie in the worst. */
    double log_constant = decay.log_from_anywhere;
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
