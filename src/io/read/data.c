/* --data and --columns: a row of features on each line. */
#include "io/read/cell.h"
#include "io/read/values.h"
#include "problem/problem.h"

#include <math.h>

enum { MOST_COLUMNS = 1000 };

/* A column that counts this many rows is no accident. */
enum { SUSPECT_COUNT = 3, CERTAIN_COUNT = 10 };

typedef struct {
    size_t count, used;               /* features; and with the target */
    size_t columns[MOST_COLUMNS + 1]; /* the features, and then the target */
    size_t target;                    /* or NO_COLUMN */
    size_t rows_seen, rows_dropped;
    size_t totals, total_line; /* rows that start with "Total"; the line, if the last one does */
    size_t missing[MOST_COLUMNS + 1]; /* in each feature, and then in the target */
    double first[MOST_COLUMNS + 1]; /* the first value, while the rest count on from it; else NaN */
    value_list cells, response;
} feature_table;

/* ---- Choosing the columns ---- */

static bool add_column(feature_table *data, const input_table *table, size_t column)
{
    if (column == NO_COLUMN) {
        return false;
    }
    if (column == data->target) {
        return true;
    }
    if (data->count == MOST_COLUMNS) {
        return table_fault(table, "past the limit of %d columns; choose fewer with --columns",
                           MOST_COLUMNS);
    }
    for (size_t i = 0; i < data->count; i++) {
        if (data->columns[i] == column) {
            table_fault(table, "--columns asks twice for column ");
            table_say_column(table, "", column, "");
            return false;
        }
    }
    data->columns[data->count++] = column;
    return true;
}

/* A name, a position, or FIRST:LAST. */
static bool add_item(feature_table *data, const input_table *table, char *item)
{
    size_t first = table_find(table, item, "--columns");
    char *colon = strchr(item, ':');
    if (first != NO_COLUMN || !colon) {
        return add_column(data, table, first);
    }
    *colon = '\0';
    first = table_find(table, item, "--columns");
    size_t last = first == NO_COLUMN ? first : table_find(table, colon + 1, "--columns");
    bool ok =
        last != NO_COLUMN &&
        (first <= last ||
         table_fault(table, "the range %.80s:%.80s in --columns runs backwards", item, colon + 1));
    for (size_t column = first; ok && column <= last; column++) {
        ok = add_column(data, table, column);
    }
    return ok;
}

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (size_t size = strlen(text); size > 0 && text[size - 1] == ' '; size--) {
        text[size - 1] = '\0';
    }
    return text;
}

/* The list is one name, or is cut at its commas, or else at its spaces. */
static bool add_listed(feature_table *data, const input_table *table, const char *list)
{
    size_t only = table_find(table, list, "--columns");
    if (only != NO_COLUMN) {
        return add_column(data, table, only);
    }
    char *copy = strdup(list);
    bool ok = copy || table_no_memory(table);
    const char *separator = strchr(list, ',') ? "," : " ";
    for (char *rest = copy; ok && rest;) {
        char *item = trimmed(strsep(&rest, separator));
        ok = !*item || add_item(data, table, item);
    }
    free(copy);
    return ok && list[strspn(list, ", ")] != '\0';
}

static bool choose_columns(feature_table *data, const input_table *table)
{
    const read_options *asked = table->options;
    data->target = asked->target ? table_find(table, asked->target, "--target") : NO_COLUMN;
    if ((asked->target && data->target == NO_COLUMN) ||
        (asked->columns && !add_listed(data, table, asked->columns))) {
        return false;
    }
    for (size_t i = 0; !asked->columns && i < table->width; i++) {
        if (!table_is_index(table, i) && !add_column(data, table, i)) {
            return false;
        }
    }
    data->columns[data->count] = data->target;
    data->used = data->count + (data->target != NO_COLUMN);
    return data->count > 0 || table_fault(table, "there are no features beside the %s",
                                          asked->target ? "target" : "index");
}

/* ---- Reading the rows ---- */

static bool suggest_columns(const feature_table *data, const input_table *table)
{
    column_set numeric = {0};
    for (size_t i = 0; i < table->width; i++) {
        if (i != data->target && table_is_numeric(table, i)) {
            column_set_add(&numeric, i);
        }
    }
    if (numeric.count > 0 && !table->may_be_libsvm) {
        report_add(table->report, "; choose the features with --columns, from ");
        table_say_names(table, &numeric);
    }
    return false;
}

static bool refuse_column(const feature_table *data, const input_table *table, size_t column)
{
    if (column == data->target) {
        report_add(
            table->report,
            "; the target of least squares is a number, so code it as one, or do without --target");
    }
    return !table_is_numeric(table, column) && suggest_columns(data, table);
}

static bool take_row(feature_table *data, input_table *table)
{
    static const char *const totals[] = {"total", "totals", "grand total", "sum", NULL};
    double values[MOST_COLUMNS + 1];
    bool complete = true;
    for (size_t i = 0; i < data->used; i++) {
        if (!table_number(table, data->columns[i], &values[i])) {
            return refuse_column(data, table, data->columns[i]);
        }
        complete = complete && !isnan(values[i]);
        data->missing[i] += isnan(values[i]) != 0;
        if (data->rows_seen == 0) {
            data->first[i] = values[i];
        } else if (values[i] != data->first[i] + (double)data->rows_seen) {
            data->first[i] = NAN;
        }
    }
    bool is_total = name_rank(table->row->cells[0], totals) != SIZE_MAX;
    data->totals += is_total;
    data->total_line = is_total ? table->row->line : 0;
    data->rows_seen++;
    data->rows_dropped += !complete;
    for (size_t i = 0; complete && i < data->used; i++) {
        if (!values_add(i < data->count ? &data->cells : &data->response, table, data->columns[i],
                        values[i])) {
            return false;
        }
    }
    return true;
}

static bool read_rows(feature_table *data, input_table *table)
{
    while (table_next(table)) {
        if (!table_row_fits(table) || !take_row(data, table)) {
            return false;
        }
    }
    if (!table_ended(table)) {
        return false;
    }
    return data->rows_seen > 0 || table_fault(table, "there are no rows of data in it");
}

/* ---- What the user should know ---- */

static size_t most_missing(const feature_table *data)
{
    size_t worst = 0;
    for (size_t i = 1; i < data->used; i++) {
        worst = data->missing[i] > data->missing[worst] ? i : worst;
    }
    return data->columns[worst];
}

/* A column that nobody asked for and that runs 0, 1, 2 or 1, 2, 3 to the end, or NO_COLUMN. */
static size_t row_counter(const feature_table *data, const input_table *table)
{
    for (size_t i = 0; i < data->count && !table->options->columns; i++) {
        if (data->rows_seen >= SUSPECT_COUNT && (data->first[i] == 0 || data->first[i] == 1)) {
            return data->columns[i];
        }
    }
    return NO_COLUMN;
}

static bool rows_are_usable(const feature_table *data, const input_table *table)
{
    if (data->rows_dropped == data->rows_seen) {
        table_fault(table, "every row has a missing value");
        table_say_column(table, ", most often in column ", most_missing(data), "");
        return suggest_columns(data, table);
    }
    if (data->total_line && data->totals == 1) {
        return report_fault(
            table->report, table->name, data->total_line,
            "the last row looks like a total; remove it, or rename it if it is data");
    }
    if (row_counter(data, table) != NO_COLUMN && data->rows_seen >= CERTAIN_COUNT) {
        table_fault(table, "column ");
        table_say_column(table, "", row_counter(data, table), " counts the rows, as an index does");
        return suggest_columns(data, table);
    }
    return true;
}

static bool is_constant(const feature_table *data, size_t feature)
{
    const double *cells = values_array(&data->cells);
    size_t i = feature;
    while (i < data->cells.count && cells[i] == cells[feature]) {
        i += data->count;
    }
    return i >= data->cells.count;
}

static void say_what_was_left_out(const feature_table *data, const input_table *table)
{
    column_set left = {0};
    column_set text = {0};
    for (size_t column = 0; column < table->width; column++) {
        size_t i = 0;
        while (i < data->used && data->columns[i] != column) {
            i++;
        }
        if (i == data->used) {
            bool is_text = !table_is_numeric(table, column) && !table_is_index(table, column);
            column_set_add(is_text ? &text : &left, column);
        }
    }
    table_say_set(table, "; left out the text in column", &text, "");
    if (table->options->columns) {
        table_say_set(table, "; left out column", &left, ", not in --columns");
    } else {
        table_say_set(table, "; left out the index in column", &left, "");
    }
}

static void say_what_was_read(const feature_table *data, const input_table *table, bool standardize)
{
    static const char *const target_names[] = {"target",  "label", "response",
                                               "outcome", "class", NULL};
    column_set chosen = {0};
    column_set constant = {0};
    column_set targets = {0};
    column_set incomplete = {0};
    for (size_t i = 0; i < data->used; i++) {
        size_t column = data->columns[i];
        if (data->missing[i] > 0) {
            column_set_add(&incomplete, column);
        }
        if (i < data->count) {
            column_set_add(&chosen, column);
        }
        if (i < data->count && standardize && is_constant(data, i)) {
            column_set_add(&constant, column);
        }
        if (data->target == NO_COLUMN &&
            name_rank(table->names[column], target_names) != SIZE_MAX) {
            column_set_add(&targets, column);
        }
    }
    size_t rows = data->rows_seen - data->rows_dropped;
    table_say(table, "read %zu row%s of %zu feature%s", rows, plural(rows), data->count,
              plural(data->count));
    table_say_set(table, ", from column", &chosen, "");
    if (data->target != NO_COLUMN) {
        table_say_column(table, "; the target is column ", data->target, "");
    }
    report_count(table->report, "; dropped ", data->rows_dropped, "row", " with a missing value");
    table_say_set(table, " in column", &incomplete, "");
    say_what_was_left_out(data, table);
    table_say_set(table, "; --standardize turns into zeros, and so drops, the constant column",
                  &constant, "");
    table_say_set(table, "; the features include column", &targets,
                  " (name what is predicted with --target)");
    if (row_counter(data, table) != NO_COLUMN) {
        table_say_column(table, "; column ", row_counter(data, table),
                         " counts the rows: if it is an index, choose with --columns");
    }
    table_say_layout(table);
}

alphacalc_status read_data(alphacalc_problem *problem, const char *path,
                           const read_options *options, read_report *report)
{
    input_table table;
    feature_table data = {.cells = {.option = OPTION_DATA, .noun = "cell"},
                          .response = {.option = OPTION_RESPONSE, .noun = "target"}};
    if (table_open(&table, path, options, SHAPE_DATA, report) && choose_columns(&data, &table) &&
        read_rows(&data, &table) && rows_are_usable(&data, &table)) {
        say_what_was_read(&data, &table, problem->options[OPTION_STANDARDIZE].number > 0);
        if (values_set(&data.cells, &table, problem, data.count)) {
            values_set(&data.response, &table, problem, 1);
        }
    }
    values_free(&data.cells);
    values_free(&data.response);
    return table_close(&table);
}
