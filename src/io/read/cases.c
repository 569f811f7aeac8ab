/* --cases: a setting on each line, in columns named after options. */
#include "io/read/cell.h"
#include "io/read/table.h"

#include <stdlib.h>
#include <string.h>

struct case_file {
    input_table table;
    read_report fault; /* the table's report */
    char *path;
    const bool *numeric;
    size_t count;
    size_t *columns; /* of each name, or NO_COLUMN */
    const char **cells;
    size_t label_count;
    size_t *label_columns;
    const char **labels;
};

static bool match_columns(case_file *file, const char *const *names)
{
    const input_table *table = &file->table;
    for (size_t name = 0; name < file->count; name++) {
        file->columns[name] = NO_COLUMN;
    }
    for (size_t column = 0; column < table->width; column++) {
        size_t name = 0;
        while (name < file->count && !names_match(table->names[column], names[name])) {
            name++;
        }
        if (name == file->count) {
            file->label_columns[file->label_count++] = column;
        } else if (file->columns[name] == NO_COLUMN) {
            file->columns[name] = column;
        } else {
            return table_cell_fault(table, column, "column %zu has the same name; keep one",
                                    file->columns[name] + 1);
        }
    }
    return true;
}

static bool read_header(case_file *file, const char *const *names)
{
    const input_table *table = &file->table;
    file->label_columns = calloc(table->width, sizeof *file->label_columns);
    file->labels = calloc(table->width, sizeof *file->labels);
    if (!file->label_columns || !file->labels) {
        return table_no_memory(table);
    }
    if (!match_columns(file, names)) {
        return false;
    }
    column_set labels = {0};
    for (size_t i = 0; i < file->label_count; i++) {
        column_set_add(&labels, file->label_columns[i]);
    }
    if (labels.count == table->width) {
        table_fault(table, "the header should name options, such as d, b and eta");
        table_say_set(table, ", but has column", &labels, "");
        table_explain(table);
        return false;
    }
    if (labels.count > 0) {
        table_say(table, "took for labels, not options");
        table_say_set(table, ", column", &labels, "");
    }
    return true;
}

case_file *cases_open(const char *path, const read_options *options, const char *const *names,
                      const bool *numeric, size_t count, read_report *report)
{
    case_file *file = malloc(sizeof *file);
    if (file) {
        *file = (case_file){.path = strdup(path),
                            .numeric = numeric,
                            .count = count,
                            .columns = calloc(count, sizeof *file->columns),
                            .cells = calloc(count, sizeof *file->cells)};
    }
    if (!file || !file->path || !file->columns || !file->cells) {
        report_no_memory(report, path);
        cases_close(file);
        return NULL;
    }
    bool ok = table_open(&file->table, file->path, options, SHAPE_CASES, &(name_list){names, count},
                         &file->fault) &&
              read_header(file, names);
    *report = file->fault;
    if (!ok) {
        cases_close(file);
        return NULL;
    }
    file->table.caller_says_line = true;
    file->table.options = NULL; /* they need not outlive this call */
    return file;
}

bool cases_has_column(const case_file *file, size_t name)
{
    return file->columns[name] != NO_COLUMN;
}

size_t cases_label_count(const case_file *file)
{
    return file->label_count;
}

const char *cases_label_name(const case_file *file, size_t label)
{
    return file->table.names[file->label_columns[label]];
}

/* In "0.1,0.2" the commas can only separate numbers, as each piece has its point. */
static void commas_between_decimals_to_spaces(char *cell)
{
    for (const char *piece = cell; *piece; piece += 1 + strcspn(piece + 1, ",")) {
        if (piece[1 + strcspn(piece + 1, ".,")] != '.') {
            return;
        }
    }
    for (char *comma = strchr(cell, ','); comma; comma = strchr(comma, ',')) {
        *comma = ' ';
    }
}

static bool settle_numbers(input_table *table, size_t column)
{
    char *cell = table->row->cells[column];
    commas_between_decimals_to_spaces(cell);
    char *rest = cell;
    do {
        char *number = strsep(&rest, " ");
        if (!table_settle_mark(table, column, number)) {
            return false;
        }
        if (strchr(number, ',')) {
            return table_cell_fault(table, column,
                                    "\"%.40s\" is not a number; separate a list by spaces, and "
                                    "leave out thousands separators",
                                    number);
        }
        if (rest) {
            rest[-1] = ' ';
        }
    } while (rest);
    /* pandas writes 7 as 7.0 in a column that has an empty cell. */
    char *point = strchr(cell, '.');
    if (point && point > cell && strcmp(point, ".0") == 0 && cell_form(cell).is_number) {
        *point = '\0';
    }
    return true;
}

bool cases_next(case_file *file, case_row *result, read_report *report)
{
    input_table *table = &file->table;
    report_clear(report);
    if (!table_next(table)) {
        rows_failed(table->rows, report);
        return false;
    }
    bool fits = table_row_fits(table);
    bool ok = fits;
    for (size_t name = 0; name < file->count; name++) {
        size_t column = file->columns[name];
        bool given = fits && column != NO_COLUMN && !cell_is_missing(table->row->cells[column]);
        file->cells[name] = given ? table->row->cells[column] : NULL;
        ok = ok && (!given || !file->numeric[name] || settle_numbers(table, column));
    }
    for (size_t i = 0; i < file->label_count; i++) {
        size_t column = file->label_columns[i];
        file->labels[i] = column < table->row->count ? table->row->cells[column] : "";
    }
    *result = (case_row){table->row->line, ok ? NULL : file->fault.text, file->cells, file->labels};
    return true;
}

double cases_progress(const case_file *file)
{
    return rows_progress(file->table.rows);
}

void cases_close(case_file *file)
{
    if (file) {
        table_close(&file->table);
        free(file->path);
        free(file->columns);
        free(file->cells);
        free(file->label_columns);
        free(file->labels);
        free(file);
    }
}
