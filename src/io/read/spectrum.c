/* --spectrum-file: eigenvalues, as a column or a row. */
#include "io/read/cell.h"
#include "io/read/values.h"

#include <math.h>

/* An eigensolver returns the zeros of a singular covariance within this share of the largest:
 * a hundred roundings in single precision. */
static const double ROUNDING = 1e-5;

typedef struct {
    value_list values;
    double lowest, highest;
    read_report lowest_fault;
} spectrum;

static bool is_named_eigenvalues(const input_table *table, size_t column)
{
    static const char *const names[] = {"eigenvalue", "eigenvalues",        "spectrum", "lambda",
                                        "variance",   "explained variance", NULL};
    return name_rank(table->names[column], names) != SIZE_MAX;
}

static bool choose_column(const input_table *table, size_t *column)
{
    column_set named = table_columns(table, is_named_eigenvalues);
    column_set numeric = table_columns(table, table_is_numeric);
    if (named.count == 1) {
        *column = named.first[0];
        return true;
    }
    if (values_run_across(table)) {
        return true;
    }
    if (numeric.count <= 1) {
        *column = numeric.count ? numeric.first[0] : table->width - 1;
        return true;
    }
    table_fault(table, "column");
    table_say_set(table, "", &numeric,
                  " all hold numbers; keep the eigenvalues alone, as one column or one row, or "
                  "call their column \"eigenvalue\"");
    return false;
}

static bool take_eigenvalue(void *context, input_table *table, size_t column)
{
    spectrum *found = context;
    double value;
    if (!table_number(table, column, &value)) {
        return false;
    }
    if (value < found->lowest) {
        found->lowest = value;
        table_cell_fault(table, column,
                         "%g is negative, which no eigenvalue of a covariance is. Along a negative "
                         "curvature of a "
                         "Hessian, SGD drifts away at any stepsize, and there is no stationary "
                         "law; to ask about the other directions, remove the negative values",
                         value);
        found->lowest_fault = *table->report;
    }
    found->highest = fmax(found->highest, value);
    return values_add(&found->values, table, column, value < 0 ? 0 : value);
}

alphacalc_status read_spectrum(alphacalc_problem *problem, const char *path,
                               const read_options *options, read_report *report)
{
    input_table table;
    spectrum found = {.values = {.option = OPTION_SPECTRUM, .noun = "eigenvalue"}};
    size_t column = NO_COLUMN;
    bool ok = table_open(&table, path, options, SHAPE_LIST, report) &&
              choose_column(&table, &column) &&
              values_walk(&table, column, take_eigenvalue, &found);
    if (ok && found.lowest < -ROUNDING * found.highest) {
        *report = found.lowest_fault;
        ok = false;
    }
    ok = ok && values_say(&found.values, &table, column) &&
         values_set(&found.values, &table, problem, 1);
    if (ok && found.lowest < 0) {
        report_add(report, "; took negative values down to %g for rounded zeros", found.lowest);
    }
    values_free(&found.values);
    return table_close(&table);
}
