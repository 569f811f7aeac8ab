#include "io/write/writer.h"

#include "core/decimal.h"
#include "core/numeric.h"
#include "io/write/escape.h"
#include "io/write/json.h"

#include <stdlib.h>
#include <string.h>

/* In characters. */
enum { LINE_WIDTH = 96, ERROR_WIDTH = 7, UNKNOWN_WIDTH = 8, STATUS_WIDTH = 11 };

static const struct {
    audience readers;
    const char *row_start, *separator, *row_end;
    void (*put_text)(FILE *out, const char *text);
} formats[] = {
    [FORMAT_TABLE] = {FOR_PEOPLE, "", "", "\n", put_plain},
    [FORMAT_CSV] = {FOR_CSV, "", ",", "\n", put_csv},
    [FORMAT_JSON] = {FOR_JSON, "", "", "", put_plain},
    [FORMAT_LATEX] = {FOR_PEOPLE, "", " & ", " \\\\\n", put_latex},
    [FORMAT_MARKDOWN] = {FOR_PEOPLE, "| ", " | ", " |\n", put_markdown},
};

audience format_readers(format_kind format)
{
    return formats[format].readers;
}

static void put_csv_cell(FILE *out, cell value)
{
    char digits[DECIMAL_SIZE];
    double number = cell_number(value);
    if (value.is_spelled && !isinf(value.number.value)) {
        put_csv(out, spell(value).text);
    } else if (cell_is_empty(value)) {
        return;
    } else if (value.text) {
        put_csv(out, value.text);
    } else if (value.kind == CELL_TRUTH) {
        fputs(number != 0 ? "true" : "false", out);
    } else if (value.kind == CELL_LIST) {
        for (size_t i = 0; i < value.count; i++) {
            fprintf(out, i ? " %s" : "%s", decimal_format(value.values[i], digits));
        }
    } else if (value.kind == CELL_EXACT && isfinite(number)) {
        put_short(out, decimal_format(number, digits));
    } else if (isfinite(number)) {
        put_short(out, decimal_round(number, DBL_DECIMAL_DIG, digits));
    }
}

static bool is_text(cell value)
{
    return value.kind == CELL_TEXT || value.kind == CELL_LIST || value.kind == CELL_TRUTH;
}

/* Padding waits in *owed until something follows it, so that no line ends in spaces. */
static void put_aligned(FILE *out, const char *text, size_t width, bool left, size_t *owed)
{
    size_t used = text_width(text);
    size_t spare = width > used ? width - used : 0;
    *owed += left ? 0 : spare;
    for (; *text && *owed > 0; --*owed) {
        putc_unlocked(' ', out);
    }
    put_plain(out, text);
    *owed += (left ? spare : 0) + 2;
}

static cell cell_at(const record *row, size_t column, size_t line)
{
    cell value = row->columns[column].value;
    return row->lines > 0 && value.values ? cell_of_series(value, line) : value;
}

static void put_row(const table_layout *table, FILE *out, const record *row, bool heads,
                    size_t line)
{
    format_kind format = table->format;
    size_t owed = 0;
    for (size_t i = 0; i < row->width && i < table->count; i++) {
        const table_column *column = &row->columns[i];
        cell value = !heads ? cell_at(row, i, line)
                            : text_cell(format == FORMAT_CSV ? column->key : column_title(column));
        put_short(out, i ? formats[format].separator : formats[format].row_start);
        if (format == FORMAT_CSV) {
            put_csv_cell(out, value);
            continue;
        }
        spelling spelled = spell(value);
        const char *text = value.text ? value.text : spelled.text;
        if (format == FORMAT_TABLE) {
            put_aligned(out, text, table->columns[i].width, table->columns[i].is_text, &owed);
        } else if (format == FORMAT_LATEX && heads && column->has_variable) {
            fprintf(out, "$%c$", *text);
            put_latex(out, text + 1);
        } else if (format == FORMAT_LATEX && !is_text(value) && *text) {
            put_latex_number(out, text);
        } else {
            formats[format].put_text(out, text);
        }
    }
    fputs(formats[format].row_end, out);
}

/* The room that a cell needs, or is likely to once it has a value. */
static size_t width_of(const table_layout *table, const char *title, cell value, bool is_forecast)
{
    if (is_forecast && strcmp(title, "status") == 0) {
        return STATUS_WIDTH;
    }
    if (is_forecast && cell_is_empty(value) && value.kind >= CELL_VALUE) {
        /* As in 0.01230 and -0.001230 */
        int around = value.kind == CELL_INDEX ? 3 : 5;
        size_t width = (size_t)value.most_digits + (size_t)around;
        return value.kind == CELL_ERROR ? ERROR_WIDTH
               : width > UNKNOWN_WIDTH  ? width
                                        : UNKNOWN_WIDTH;
    }
    if (is_forecast && cell_is_empty(value) && value.kind == CELL_NUMERAL) {
        return (size_t)table->digits + 5;
    }
    return value.text ? text_width(value.text) : strlen(spell(value).text);
}

bool layout_fit(table_layout *table, const record *row, bool is_forecast)
{
    if (!table->columns) {
        table->columns = calloc(row->width + 1, sizeof *table->columns);
        table->count = table->columns ? row->width : 0;
    }
    for (size_t i = 0; table->format != FORMAT_CSV && i < table->count && i < row->width; i++) {
        column_layout *column = &table->columns[i];
        const char *title = column_title(&row->columns[i]);
        for (size_t line = 0; line == 0 || line < row->lines; line++) {
            cell value = cell_at(row, i, line);
            size_t width = width_of(table, title, value, is_forecast);
            column->has_value |= width > 0 || !is_forecast;
            width = width > text_width(title) ? width : text_width(title);
            column->width = width > column->width ? width : column->width;
            column->is_text |= is_text(value);
        }
    }
    return table->columns != NULL;
}

void layout_free(table_layout *table)
{
    free(table->columns);
}

static void put_alignments(const table_layout *table, FILE *out, const char *left,
                           const char *right)
{
    for (size_t i = 0; i < table->count; i++) {
        fputs(table->columns[i].is_text ? left : right, out);
    }
}

void write_head(table_layout *table, FILE *out, const record *any_row)
{
    if (table->format == FORMAT_JSON) {
        putc('[', out);
        return;
    }
    for (column_layout *column = table->columns; column < table->columns + table->count; column++) {
        column->width =
            column->has_value || column->width > UNKNOWN_WIDTH ? column->width : UNKNOWN_WIDTH;
    }
    if (table->format == FORMAT_LATEX) {
        fputs("\\begin{tabular}{", out);
        put_alignments(table, out, "l", "r");
        fputs("}\n\\toprule\n", out);
    }
    put_row(table, out, any_row, true, 0);
    if (table->format == FORMAT_LATEX) {
        fputs("\\midrule\n", out);
    } else if (table->format == FORMAT_MARKDOWN) {
        put_alignments(table, out, "| --- ", "| ---: ");
        fputs("|\n", out);
    }
}

static void put_rows(const table_layout *table, FILE *out, const text_block *block)
{
    for (const record *row = block ? block->first_row : NULL; row; row = row->next_row) {
        for (size_t line = 0; line == 0 || line < row->lines; line++) {
            put_row(table, out, row, false, line);
        }
    }
}

bool write_rows(const table_layout *table, FILE *out, const document *doc, const text_block *blocks,
                bool is_first)
{
    if (table->format == FORMAT_JSON) {
        fputs(is_first ? "\n" : ",\n", out);
        return write_json(out, &doc->root, false);
    }
    put_rows(table, out, blocks);
    return true;
}

void write_foot(const table_layout *table, FILE *out)
{
    if (table->format == FORMAT_JSON) {
        fputs("\n]\n", out);
    } else if (table->format == FORMAT_LATEX) {
        fputs("\\bottomrule\n\\end{tabular}\n", out);
    }
}

/* Whether a line may end at this space: not beside an operator, which would split a formula. */
static bool can_break(const char *text, const char *space)
{
    static const char *const operators[] = {"=", "<", ">", "+", "±", "≤", "≥"};
    for (size_t i = 0; i < LENGTH(operators); i++) {
        size_t length = strlen(operators[i]);
        if (strncmp(space + 1, operators[i], length) == 0 ||
            ((size_t)(space - text) >= length &&
             strncmp(space - length, operators[i], length) == 0)) {
            return false;
        }
    }
    return true;
}

/* Breaks the text into lines of at most LINE_WIDTH, where it can. */
static void put_wrapped(FILE *out, const char *text)
{
    while (*text) {
        const char *space = NULL;
        const char *end = text;
        for (size_t width = 0; *end && (width <= LINE_WIDTH || !space); end++) {
            space = *end == ' ' && can_break(text, end) ? end : space;
            width += text_width((char[]){*end, '\0'});
        }
        end = space && text_width(text) > LINE_WIDTH ? space : end;
        for (; text < end; text++) {
            put_plain(out, (char[]){*text, '\0'});
        }
        fputs(*text ? "\n" : "", out);
        text += *text != '\0';
    }
}

/* The indent makes it code in Markdown, where nothing is then escaped. */
static void put_command(FILE *out, format_kind format, const char *line)
{
    bool is_latex = format == FORMAT_LATEX;
    fputs(is_latex ? "\\texttt{" : "    ", out);
    (is_latex ? put_latex : put_plain)(out, line);
    fputs(is_latex ? "}\n" : "\n", out);
}

static bool put_table(FILE *out, format_kind format, const text_block *block)
{
    table_layout table = {.format = format};
    bool fitted = true;
    for (const record *row = block->first_row; row && fitted; row = row->next_row) {
        fitted = layout_fit(&table, row, false);
    }
    if (fitted) {
        write_head(&table, out, block->first_row);
        put_rows(&table, out, block);
        write_foot(&table, out);
    }
    layout_free(&table);
    return fitted;
}

bool write_document(FILE *out, format_kind format, const document *doc)
{
    if (format == FORMAT_JSON) {
        return write_json(out, &doc->root, true) && putc('\n', out) != EOF;
    }
    bool written = true;
    bool has_begun = false;
    bool in_paragraph = false;
    for (const text_block *block = doc->blocks; block && written; block = block->next) {
        /* Markdown and LaTeX would run the lines of a paragraph together. */
        bool goes_on = in_paragraph && block->sentence && format == FORMAT_TABLE;
        if (block->sentence || block->first_row) {
            fputs(has_begun && !goes_on ? "\n" : "", out);
            has_begun = true;
        }
        if (block->is_command) {
            put_command(out, format, block->sentence);
        } else if (block->sentence) {
            (format == FORMAT_TABLE ? put_wrapped : formats[format].put_text)(out, block->sentence);
            putc('\n', out);
        } else if (block->first_row) {
            written = put_table(out, format, block);
        }
        in_paragraph = block->sentence != NULL;
    }
    return written;
}
