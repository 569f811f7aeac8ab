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
};

static bool match_columns(case_file *file, const char *const *names, size_t *others, size_t *count)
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
            others[(*count)++] = column;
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
    size_t *others = calloc(table->width, sizeof *others);
    size_t count = 0;
    bool ok =
        others ? match_columns(file, names, others, &count) : table_fault(table, "out of memory");
    if (ok && count > 0) {
        ok = count < table->width;
        table_say(table,
                  ok ? "ignored column%s "
                     : "the header should name options, such as d, b and eta, but has column%s ",
                  plural(count));
        table_say_these(table, others, count);
    }
    free(others);
    return ok;
}

case_file *cases_open(const char *path, const char *const *names, const bool *numeric, size_t count,
                      read_report *report)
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
        report_fault(report, path, 0, "out of memory");
        cases_close(file);
        return NULL;
    }
    bool ok = table_open(&file->table, file->path, SHAPE_CASES, names, count, &file->fault) &&
              read_header(file, names);
    *report = file->fault;
    if (!ok) {
        cases_close(file);
        return NULL;
    }
    file->table.caller_says_line = true;
    return file;
}

bool cases_has_column(const case_file *file, size_t name)
{
    return file->columns[name] != NO_COLUMN;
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
    report->text[0] = '\0';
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
    *result = (case_row){table->row->line, ok ? NULL : file->fault.text, file->cells};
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
        free(file);
    }
}
