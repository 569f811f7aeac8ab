#include "models/table/model.h"

#include "core/numeric.h"
#include "core/random.h"
#include "features/rows.h"
#include "models/table/scalar_rate.h"
#include "models/table/table_rows.h"
#include "particles/envelope.h"
#include "particles/sampled_rate.h"
#include "runs/regression.h"
#include "scalar/light.h"

#include <stdlib.h>

static bool is_described(const option_value *options)
{
    return options[OPTION_DATA].given;
}

/* The eigenvalues of a batch's mean a a^T lie between 0, or the shortest |a|^2 on a line, and the
 * longest. */
static bool block_is_light(const setting *run, const block *part)
{
    double unit = run->features->unit * run->sgd.loss_scale;
    interval curvatures = {part->is_line && part->absence == 0 ? INFINITY : 0, 0};
    for (size_t j = 0; j < part->count; j++) {
        curvatures.low = smaller(curvatures.low, unit * part->rows[j].length);
        curvatures.high = larger(curvatures.high, unit * part->rows[j].length);
    }
    return curvatures_are_light(run, curvatures);
}

static alphacalc_status open_blocks(const setting *run, const partition *table, rate **parts,
                                    rate **result)
{
    bool is_light = true;
    bool has_lines = false;
    for (size_t k = 0; k < table->count; k++) {
        is_light = is_light && block_is_light(run, &table->blocks[k]);
        has_lines |= scalar_rate_takes(run, &table->blocks[k]);
    }
    size_t count = 0;
    if (has_lines) {
        parts[count++] = scalar_rate_new(run, table, is_light);
    }
    for (size_t k = 0; k < table->count; k++) {
        if (!scalar_rate_takes(run, &table->blocks[k])) {
            row_law *rows = table_rows_new(run, &table->blocks[k], table->count == 1);
            parts[count++] = sampled_rate_new(run, rows, random_derive(run->seed, k));
        }
    }
    if (has_lines && count == 1 && parts[0]) {
        *result = parts[0];
        return ALPHACALC_OK;
    }
    return envelope_open(run, parts, count, is_light, result);
}

static alphacalc_status open_rate(const setting *run, rate **result)
{
    partition table;
    rate **parts =
        partition_init(&table, run->features) ? calloc(table.count + 1, sizeof(rate *)) : NULL;
    alphacalc_status status =
        parts ? open_blocks(run, &table, parts, result) : context_no_memory(run->caller);
    free(parts);
    partition_free(&table);
    return status;
}

const model table_model = {
    .name = "--data",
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
    .open_regression = table_regression,
};
