/* --cases: a setting on each line, in columns named after options. */
#include "io/read/cell.h"
#include "io/read/table.h"
#include "model/options.h"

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
    size_t loss;        /* the place of that name, or NO_COLUMN */
    size_t loss_column; /* the first that is called so, or NO_COLUMN */
    bool loss_is_label;
    size_t label_count;
    size_t *label_columns;
    const char **labels;
};

/* ---- The header ---- */

static bool names_a_loss(const char *cell)
{
    return option_word(OPTION_LOSS, cell) >= 0;
}

/* A column called "loss" more often holds a run's result than the name of a loss. */
static void judge_loss_column(case_file *file)
{
    const layout *found = &file->table.layout;
    row_reader *rows = file->table.rows;
    bool has_word = false;
    bool has_other = false;
    rows_preview(rows, found->separator);
    for (const row *r = rows_next(rows); r; r = rows_next(rows)) {
        for (size_t i = r->count; r->line == found->first_line && i-- > 0;) {
            if (names_match(r->cells[i], option_specs[OPTION_LOSS].name)) {
                file->loss_column = i + found->header_is_short;
            }
        }
        if (r->line > found->first_line && !r->is_comment && file->loss_column < r->count) {
            has_word |= names_a_loss(r->cells[file->loss_column]);
            has_other |= !cell_is_missing(r->cells[file->loss_column]);
        }
    }
    file->loss_is_label = has_other && !has_word;
}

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
        if (name == file->count ||
            (name == file->loss && (file->loss_is_label || column != file->loss_column))) {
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

/* People keep notes under these names too, so the report says that they were obeyed. */
static void say_what_is_an_option(const case_file *file, const char *const *names)
{
    static const char *const doubtful[] = {"momentum",     "momenta",   "nesterov",
                                           "weight_decay", "loss",      "stride",
                                           "curvatures",   "intercept", NULL};
    column_set options = {0};
    for (size_t name = 0; name < file->count; name++) {
        if (cases_has_column(file, name) && name_rank(names[name], doubtful) != SIZE_MAX) {
            column_set_add(&options, file->columns[name]);
        }
    }
    if (options.count == 0) {
        return;
    }
    if (file->label_count == 0) {
        table_say(&file->table, "took for options, not labels");
    } else {
        report_add(file->table.report, "; took for options");
    }
    table_say_set(&file->table, ", column", &options, "");
    if (file->loss != NO_COLUMN && cases_has_column(file, file->loss)) {
        report_add(file->table.report, "; a loss other than %s is not used",
                   option_specs[OPTION_LOSS].accepts);
    }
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
    say_what_is_an_option(file, names);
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
                            .loss = NO_COLUMN,
                            .loss_column = NO_COLUMN,
                            .columns = calloc(count, sizeof *file->columns),
                            .cells = calloc(count, sizeof *file->cells)};
    }
    if (!file || !file->path || !file->columns || !file->cells) {
        report_no_memory(report, path);
        cases_close(file);
        return NULL;
    }
    /* Rows are answered up to a fault, even one among the first. */
    bool ok = table_judge(&file->table, file->path, options, SHAPE_CASES,
                          &(name_list){names, count}, &file->fault);
    for (size_t name = 0; ok && name < count; name++) {
        if (option_named(names[name]) == OPTION_LOSS) {
            file->loss = name;
            judge_loss_column(file);
        }
    }
    ok = ok && table_start(&file->table) && read_header(file, names);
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

/* ---- The rows ---- */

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

static bool settle_loss(case_file *file)
{
    const char *cell = file->table.row->cells[file->loss_column];
    if (!names_a_loss(cell)) {
        file->cells[file->loss] = NULL;
        return true;
    }
    return !file->loss_is_label ||
           table_cell_fault(&file->table, file->loss_column,
                            "the column was taken for labels, as its first rows name no loss; move "
                            "this row to the top, or rename the column");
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
    ok = ok && (file->loss_column >= table->width || settle_loss(file));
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
