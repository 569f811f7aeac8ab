#include "models/momentum/model.h"

#include "models/isotropic/model.h"
#include "models/momentum/sampled.h"
#include "runs/regression.h"

static bool is_isotropic(const option_value *options)
{
    return !options[OPTION_DATA].given && !options[OPTION_SPECTRUM].given;
}

static bool has_momentum(const option_value *options)
{
    const number_array *momenta = options[OPTION_MOMENTA].array;
    double beta = options[OPTION_MOMENTUM].number;
    for (size_t i = 0; momenta && i < momenta->rows; i++) {
        beta = larger(beta, momenta->values[i]);
    }
    return is_isotropic(options) && beta > 0;
}

static bool has_decay(const option_value *options)
{
    return is_isotropic(options) && !has_momentum(options) &&
           (options[OPTION_WEIGHT_DECAY].number > 0 || options[OPTION_LOSS].number == LOSS_MSE);
}

/* The gradient's noise has the variance n |x|^2, with n = (c sigma^2)^2 (d + 1) / b. So the second
 * moment is level where n times the sum of squares of x's response to one kick is 1. In u = eta mu
 * and r = n / mu^2 that is A u^2 + B u = C, with A = 0 except under Nesterov. */
static alphacalc_status variance_end(const setting *run, double *eta)
{
    double beta = run->sgd.beta;
    double mu = mean_curvature(run);
    double r = square(loss_curvature(run) / mu) * (run->d + 1) / run->b;
    double ahead = run->sgd.nesterov ? beta : 0;
    double a = ahead * (1 + 2 * beta) * (1 + r);
    double b = (1 + beta) * r + (1 - beta) - 4 * square(ahead);
    double c = 2 * (1 - beta) * (1 + beta);
    double root = hypot(b, 2 * sqrt(a * c));
    *eta = (b > 0 ? 2 * c / (b + root) : (root - b) / (2 * a)) / mu;
    return ALPHACALC_OK;
}

bool has_one_momentum(const setting *run)
{
    bool same = true;
    for (size_t j = 0; run->sgd.momenta && j < run->levels; j++) {
        same &= run->sgd.momenta[j] == run->sgd.beta;
    }
    return same;
}

size_t momentum_period(const setting *run)
{
    const schedule *plan = &run->plan;
    bool alike = plan->lowest == plan->highest && has_one_momentum(run);
    return alike ? 1 : (size_t)smaller(plan->total_weight, 1e18);
}

static alphacalc_status open_momentum(const setting *run, rate **result)
{
    return (run->method == METHOD_MC ? isotropic_particles_open : transfer_rate_open)(run, result);
}

static alphacalc_status open_decay(const setting *run, rate **result)
{
    return (run->method == METHOD_MC ? isotropic_particles_open : decay_rate_open)(run, result);
}

static alphacalc_estimate regeneration(rate *source, double log_rate_error)
{
    return source->sampled ? (alphacalc_estimate){NAN, NAN}
                           : decay_regeneration(source, log_rate_error);
}

const model momentum_model = {
    .name = "--momentum",
    .takes_optimizer = true,
    .is_described = has_momentum,
    .variance = mean_curvature,
    .variance_end = variance_end,
    .open_rate = open_momentum,
    .tolerances = {[METHOD_QUAD] = 1e-5, [METHOD_MC] = 0.01},
    .resonance = momentum_resonance,
    .prove = momentum_prove,
    .open_regression = isotropic_regression,
    .explores_claims = true,
};

const model decay_model = {
    .name = "--weight-decay or --loss mse",
    .takes_optimizer = true,
    .is_described = has_decay,
    .variance = mean_curvature,
    .variance_end = variance_end,
    .open_rate = open_decay,
    .tolerances = {[METHOD_QUAD] = 1e-10, [METHOD_MC] = 0.01},
    .regeneration = regeneration,
    .prove = momentum_prove,
    .enclose = isotropic_enclose,
    .law = &isotropic_law,
    .open_regression = isotropic_regression,
    .commutes = true,
    .explores_claims = true,
};
