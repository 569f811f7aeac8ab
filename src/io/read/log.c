#include "io/read/log.h"

#include "io/read/cell.h"
#include "io/read/values.h"

/* Weights & Biases writes "<run> - <metric>". */
static bool metric_mentions(const input_table *table, size_t column, const char *const *list)
{
    const char *name = table->names[column];
    for (const char *dash = strstr(name, " - "); dash; dash = strstr(name, " - ")) {
        name = dash + 3;
    }
    while (*list && !name_mentions(name, *list)) {
        list++;
    }
    return *list != NULL;
}

static bool names_rate(const input_table *table, size_t column)
{
    static const char *const rates[] = {
        "lr",        "lrs",       "learning rate",  "learningrate",  "stepsize",
        "stepsizes", "step size", "learning rates", "learning.rate", NULL};
    static const char *const twins[] = {"min", "max", "momentum", "weight decay", NULL};
    return metric_mentions(table, column, rates) && !metric_mentions(table, column, twins);
}

/* Names that mean a stepsize only when nothing else does: "eta" can be a time of arrival, and
 * TensorBoard calls every metric "Value". */
static bool names_value(const input_table *table, size_t column)
{
    static const char *const names[] = {"eta", "\u03b7", "value", "rate", NULL};
    return name_rank(table->names[column], names) != SIZE_MAX;
}

bool log_names_momentum(const input_table *table, size_t column)
{
    static const char *const names[] = {"momentum", "momenta", "mom", NULL};
    return metric_mentions(table, column, names);
}

/* The column whose name comes first in `names`, other than `taken`; or NO_COLUMN. */
static size_t best_named(const input_table *table, const char *const *names, size_t taken)
{
    size_t column = NO_COLUMN;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < table->width; i++) {
        size_t rank = name_rank(table->names[i], names);
        if (i != taken && rank < best) {
            column = i;
            best = rank;
        }
    }
    return column;
}

static const char *const epoch_names[] = {"epoch", "epochs", NULL};
static const char *const count_names[] = {"trainer/global_step",
                                          "train/global_step",
                                          "global_step",
                                          "step",
                                          "_step",
                                          "steps",
                                          "iteration",
                                          "iterations",
                                          "iter",
                                          "iter_num",
                                          "epoch",
                                          "epochs",
                                          NULL};

static bool ask_for_column(const input_table *table, column_set candidates)
{
    table_fault(table, "choose the column of stepsizes with --steps-column, from ");
    table_say_names(table, &candidates);
    return false;
}

/* Takes the first that has numbers among the free columns that pass `test`, and keeps the rest to
 * be compared with it. */
static bool choose_among(log_columns *columns, const input_table *table, column_test *test)
{
    for (size_t i = 0; i < table->width; i++) {
        if (!test(table, i) || i == columns->count || i == columns->momentum) {
            continue;
        }
        if (columns->step == NO_COLUMN ||
            (!table_is_numeric(table, columns->step) && table_is_numeric(table, i))) {
            columns->step = i;
        }
        if (!buffer_add(&columns->rivals, &i, sizeof i)) {
            return table_no_memory(table);
        }
    }
    return columns->step != NO_COLUMN || ask_for_column(table, table_columns(table, NULL));
}

static bool choose_step(log_columns *columns, const input_table *table)
{
    column_set values = table_columns(table, names_value);
    column_set numeric = table_columns(table, table_is_numeric);
    if (table_columns(table, names_rate).count > 0) {
        return choose_among(columns, table, names_rate);
    }
    if (values.count == 1) {
        columns->step = values.first[0];
        return true;
    }
    if (rows_format(table->rows) == ROWS_NAMED_JSON) {
        return ask_for_column(table, table_columns(table, NULL));
    }
    if (table->width == 1 || (numeric.count == 1 && table->width == 2 && numeric.first[0] == 1 &&
                              !values_run_across(table))) {
        columns->step = table->width - 1;
        return true;
    }
    bool has_others = columns->count != NO_COLUMN || columns->momentum != NO_COLUMN;
    if (values_run_across(table) && !has_others &&
        best_named(table, count_names, NO_COLUMN) == NO_COLUMN) {
        return true;
    }
    if (!table->layout.has_header && (numeric.count == table->width || has_others)) {
        return choose_among(columns, table, table_is_numeric);
    }
    return ask_for_column(table, numeric.count ? numeric : table_columns(table, NULL));
}

static bool find_if_named(const input_table *table, const char *name, const char *option,
                          size_t *column)
{
    *column = name ? table_find(table, name, option) : NO_COLUMN;
    return !name || *column != NO_COLUMN;
}

bool log_find_columns(log_columns *columns, const input_table *table)
{
    const read_options *asked = table->options;
    const char *count = asked->count_column && names_match(asked->count_column, "none")
                            ? NULL
                            : asked->count_column;
    if (!find_if_named(table, asked->steps_column, "--steps-column", &columns->step) ||
        !find_if_named(table, count, "--count-column", &columns->count) ||
        !find_if_named(table, asked->momentum_column, "--momentum-column", &columns->momentum) ||
        (!asked->steps_column && !choose_step(columns, table))) {
        return false;
    }
    if (columns->step != NO_COLUMN &&
        (columns->step == columns->count || columns->step == columns->momentum)) {
        table_fault(table, "%s",
                    columns->step == columns->count ? "--count-column" : "--momentum-column");
        table_say_column(table, " asks for column ", columns->step, ", which holds the stepsizes");
        return false;
    }
    columns->epoch = best_named(table, epoch_names, columns->step);
    if (!asked->count_column && columns->step != NO_COLUMN) {
        columns->count = best_named(table, count_names, columns->step);
        columns->count_is_doubtful =
            columns->count != NO_COLUMN && (columns->count == columns->epoch ||
                                            names_match(table->names[columns->count], "iter_num"));
        if (columns->count_is_doubtful && columns->epoch != NO_COLUMN &&
            !table_is_numeric(table, columns->count)) {
            columns->count = columns->epoch;
        }
    }
    return true;
}

bool log_rivals_agree(const log_columns *columns, const input_table *table)
{
    const size_t *rivals = columns->rivals.bytes;
    char **cells = table->row->cells;
    column_set candidates = {0};
    bool agree = true;
    for (size_t i = 0; i < columns->rivals.size / sizeof *rivals; i++) {
        const char *cell = cells[rivals[i]];
        bool is_numeric = rivals[i] == columns->step || table_is_numeric(table, rivals[i]);
        if (is_numeric || cell_form(cell).is_number) {
            column_set_add(&candidates, rivals[i]);
            agree = agree && is_numeric && strcmp(cell, cells[columns->step]) == 0;
        }
    }
    return agree || ask_for_column(table, candidates);
}
