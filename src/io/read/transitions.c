/* --transitions: a square matrix, with or without labels above and to the left. */
#include "io/read/cell.h"
#include "io/read/values.h"

#include <math.h>

enum { MOST_STATES = 500 };
static const double SUM_TOLERANCE = 1e-6;

/* Labels can be numbers, so that only the shape of the whole tells them from probabilities. */
typedef struct {
    row rows[MOST_STATES + 1];
    size_t count;
    char **column_labels; /* or NULL */
    size_t top, left;     /* where the probabilities start */
    size_t scaled;        /* the rows that --normalize changed */
} grid;

static bool copy_row(grid *cells, const input_table *table)
{
    row *copy = &cells->rows[cells->count++];
    *copy = (row){.cells = calloc(table->width, sizeof(char *)), .line = table->row->line};
    for (; copy->cells && copy->count < table->width; copy->count++) {
        copy->cells[copy->count] = strndup(table->row->cells[copy->count], LONGEST_NUMBER + 1);
        if (!copy->cells[copy->count]) {
            break;
        }
    }
    return copy->count == table->width || table_no_memory(table);
}

static void free_grid(grid *cells)
{
    for (size_t i = 0; i < cells->count; i++) {
        for (size_t j = 0; j < cells->rows[i].count; j++) {
            free(cells->rows[i].cells[j]);
        }
        free(cells->rows[i].cells);
    }
}

static bool past_limit(const input_table *table)
{
    return table_fault(table, "the matrix is past the limit of %d states", MOST_STATES);
}

static bool read_grid(grid *cells, input_table *table)
{
    while (table_next(table)) {
        if (table->width > MOST_STATES + 1 || cells->count > MOST_STATES) {
            return past_limit(table);
        }
        if (!table_row_fits(table) || !copy_row(cells, table)) {
            return false;
        }
    }
    return table_ended(table);
}

/* Whether the first row, or the first column, counts from 0 or 1 or has no numbers. */
static bool are_labels(const grid *cells, bool across, size_t count)
{
    size_t first = strtoul(cells->rows[0].cells[0], NULL, 10);
    for (size_t i = 0; i < count; i++) {
        const char *cell = across ? cells->rows[0].cells[i] : cells->rows[i].cells[0];
        bool is_counting =
            first <= 1 && cell_is_count(cell) && strtoul(cell, NULL, 10) == first + i;
        if (!is_counting && cell_form(cell).is_number) {
            return false;
        }
    }
    return true;
}

static bool find_labels(grid *cells, const input_table *table)
{
    size_t rows = cells->count;
    size_t columns = table->width;
    if (rows == 0) {
        return table_fault(table, "there are no probabilities in it");
    }
    if (table->layout.has_header) {
        bool differ = rows == 1 || strcmp(cells->rows[0].cells[0], cells->rows[1].cells[0]) != 0;
        cells->left = columns == rows + 1 && differ;
        cells->column_labels = table->names;
    } else if (rows == columns) {
        char **first = cells->rows[0].cells;
        const char *last_label = cells->rows[rows - 1].cells[0];
        cells->top = cells->left =
            rows > 2 && !cell_form(first[0]).is_number &&
            (cell_is_word(last_label) || strcmp(last_label, first[columns - 1]) == 0);
    } else {
        cells->top = rows == columns + 1 && are_labels(cells, true, columns);
        cells->left = columns == rows + 1 && are_labels(cells, false, rows);
    }
    if (cells->top) {
        cells->column_labels = cells->rows[0].cells;
    }
    if (rows - cells->top != columns - cells->left) {
        return table_fault(table, "it has %zu row%s of %zu cell%s; a transition matrix is square",
                           rows, plural(rows), columns, plural(columns));
    }
    return rows - cells->top <= MOST_STATES || past_limit(table);
}

/* A row whose label heads another column would be read as another state. */
static bool labels_agree(const grid *cells, const input_table *table, size_t state)
{
    if (!cells->left || !cells->column_labels) {
        return true;
    }
    const char *label = table->row->cells[0];
    const char *own = cells->column_labels[state + 1];
    size_t shared = 0;
    for (size_t i = cells->top; i < cells->count; i++) {
        shared += names_match(cells->rows[i].cells[0], own);
    }
    bool may_differ = shared == 0 && !table->layout.header_is_numbers;
    return may_differ || names_match(label, own) ||
           table_cell_fault(table, 0,
                            "state %zu is \"%.40s\" here but \"%.40s\" in the header; put rows and "
                            "columns in the same order",
                            state + 1, label, own);
}

/* The slack lets 0.333333 three times pass. */
static bool is_one(double sum)
{
    return fabs(sum - 1) <= SUM_TOLERANCE * (1 + 1e-6);
}

static bool columns_sum_to_one(const grid *cells, const input_table *table)
{
    for (size_t j = cells->left; j < table->width; j++) {
        double sum = 0;
        for (size_t i = cells->top; i < cells->count; i++) {
            sum += cell_form(cells->rows[i].cells[j]).value;
        }
        if (!is_one(sum)) {
            return false;
        }
    }
    return true;
}

static bool refuse_sum(const grid *cells, const input_table *table, double sum)
{
    const char *way_on = "; --normalize scales rounded chances, or counts, so that they do";
    if (columns_sum_to_one(cells, table)) {
        way_on = "; the columns do, so transpose the matrix";
    } else if (sum == 0 || isinf(sum)) {
        way_on = "";
    } else if (table->options->exact) {
        way_on = "; --normalize would round the chances, so it can't mend that under --digits";
    }
    return report_fault(table->report, table->name, table->row->line,
                        "columns %zu to %zu sum to %.10g; a row holds the chances of leaving one "
                        "state, and must sum to 1 within 1e-6%s",
                        cells->left + 1, table->width, sum, way_on);
}

static bool take_probabilities(value_list *list, grid *cells, input_table *table)
{
    double chances[MOST_STATES + 1];
    double sum = 0;
    bool normalize = table->options->normalize && !list->exact;
    for (size_t j = cells->left; j < table->width; j++) {
        if (!table_number(table, j, &chances[j])) {
            return false;
        }
        if (!(chances[j] >= 0)) {
            return table_cell_fault(table, j, "\"%.40s\" is not a probability from 0 to 1",
                                    table->row->cells[j]);
        }
        sum += chances[j];
    }
    if (!is_one(sum) && !(normalize && sum > 0 && isfinite(sum))) {
        return refuse_sum(cells, table, sum);
    }
    cells->scaled += !is_one(sum);
    for (size_t j = cells->left; j < table->width; j++) {
        if (!values_add(list, table, j, normalize ? chances[j] / sum : chances[j])) {
            return false;
        }
    }
    return true;
}

alphacalc_status read_transitions(alphacalc_problem *problem, const char *path,
                                  const read_options *options, read_report *report)
{
    input_table table;
    grid cells = {0};
    value_list list = {
        .option = OPTION_TRANSITIONS, .noun = "probability", .exact = options->exact};
    bool ok = table_open(&table, path, options, SHAPE_MATRIX, report) &&
              read_grid(&cells, &table) && find_labels(&cells, &table);
    size_t states = cells.count - cells.top;
    for (size_t state = 0; ok && state < states; state++) {
        table.row = &cells.rows[cells.top + state];
        ok = labels_agree(&cells, &table, state) && take_probabilities(&list, &cells, &table);
    }
    if (ok && values_set(&list, &table, problem, states)) {
        table_say(&table, "read the transitions among %zu state%s", states, plural(states));
        if (cells.left || cells.column_labels) {
            report_add(report, "; the labels are not used, and states take the stepsizes in order");
        }
        report_count(report, "; scaled ", cells.scaled, "row", " to sum to 1");
        if (cells.scaled > 0 && columns_sum_to_one(&cells, &table)) {
            report_add(report,
                       "; warning: the columns summed to 1, so the matrix may be transposed");
        }
        table_say_layout(&table);
    }
    values_free(&list);
    free_grid(&cells);
    return table_close(&table);
}
