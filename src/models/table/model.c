#include "models/table/model.h"

#include "features/features.h"
#include "particles/population_rate.h"

static bool is_described(const option_value *options)
{
    return options[OPTION_DATA].given;
}

const model table_model = {
    .name = "--data",
    .takes_optimizer = true,
    .is_described = is_described,
    .prepare = features_prepare,
    .variance = features_variance,
    .variance_end = features_variance_end,
    .open_rate = population_rate_open,
    .tolerances = {[METHOD_MC] = 0.01},
    .dimension = features_dimension,
    .exact_variance_end = features_exact_variance_end,
    .variance_margin = features_variance_margin,
};
