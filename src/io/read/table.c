#include "io/read/table.h"

#include "io/read/cell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 12 };

static bool take_names(input_table *table, const row *first)
{
    const layout *found = &table->layout;
    size_t shift = found->header_is_short;
    table->width = first->extent + shift;
    /* A column is not lost because its name or its first value is empty. */
    for (size_t i = table->width; i < first->count && i < found->width; i++) {
        table->width = found->numeric[i] ? i + 1 : table->width;
    }
    table->names = calloc(table->width, sizeof *table->names);
    for (size_t i = 0; table->names && i < table->width; i++) {
        table->names[i] = strdup(found->has_header && i >= shift ? first->cells[i - shift] : "");
        if (!table->names[i]) {
            return false;
        }
    }
    return table->names != NULL;
}

bool table_open(input_table *table, const char *path, const read_options *options, file_shape shape,
                const char *const *names, size_t count, read_report *report)
{
    report_clear(report);
    *table = (input_table){
        .name = strcmp(path, "-") ? path : "standard input", .options = options, .report = report};
    table->rows = rows_open(path, table->name, report);
    if (!table->rows) {
        return false;
    }
    if (!layout_find(table->rows, shape, names, count, &table->layout)) {
        return table_no_memory(table);
    }
    rows_start(table->rows, table->layout.separator);
    while ((table->row = rows_next(table->rows)) && table->row->line < table->layout.first_line) {
        table->has_title = true;
    }
    if (!table->row) {
        return table_ended(table) && table_fault(table, "the file is empty");
    }
    table->row_is_pending = !table->layout.has_header;
    return take_names(table, table->row) || table_no_memory(table);
}

void table_close(input_table *table)
{
    for (size_t i = 0; table->names && i < table->width; i++) {
        free(table->names[i]);
    }
    free(table->names);
    free(table->layout.numeric);
    rows_close(table->rows);
}

bool table_next(input_table *table)
{
    while (!table->row_is_pending) {
        table->row = rows_next(table->rows);
        table->row_is_pending = !table->row || !table->row->is_comment;
    }
    table->row_is_pending = false;
    return table->row != NULL;
}

bool table_ended(const input_table *table)
{
    return !rows_failed(table->rows, table->report);
}

bool table_row_fits(const input_table *table)
{
    const row *r = table->row;
    if (r->count >= table->width && r->extent <= table->width) {
        return true;
    }
    bool is_short = r->count < table->width;
    size_t cells = is_short ? r->count : r->extent;
    table_cell_fault(table, is_short ? cells : table->width,
                     "the row has %zu cell%s, but line %zu has %zu", cells, plural(cells),
                     table->layout.first_line, table->width);
    if (!is_short && table->layout.separator == ',') {
        report_add(table->report, "; a cell with a comma in it needs quotes");
    }
    return false;
}

/* ---- Numbers ---- */

static bool mark_is_decimal(const layout *found, number_form form)
{
    if (!form.mark || form.mark == found->decimal_mark) {
        return true;
    }
    if (form.may_be_groups) {
        return !found->decimal_mark && (form.mark == '.' || found->separator == ';');
    }
    return form.mark == '.' || found->separator != ',' || !found->decimal_mark;
}

static bool settle_mark(input_table *table, size_t column, char *text, number_form form)
{
    if (!mark_is_decimal(&table->layout, form)) {
        return table_cell_fault(table, column,
                                "the %s in \"%.40s\" may not be a decimal mark; write numbers with "
                                "one decimal mark throughout, and no thousands separators",
                                form.mark == ',' ? "comma" : "point", text);
    }
    if (form.mark == ',') {
        *strchr(text, ',') = '.';
        table->saw_decimal_comma = true;
    }
    return true;
}

bool table_settle_mark(input_table *table, size_t column, char *text)
{
    number_form form = cell_form(text);
    return !form.is_number || settle_mark(table, column, text, form);
}

bool table_number(input_table *table, size_t column, double *value)
{
    char *text = table->row->cells[column];
    number_form form = cell_form(text);
    *value = NAN;
    if (!form.is_number) {
        return cell_is_missing(text) ||
               table_cell_fault(table, column, "\"%.40s\" is not a number%s", text,
                                strpbrk(text, "0123456789") ? " in the form -1234.5 or 1.2e-3"
                                                            : "");
    }
    if (!settle_mark(table, column, text, form)) {
        return false;
    }
    *value = strtod(text, NULL);
    return isfinite(*value) || table_cell_fault(table, column, "%.40s is too large", text);
}

/* ---- Columns ---- */

static size_t count_named(const input_table *table, const char *name, bool exactly, size_t *column)
{
    size_t count = 0;
    for (size_t i = 0; *name && i < table->width; i++) {
        if (exactly ? strcmp(table->names[i], name) == 0 : names_match(table->names[i], name)) {
            *column = i;
            count++;
        }
    }
    return count;
}

size_t table_find(const input_table *table, const char *name, const char *option)
{
    size_t column = NO_COLUMN;
    size_t count = count_named(table, name, true, &column);
    count = count ? count : count_named(table, name, false, &column);
    if (count > 1) {
        table_fault(table, "%zu columns are called \"%.80s\"; give %s a position, such as %zu",
                    count, name, option, column + 1);
        return NO_COLUMN;
    }
    if (count == 0 && cell_is_count(name) && !table->layout.header_is_numbers) {
        column = strtoul(name, NULL, 10) - 1;
    }
    if (column >= table->width) {
        table_fault(table, "%s asks for \"%.80s\", but the columns are ", option, name);
        table_say_columns(table, NULL);
        return NO_COLUMN;
    }
    return column;
}

bool table_is_index(const input_table *table, size_t column)
{
    static const char *const labels[] = {"",      "index",    "level_0", "id",   "row",
                                         "rowid", "rownames", "rowname", "...1", NULL};
    const char *name = table->names[column];
    return table->layout.has_header && table->width > 1 &&
           (name_rank(name, labels) != SIZE_MAX || name_mentions(name, "Unnamed:"));
}

bool table_is_numeric(const input_table *table, size_t column)
{
    return column < table->layout.width && table->layout.numeric[column] &&
           !table_is_index(table, column);
}

size_t table_count_columns(const input_table *table, column_test *test, size_t *first)
{
    size_t count = 0;
    *first = NO_COLUMN;
    for (size_t i = 0; i < table->width; i++) {
        if (test(table, i) && count++ == 0) {
            *first = i;
        }
    }
    return count;
}

/* ---- Messages ---- */

bool table_cell_fault(const input_table *table, size_t column, const char *format, ...)
{
    const char *name = column < table->width ? table->names[column] : "";
    table->report->text[0] = '\0';
    table->report->status = ALPHACALC_BAD_INPUT;
    if (!table->caller_says_line) {
        report_add(table->report, "%.400s, line %zu, ", table->name, table->row->line);
    }
    report_add(table->report, "column %zu", column + 1);
    report_add(table->report, *name ? " (%.80s): " : "%s: ", name);
    va_list arguments;
    va_start(arguments, format);
    report_add_list(table->report, format, arguments);
    va_end(arguments);
    return false;
}

void table_say_column(const input_table *table, size_t column)
{
    if (*table->names[column]) {
        report_add(table->report, "\"%.80s\"", table->names[column]);
    } else {
        report_add(table->report, "%zu", column + 1);
    }
}

void table_say_these(const input_table *table, const size_t *columns, size_t count)
{
    for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
        report_add(table->report, "%s", i ? ", " : "");
        table_say_column(table, columns[i]);
    }
    if (count > MOST_NAMED) {
        report_add(table->report, " and %zu more", count - MOST_NAMED);
    }
}

void table_say_columns(const input_table *table, column_test *test)
{
    size_t columns[MOST_NAMED];
    size_t count = 0;
    for (size_t i = 0; i < table->width; i++) {
        if ((!test || test(table, i)) && count++ < MOST_NAMED) {
            columns[count - 1] = i;
        }
    }
    table_say_these(table, columns, count);
}

void table_say_layout(const input_table *table)
{
    if (table->has_title) {
        report_add(table->report, "; skipped the text above line %zu", table->layout.first_line);
    }
    if (table->layout.header_is_numbers) {
        report_add(table->report, "; took the numbers on line %zu for column names",
                   table->layout.first_line);
    }
    if (table->saw_decimal_comma) {
        report_add(table->report, "; took commas for decimal marks");
    }
}

bool table_accepted(const input_table *table, alphacalc_problem *problem, alphacalc_status status)
{
    return status == ALPHACALC_OK || table_fault(table, "%s", alphacalc_message(problem));
}
