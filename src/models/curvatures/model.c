#include "models/curvatures/model.h"

#include "core/numeric.h"
#include "models/curvatures/rate.h"
#include "models/curvatures/sampler.h"

/* Of the mean curvature, relative to the mean size. */
#define MEAN_ROUNDING (4 * DBL_EPSILON)

static bool is_described(const option_value *options)
{
    return options[OPTION_CURVATURES].given;
}

static alphacalc_status check(const setting *run)
{
    if (optimizer_has_momentum(&run->sgd)) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "%s is not available for --curvatures; it is for least squares",
                           optimizer_option(&run->sgd));
    }
    if (draw_moments_of(run).size < 1e-100) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "--curvatures needs one that is not 0: their mean size is below 1e-100");
    }
    return run->samples <= MOST_BATCHES
               ? ALPHACALC_OK
               : context_say(run->caller, ALPHACALC_BAD_INPUT,
                             "--samples takes at most the limit of %d with --curvatures",
                             MOST_BATCHES);
}

/* The mean of curvature + decay, or 0 if it is not surely above that. */
static double mean_pull(const setting *run, const draw_moments *draw)
{
    double pull = draw->mean + run->sgd.decay;
    return pull > 2 * MEAN_ROUNDING * draw->size ? pull : 0;
}

/* Below b / (4 s) over this, a stepsize leaves the moment of order s finite: no one draw moves the
 * factor far, and the mean outweighs the scatter. */
static double scale(const setting *run)
{
    draw_moments draw = draw_moments_of(run);
    double pull = mean_pull(run, &draw);
    double largest = larger(-draw.span.low, draw.span.high) + run->sgd.decay;
    return pull > 0 ? larger(largest, pull + draw.variance / pull) : largest;
}

/* h(2) = (1 - eta pull)^2 + eta^2 variance / b */
static alphacalc_status exact_variance_end(const setting *run, alphacalc_estimate *eta)
{
    draw_moments draw = draw_moments_of(run);
    double pull = mean_pull(run, &draw);
    if (pull == 0) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "the mean of --curvatures is not above 0, so the variance is infinite "
                           "at every stepsize: there is no default --eta, and none to look for");
    }
    double end = 2 * pull / (square(pull) + draw.variance / run->b);
    *eta = (alphacalc_estimate){end, end * MEAN_ROUNDING * (2 + draw.size / pull)};
    return ALPHACALC_OK;
}

static alphacalc_status variance_end(const setting *run, double *eta)
{
    alphacalc_estimate end = {NAN, NAN};
    alphacalc_status status = exact_variance_end(run, &end);
    *eta = end.value;
    return status;
}

const model curvatures_model = {
    .name = "--curvatures",
    .takes_optimizer = true,
    .is_described = is_described,
    .variance = scale,
    .variance_end = variance_end,
    .open_rate = curvatures_open_rate,
    .tolerances = {[METHOD_QUAD] = 1e-10, [METHOD_MC] = 0.01},
    .check = check,
    .must_sample = curvatures_must_sample,
    .exact_variance_end = exact_variance_end,
    .variance_margin = curvatures_variance_margin,
    .has_no_features = true,
    .commutes = true,
};
