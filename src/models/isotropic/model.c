#include "models/isotropic/model.h"

#include "core/numeric.h"
#include "models/isotropic/gaussian_rate.h"
#include "runs/regression.h"

static bool is_described(const option_value *options)
{
    (void)options;
    return true;
}

static double variance(const setting *run)
{
    return square(run->sigma);
}

/* h(2) = 1 at eta = 2b / (sigma^2 (d + b + 1)). */
static alphacalc_status variance_end(const setting *run, double *eta)
{
    *eta = 2 * run->b / (square(run->sigma) * step_spread(run));
    return ALPHACALC_OK;
}

static alphacalc_status open_rate(const setting *run, rate **result)
{
    static step_method *(*const methods[])(const setting *) = {
        [METHOD_QUAD] = quad_method_new,
        [METHOD_CUBATURE] = cubature_method_new,
        [METHOD_MC] = mc_method_new,
    };
    return gaussian_rate_open(run, methods[run->method](run), result);
}

const model isotropic_model = {
    .name = "isotropic data",
    .is_described = is_described,
    .variance = variance,
    .variance_end = variance_end,
    .open_rate = open_rate,
    .tolerances = {[METHOD_QUAD] = 1e-10, [METHOD_CUBATURE] = 1e-7, [METHOD_MC] = 0.01},
    .regeneration = gaussian_rate_regeneration,
    .tail_shares = isotropic_tail_shares,
    .cycle_growth = isotropic_cycle_growth,
    .prove = isotropic_prove,
    .enclose = isotropic_enclose,
    .norm_bound = isotropic_norm_bound,
    .digits = &isotropic_digits,
    .bounds = &isotropic_bounds,
    .law = &isotropic_law,
    .open_regression = isotropic_regression,
    .commutes = true,
    .has_claims = true,
};
