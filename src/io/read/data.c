/* --data and --columns: a row of features on each line. */
#include "io/read/cell.h"
#include "io/read/values.h"

#include <math.h>

enum { MOST_COLUMNS = 1000, MOST_CELLS = 100000000 };

/* A column that counts this many rows is no accident. */
enum { SUSPECT_COUNT = 3, CERTAIN_COUNT = 10 };

typedef struct {
    size_t count;
    size_t columns[MOST_COLUMNS];
    bool were_asked_for;
    size_t rows_seen, rows_dropped;
    size_t totals, total_line; /* rows that start with "Total"; the line, if the last one does */
    size_t missing[MOST_COLUMNS];
    double first[MOST_COLUMNS]; /* the first value, while the rest count on from it; else NaN */
    value_list cells;
} feature_table;

/* ---- Choosing the columns ---- */

static bool add_column(feature_table *data, const input_table *table, size_t column)
{
    if (column == NO_COLUMN) {
        return false;
    }
    if (data->count == MOST_COLUMNS) {
        return table_fault(table, "past the limit of %d columns; choose fewer with --columns",
                           MOST_COLUMNS);
    }
    for (size_t i = 0; i < data->count; i++) {
        if (data->columns[i] == column) {
            table_fault(table, "--columns asks twice for column ");
            table_say_column(table, column);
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
    return ok && data->count > 0;
}

static bool choose_columns(feature_table *data, const input_table *table, const char *list)
{
    data->were_asked_for = list != NULL;
    if (list) {
        return add_listed(data, table, list);
    }
    for (size_t i = 0; i < table->width; i++) {
        if (!table_is_index(table, i) && !add_column(data, table, i)) {
            return false;
        }
    }
    return data->count > 0 || table_fault(table, "it has only an index, and no features");
}

/* ---- Reading the rows ---- */

static bool suggest_columns(const input_table *table)
{
    size_t first;
    if (table_count_columns(table, table_is_numeric, &first) > 0) {
        report_add(table->report, "; choose the features with --columns, from ");
        table_say_columns(table, table_is_numeric);
    }
    return false;
}

static bool take_row(feature_table *data, input_table *table)
{
    static const char *const totals[] = {"total", "totals", "grand total", "sum", NULL};
    double values[MOST_COLUMNS];
    bool complete = true;
    for (size_t i = 0; i < data->count; i++) {
        if (!table_number(table, data->columns[i], &values[i])) {
            return !table_is_numeric(table, data->columns[i]) && suggest_columns(table);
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
    for (size_t i = 0; complete && i < data->count; i++) {
        if (!values_add(&data->cells, table, data->columns[i], values[i])) {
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
    for (size_t i = 1; i < data->count; i++) {
        worst = data->missing[i] > data->missing[worst] ? i : worst;
    }
    return data->columns[worst];
}

/* A column that nobody asked for and that runs 0, 1, 2 or 1, 2, 3 to the end, or NO_COLUMN. */
static size_t row_counter(const feature_table *data)
{
    for (size_t i = 0; i < data->count && !data->were_asked_for; i++) {
        if (data->rows_seen >= SUSPECT_COUNT && (data->first[i] == 0 || data->first[i] == 1)) {
            return data->columns[i];
        }
    }
    return NO_COLUMN;
}

static bool rows_are_usable(const feature_table *data, const input_table *table)
{
    if (data->rows_dropped == data->rows_seen) {
        table_fault(table, "every row has a missing value, most often in column ");
        table_say_column(table, most_missing(data));
        return suggest_columns(table);
    }
    if (data->total_line && data->totals == 1) {
        return report_fault(
            table->report, table->name, data->total_line,
            "the last row looks like a total; remove it, or rename it if it is data");
    }
    if (row_counter(data) != NO_COLUMN && data->rows_seen >= CERTAIN_COUNT) {
        table_fault(table, "column ");
        table_say_column(table, row_counter(data));
        report_add(table->report, " counts the rows, as an index does");
        return suggest_columns(table);
    }
    return true;
}

static void say_what_was_read(const feature_table *data, const input_table *table)
{
    size_t rows = data->rows_seen - data->rows_dropped;
    size_t index;
    table_say(table, "read %zu row%s of %zu feature%s, from column%s ", rows, plural(rows),
              data->count, plural(data->count), plural(data->count));
    table_say_these(table, data->columns, data->count);
    if (data->rows_dropped) {
        report_add(table->report, "; dropped %zu row%s with a missing value", data->rows_dropped,
                   plural(data->rows_dropped));
    }
    if (!data->were_asked_for && table_count_columns(table, table_is_index, &index) > 0) {
        report_add(table->report, "; left out the index in column ");
        table_say_columns(table, table_is_index);
    }
    if (row_counter(data) != NO_COLUMN) {
        report_add(table->report, "; column ");
        table_say_column(table, row_counter(data));
        report_add(table->report, " counts the rows: if it is an index, choose with --columns");
    }
    table_say_layout(table);
}

alphacalc_status read_data(alphacalc_problem *problem, const char *path,
                           const read_options *options, read_report *report)
{
    input_table table;
    feature_table data = {.cells = {.noun = "cell", .limit = MOST_CELLS}};
    bool ok = table_open(&table, path, options, SHAPE_DATA, NULL, 0, report) &&
              choose_columns(&data, &table, options->columns) && read_rows(&data, &table) &&
              rows_are_usable(&data, &table) &&
              values_set(&data.cells, &table, problem, "data", data.count);
    if (ok) {
        say_what_was_read(&data, &table);
    }
    values_free(&data.cells);
    table_close(&table);
    return report->status;
}
