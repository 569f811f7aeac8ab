#include "io/read/table.h"

#include "core/decimal.h"
#include "io/read/cell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Opening ---- */

static const struct {
    char mark;
    const char *name;
} separators[] = {{',', "comma"},
                  {';', "semicolon"},
                  {'\t', "tab"},
                  {' ', "space"},
                  {'|', "'|'"},
                  {'\t', "\\t"},
                  {0}};

static bool parse_options(const input_table *table, char *separator, header_choice *header)
{
    static const char *const answers[] = {"yes", "no", "true", "false", NULL};
    const char *text = table->options->separator;
    if (text && *text && !text[1] && strchr(",;\t |:!$%&*/=@^~", *text)) {
        *separator = *text;
    }
    for (size_t i = 0; text && separators[i].mark; i++) {
        if (names_match(text, separators[i].name)) {
            *separator = separators[i].mark;
        }
    }
    if (text && !*separator) {
        return table_fault(
            table,
            "--separator takes comma, semicolon, tab, space or a mark such as '|', not '%.60s'",
            text);
    }
    text = table->options->header;
    size_t answer = text ? name_rank(text, answers) : 0;
    *header = !text ? HEADER_JUDGE : answer % 2 ? HEADER_NO : HEADER_YES;
    return answer != SIZE_MAX || table_fault(table, "--header takes yes or no, not '%.60s'", text);
}

static bool is_arff(const char *line)
{
    for (line += strspn(line, " \r\n"); *line == '%'; line += strspn(line, " \r\n")) {
        line += strcspn(line, "\r\n");
    }
    return strncmp(line, "@relation", 9) == 0 || strncmp(line, "@RELATION", 9) == 0;
}

/* As in "+1 1:0.5 2:1.2". A time of day can look the same, so this only explains a fault. */
static bool may_be_libsvm(const char *line)
{
    const char *gap = line + strspn(line, "+-.0123456789");
    const char *index = gap + strspn(gap, " \t");
    size_t digits = strspn(index, "0123456789");
    return gap > line && index > gap &&
           ((digits > 0 && index[digits] == ':') || strncmp(index, "qid:", 4) == 0);
}

/* A line below the first opens an object. This too only explains a fault. */
static bool may_be_json(const char *head)
{
    return strstr(head, "\n{") != NULL;
}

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

bool table_judge(input_table *table, const char *path, const read_options *options,
                 file_shape shape, const name_list *known, read_report *report)
{
    char separator = '\0';
    header_choice header = HEADER_JUDGE;
    report_clear(report);
    *table = (input_table){.name = strcmp(path, "-") ? path : "standard input",
                           .options = options,
                           .report = report,
                           .shape = shape};
    table->rows =
        parse_options(table, &separator, &header) ? rows_open(path, table->name, report) : NULL;
    if (!table->rows) {
        return false;
    }
    if (is_arff(rows_head(table->rows))) {
        return table_fault(
            table,
            "this is Weka's ARFF format; delete the lines down to @data, and the rest is CSV");
    }
    table->may_be_libsvm = may_be_libsvm(rows_head(table->rows));
    table->may_be_json = may_be_json(rows_head(table->rows));
    return layout_find(table->rows, shape, separator, header, known, &table->layout) ||
           table_no_memory(table);
}

bool table_start(input_table *table)
{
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

bool table_open(input_table *table, const char *path, const read_options *options, file_shape shape,
                read_report *report)
{
    /* A fault in the first rows spoils the judgement of them. */
    return table_judge(table, path, options, shape, NULL, report) && table_ended(table) &&
           table_start(table);
}

alphacalc_status table_close(input_table *table)
{
    table_explain(table);
    for (size_t i = 0; table->names && i < table->width; i++) {
        free(table->names[i]);
    }
    free(table->names);
    free(table->layout.numeric);
    rows_close(table->rows);
    return table->report ? table->report->status : ALPHACALC_OK;
}

/* ---- Rows ---- */

bool table_next(input_table *table)
{
    while (!table->row_is_pending) {
        table->row = rows_next(table->rows);
        table->row_is_pending = !table->row || !table->row->is_comment;
        table->comments += !table->row_is_pending;
    }
    table->row_is_pending = false;
    if (table->row && table->row->spans_lines && !table->long_row) {
        table->long_row = table->row->line;
    }
    return table->row != NULL;
}

static const char *row_noun(const input_table *table)
{
    return rows_format(table->rows) == ROWS_CSV ? "line" : "record";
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
                     "the row has %zu cell%s, but %s %zu has %zu", cells, plural(cells),
                     row_noun(table), table->layout.first_line ? table->layout.first_line : 1,
                     table->width);
    if (!is_short && table->layout.separator == ',' && rows_format(table->rows) == ROWS_CSV) {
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

static bool refuse_text(const input_table *table, size_t column, const char *text)
{
    const char *hint = strpbrk(text, "0123456789") ? " in the form -1234.5 or 1.2e-3" : "";
    if (cell_is_complex(text)) {
        return table_cell_fault(table, column,
                                "%.60s is complex; save the real parts, or for the eigenvalues of "
                                "a covariance call eigvalsh rather than eig",
                                text);
    }
    if (strcmp(text, "...") == 0) {
        hint = ": printing left some out; save them all, as numpy.savetxt does";
    } else if (strcmp(text, "{...}") == 0) {
        hint = ", but an object; write flat records, as pandas does with orient=\"records\"";
    } else if (*text == '[' && strchr(text, ',')) {
        hint = ", but a list; write one of its entries, as get_last_lr()[0] is";
    }
    return table_cell_fault(table, column, "\"%.40s\" is not a number%s", text, hint);
}

bool table_number(input_table *table, size_t column, double *value)
{
    char *text = table->row->cells[column];
    if (table->layout.decimal_mark != ',' && decimal_scan(text, value) && isfinite(*value)) {
        return true;
    }
    number_form form = cell_form(text);
    if (!form.is_number) {
        *value = table->shape == SHAPE_DATA ? cell_truth(text) : NAN;
        table->saw_truth_value |= !isnan(*value);
        return !isnan(*value) || cell_is_missing(text) || refuse_text(table, column, text);
    }
    cell_unwrap(text);
    *value = form.value;
    return settle_mark(table, column, text, form) &&
           (isfinite(*value) || table_cell_fault(table, column, "%.40s is too large", text));
}

/* ---- Messages ---- */

bool table_cell_fault(const input_table *table, size_t column, const char *format, ...)
{
    const char *name = column < table->width ? table->names[column] : "";
    table->report->text[0] = '\0';
    table->report->status = ALPHACALC_BAD_INPUT;
    if (!table->caller_says_line) {
        report_add(table->report, "%.400s, %s %zu, ", table->name, row_noun(table),
                   table->row->line);
    }
    report_add(table->report, "column %zu", column + 1);
    report_add(table->report, *name ? " (%.80s): " : "%s: ", name);
    va_list arguments;
    va_start(arguments, format);
    report_add_list(table->report, format, arguments);
    va_end(arguments);
    return false;
}

static const char *separator_name(char mark)
{
    size_t i = 0;
    while (separators[i].mark && separators[i].mark != mark) {
        i++;
    }
    return separators[i].name;
}

void table_explain(const input_table *table)
{
    if (!table->rows || table->report->status != ALPHACALC_BAD_INPUT) {
        return;
    }
    if (table->may_be_libsvm) {
        report_add(table->report,
                   "; the file seems to be in the sparse LIBSVM format: load it with "
                   "scikit-learn's load_svmlight_file, and save it as CSV");
    } else if (table->may_be_json && rows_format(table->rows) == ROWS_CSV) {
        report_add(table->report, "; if the file is JSON, remove the other text from it");
    } else if (table->layout.rival) {
        report_add(table->report, "; if the cells were split wrongly, try --separator %s",
                   separator_name(table->layout.rival));
    }
}

void table_say_layout(const input_table *table)
{
    const layout *found = &table->layout;
    read_report *report = table->report;
    if (table->has_title) {
        report_add(report, "; skipped the text above line %zu", found->first_line);
    }
    if (found->header_is_numbers && !table->options->header) {
        report_add(report,
                   "; took the numbers on line %zu for column names (if they are values, give "
                   "--header no)",
                   found->first_line);
    }
    if (found->may_be_header) {
        report_add(report,
                   "; took line %zu for values (if it is a header, as pandas may write, give "
                   "--header yes)",
                   found->first_line);
    }
    if (table->long_row) {
        report_add(report, "; a quote on line %zu joins the lines below to its cell",
                   table->long_row);
    }
    report_count(report, "; skipped ", table->comments, "line", " starting with #");
    report_add(report, "%s%s%s", table->has_label ? "; took the first cell for a label" : "",
               table->saw_decimal_comma ? "; took commas for decimal marks" : "",
               table->saw_truth_value ? "; took True for 1 and False for 0" : "");
}
