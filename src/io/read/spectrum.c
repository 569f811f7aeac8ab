/* --spectrum-file: eigenvalues, as a column or a row. */
#include "io/read/cell.h"
#include "io/read/values.h"

#include <math.h>

enum { MOST_EIGENVALUES = 10000 };

/* An eigensolver returns the zeros of a singular covariance within this share of the largest. */
static const double ROUNDING = 1e-12;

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
    if (table_count_columns(table, is_named_eigenvalues, column) == 1 ||
        table_count_columns(table, table_is_numeric, column) == 1) {
        return true;
    }
    if (*column == NO_COLUMN || values_run_across(table)) {
        *column = *column == NO_COLUMN ? table->width - 1 : NO_COLUMN;
        return true;
    }
    table_fault(table, "columns ");
    table_say_columns(table, table_is_numeric);
    report_add(table->report, " all hold numbers; keep the eigenvalues alone, as one column or one "
                              "row, or call their column \"eigenvalue\"");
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
        table_cell_fault(table, column, "%g is negative, which no eigenvalue of a covariance is",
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
    spectrum found = {.values = {.noun = "eigenvalue", .limit = MOST_EIGENVALUES}};
    size_t column = NO_COLUMN;
    bool ok = table_open(&table, path, options, SHAPE_LIST, NULL, 0, report) &&
              choose_column(&table, &column) &&
              values_walk(&table, column, take_eigenvalue, &found);
    if (ok && found.lowest < -ROUNDING * found.highest) {
        *report = found.lowest_fault;
        ok = false;
    }
    ok = ok && values_set(&found.values, &table, problem, "spectrum", 1);
    if (ok) {
        values_say(&found.values, &table, column);
    }
    if (ok && found.lowest < 0) {
        report_add(report, "; took negative values down to %g for rounded zeros", found.lowest);
    }
    values_free(&found.values);
    table_close(&table);
    return report->status;
}
