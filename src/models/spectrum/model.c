#include "models/spectrum/model.h"

#include "features/rows.h"
#include "particles/envelope.h"
#include "particles/gaussian_rows.h"
#include "particles/sampled_rate.h"
#include "runs/regression.h"

static bool is_described(const option_value *options)
{
    return options[OPTION_SPECTRUM].given;
}

static alphacalc_status open_rate(const setting *run, rate **result)
{
    const features *data = run->features;
    row_law *rows = gaussian_rows_new(data->spectrum, data->dimension, data->unit, run->b);
    rate *whole = sampled_rate_new(run, rows, run->seed);
    return envelope_open(run, &whole, 1, false, result);
}

const model spectrum_model = {
    .name = "--spectrum",
    .takes_optimizer = true,
    .is_described = is_described,
    .prepare = features_prepare,
    .variance = features_variance,
    .variance_end = features_variance_end,
    .open_rate = open_rate,
    .tolerances = {[METHOD_MC] = 0.01},
    .dimension = features_dimension,
    .exact_variance_end = features_exact_variance_end,
    .variance_margin = features_variance_margin,
    .open_regression = spectrum_regression,
};
