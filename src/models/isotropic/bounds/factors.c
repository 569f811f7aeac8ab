#include "models/isotropic/bounds/factors.h"

#include "core/numeric.h"
#include "models/isotropic/model.h"
#include "models/isotropic/panels.h"

#include <gsl/gsl_sf_gamma.h>
#include <stdlib.h>
#include <string.h>

/* A longer cycle or a finer walk is interpolated. This many states take about 0.1 s, and cover
 * every other chain. */
enum { MOST_DIRECT = 4096 };

/* log E (eta / highest)^s over independent draws. */
static double log_mean_power(const schedule *plan, double s)
{
    if (plan->law == LAW_UNIFORM) {
        double width = (plan->highest - plan->lowest) / plan->highest;
        return width > 0 ? log(-expm1((s + 1) * log1p(-width)) / ((s + 1) * width)) : 0;
    }
    long double sum = 0;
    for (size_t j = 0; j < plan->states; j++) {
        if (schedule_weight(plan, j) > 0) {
            sum += schedule_weight(plan, j) * pow(schedule_step(plan, j) / plan->highest, s);
        }
    }
    return (double)logl(sum / plan->total_weight);
}

/* log E V^(s/2) for V ~ chi^2(n), in Stirling's form, which keeps its digits for a large n. */
static double log_chi_moment(double n, double s)
{
    return ((n - 1) * log1p(s / n) + s * (log(n + s) - 1)) / 2 +
           log(gsl_sf_gammastar((n + s) / 2) / gsl_sf_gammastar(n / 2));
}

/* |q| = (eta sigma noise / b) sqrt(chi^2(b) chi^2(d)) */
static alphacalc_estimate log_noise_moment(const setting *run, double s)
{
    if (run->noise == 0) {
        return (alphacalc_estimate){-INFINITY, 0};
    }
    double terms[] = {
        s * log(run->plan.highest * run->sigma / run->b),
        s * log(run->noise),
        log_chi_moment(run->b, s),
        log_chi_moment(run->d, s),
        schedule_is_independent(&run->plan) ? log_mean_power(&run->plan, s) : 0,
    };
    alphacalc_estimate sum = {0, 32 * ROUNDOFF * (1 + s)};
    for (size_t i = 0; i < LENGTH(terms); i++) {
        sum.value += terms[i];
        sum.error += 8 * ROUNDOFF * fabs(terms[i]);
    }
    return sum;
}

static bool start(const setting *run, double s, double power, factors *f)
{
    size_t count = schedule_is_independent(&run->plan) ? 1 : run->plan.states;
    *f = (factors){run, s, power, count, calloc(count, sizeof *f->log_h), log_noise_moment(run, s)};
    return f->log_h != NULL;
}

alphacalc_status factors_of_variance(const setting *run, factors *result)
{
    const schedule *plan = &run->plan;
    if (!start(run, 2, 1, result)) {
        return context_no_memory(run->caller);
    }
    bool drawn = schedule_is_independent(plan);
    double variance = square(run->sigma);
    for (size_t j = 0; j < result->count; j++) {
        /* h(2) = 1 - 2 E step + E step^2 (d + b + 1) / b */
        double mean = variance * (drawn ? plan->mean : schedule_step(plan, j));
        double mean_square =
            drawn ? square(variance * plan->highest) * exp(log_mean_power(plan, 2)) : square(mean);
        double spread = mean_square * step_spread(run) / run->b;
        /* A level of a grid is a difference, whose rounding is that of the centre. */
        double size = spread + 2 * mean + variance * plan->centre * (mean > 0);
        result->log_h[j] = (alphacalc_estimate){log1p(spread - 2 * mean),
                                                24 * ROUNDOFF * size / (1 + spread - 2 * mean)};
    }
    return ALPHACALC_OK;
}

static void keep(void *context, size_t first, size_t count, const alphacalc_estimate *log_h)
{
    memcpy(((factors *)context)->log_h + first, log_h, count * sizeof *log_h);
}

alphacalc_status factors_of_order(const setting *run, double s, alphacalc_estimate log_rate,
                                  factors *result)
{
    if (!start(run, s, larger(s, 1), result)) {
        return context_no_memory(run->caller);
    }
    if (result->count == 1) {
        result->log_h[0] = log_rate;
        return ALPHACALC_OK;
    }
    return each_log_h(run, s, MOST_DIRECT, keep, result);
}

double factors_log_growth(const factors *f, size_t state, double side)
{
    alphacalc_estimate log_h = f->log_h[state];
    /* Also for the rounding of a sum over the states, in long double. */
    double rounding = (8 * ROUNDOFF + (double)f->count * (double)LDBL_EPSILON) * fabs(log_h.value);
    return (log_h.value + side * (log_h.error + rounding)) / f->power;
}

double factors_log_noise(const factors *f, size_t state, double side)
{
    const schedule *plan = &f->run->plan;
    double share = schedule_is_independent(plan) ? 1 : schedule_step(plan, state) / plan->highest;
    return (f->log_noise.value + side * f->log_noise.error + f->s * log(share)) / f->power;
}
