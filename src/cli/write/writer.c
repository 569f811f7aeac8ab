#include "cli/write/writer.h"

#include "cli/console.h"
#include "cli/write/escape.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 96 };

static const struct {
    const char *name;
    audience readers;
    const char *row_start, *separator, *row_end;
    void (*put_text)(FILE *out, const char *text);
} formats[] = {
    [FORMAT_TABLE] = {"table", FOR_PEOPLE, "", "  ", "\n", put_plain},
    [FORMAT_CSV] = {"csv", FOR_CSV, "", ",", "\n", put_csv},
    [FORMAT_JSON] = {"json", FOR_JSON, "", "", "", put_plain},
    [FORMAT_LATEX] = {"latex", FOR_PEOPLE, "", " & ", " \\\\\n", put_latex},
    [FORMAT_MARKDOWN] = {"markdown", FOR_PEOPLE, "| ", " | ", " |\n", put_markdown},
};

bool format_named(const char *name, format_id *format)
{
    for (*format = 0; *format < LENGTH(formats); ++*format) {
        if (strcasecmp(name, formats[*format].name) == 0) {
            return true;
        }
    }
    return false;
}

bool is_for(const document *doc, audience readers)
{
    return formats[doc->format].readers & readers;
}

void record_start(record *row)
{
    row->count = 0;
    row->extras = NULL;
}

void record_add(record *row, const char *key, const char *title, audience readers, cell value)
{
    assert(row->count < MOST_FIELDS);
    row->fields[row->count++] = (field){key, title, readers, value};
}

void record_attach(record *row, const char *key, json_t *value)
{
    row->extras = row->extras ? row->extras : must_have(json_object());
    json_object_set_new(row->extras, key, must_have(value));
}

static double machine_number(cell value)
{
    return value.kind == CELL_ERROR ? value.number.error : value.number.value;
}

json_t *cell_to_json(cell value)
{
    double number = machine_number(value);
    if (value.kind == CELL_TEXT || value.kind == CELL_NUMERAL) {
        return json_text(value.text);
    }
    if (value.kind == CELL_LIST) {
        json_t *list = json_array();
        for (size_t i = 0; i < value.count; i++) {
            json_array_append_new(list, json_real(value.values[i]));
        }
        return list;
    }
    if (value.kind == CELL_NONE || !isfinite(number)) {
        return json_null();
    }
    if (value.kind == CELL_TRUTH) {
        return json_boolean(number != 0);
    }
    bool whole = value.kind == CELL_EXACT && fabs(number) < 1e16 && number == floor(number);
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

json_t *record_to_json(record *row)
{
    json_t *object = must_have(json_object());
    for (const field *item = row->fields; item < row->fields + row->count; item++) {
        if (item->readers & FOR_JSON) {
            json_object_set_new_nocheck(object, item->key, must_have(cell_to_json(item->value)));
        }
    }
    json_object_update_new(object, row->extras);
    row->extras = NULL;
    return object;
}

static void put_csv_cell(FILE *out, cell value)
{
    double number = machine_number(value);
    if (value.kind == CELL_TEXT) {
        put_csv(out, value.text);
    } else if (value.kind == CELL_NUMERAL) {
        fputs(value.text, out);
    } else if (value.kind == CELL_TRUTH) {
        fputs(number != 0 ? "true" : "false", out);
    } else if (value.kind == CELL_LIST) {
        for (size_t i = 0; i < value.count; i++) {
            fprintf(out, i ? " %s" : "%s", spell_exact(value.values[i]).text);
        }
    } else if (value.kind == CELL_EXACT && isfinite(number)) {
        fputs(spell_exact(number).text, out);
    } else if (value.kind != CELL_NONE && isfinite(number)) {
        fprintf(out, "%.17g", number);
    }
}

static bool is_text(cell value)
{
    return value.kind == CELL_TEXT || value.kind == CELL_LIST || value.kind == CELL_TRUTH;
}

static bool is_shown(const stream *table, const field *item)
{
    return item->readers & formats[table->format].readers;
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

static void put_row(const stream *table, FILE *out, const record *row, bool titles)
{
    format_id format = table->format;
    const char *separator = formats[format].row_start;
    size_t owed = 0;
    for (size_t i = 0; i < row->count; i++) {
        const field *item = &row->fields[i];
        if (!is_shown(table, item)) {
            continue;
        }
        cell value =
            titles ? text_cell(format == FORMAT_CSV ? item->key : item->title) : item->value;
        if (format != FORMAT_TABLE) {
            fputs(separator, out);
            separator = formats[format].separator;
        }
        if (format == FORMAT_CSV) {
            put_csv_cell(out, value);
            continue;
        }
        spelling spelled = spell(value);
        const char *text = value.kind == CELL_TEXT ? value.text : spelled.text;
        if (format == FORMAT_TABLE) {
            put_aligned(out, text, table->widths[i], table->is_text[i], &owed);
        } else if (format == FORMAT_LATEX && !is_text(value) && *text) {
            put_latex_number(out, text);
        } else {
            formats[format].put_text(out, text);
        }
    }
    fputs(formats[format].row_end, out);
}

void stream_fit(stream *table, const record *row)
{
    for (size_t i = 0; i < row->count; i++) {
        const field *item = &row->fields[i];
        if (item->readers & formats[table->format].readers & FOR_PEOPLE) {
            size_t width = item->value.kind == CELL_TEXT ? text_width(item->value.text)
                                                         : strlen(spell(item->value).text);
            width = width > text_width(item->title) ? width : text_width(item->title);
            table->widths[i] = width > table->widths[i] ? width : table->widths[i];
            table->is_text[i] |= is_text(item->value);
        }
    }
}

static void put_alignments(const stream *table, const record *row, const char *left,
                           const char *right)
{
    for (size_t i = 0; i < row->count; i++) {
        fputs(!is_shown(table, &row->fields[i]) ? "" : table->is_text[i] ? left : right, stdout);
    }
}

void stream_begin(const stream *table, const record *any_row)
{
    if (table->format == FORMAT_JSON) {
        putchar('[');
        return;
    }
    if (table->format == FORMAT_LATEX) {
        fputs("\\begin{tabular}{", stdout);
        put_alignments(table, any_row, "l", "r");
        puts("}\n\\toprule");
    }
    put_row(table, stdout, any_row, true);
    if (table->format == FORMAT_LATEX) {
        puts("\\midrule");
    } else if (table->format == FORMAT_MARKDOWN) {
        put_alignments(table, any_row, "| --- ", "| ---: ");
        puts("|");
    }
}

void stream_row(const stream *table, FILE *out, record *row, bool is_first)
{
    if (table->format == FORMAT_JSON) {
        json_t *object = record_to_json(row);
        fputs(is_first ? "\n" : ",\n", out);
        json_dumpf(object, out, 0);
        json_decref(object);
    } else {
        put_row(table, out, row, false);
    }
}

void stream_end(const stream *table)
{
    if (table->format == FORMAT_JSON) {
        puts("\n]");
    } else if (table->format == FORMAT_LATEX) {
        puts("\\bottomrule\n\\end{tabular}");
    }
}

void paragraph(document *doc)
{
    doc->in_paragraph = false;
}

static void start_block(document *doc)
{
    clear_progress();
    /* Markdown and LaTeX would run the lines of a paragraph together. */
    if (doc->has_written && !(doc->in_paragraph && doc->format == FORMAT_TABLE)) {
        putchar('\n');
    }
    doc->has_written = true;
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
static void put_wrapped(char *text)
{
    char *space = NULL;
    size_t width = 0;
    for (char *at = text; *at; at++) {
        space = *at == ' ' && can_break(text, at) ? at : space;
        width += text_width((char[]){*at, '\0'});
        if (width > LINE_WIDTH && space) {
            *space = '\0';
            put_plain(stdout, text);
            putchar('\n');
            text = space + 1;
            at = space;
            space = NULL;
            width = 0;
        }
    }
    put_plain(stdout, text);
}

void say(document *doc, const char *format, ...)
{
    if (!is_for(doc, FOR_PEOPLE)) {
        return;
    }
    char line[1400];
    va_list list;
    va_start(list, format);
    vsnprintf(line, sizeof line, format, list);
    va_end(list);
    start_block(doc);
    if (doc->format == FORMAT_TABLE) {
        put_wrapped(line);
    } else {
        formats[doc->format].put_text(stdout, line);
    }
    putchar('\n');
    doc->in_paragraph = true;
}

static void add_to_root(document *doc, const char *key, record *rows, size_t count)
{
    doc->root = doc->root ? doc->root : must_have(json_object());
    if (!key) {
        json_object_update_new(doc->root, record_to_json(rows));
        return;
    }
    json_t *list = must_have(json_array());
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, record_to_json(&rows[i]));
    }
    json_object_set_new(doc->root, key, list);
}

void write_table(document *doc, audience readers, const char *key, record *rows, size_t count)
{
    if (is_for(doc, readers) && doc->format == FORMAT_JSON) {
        add_to_root(doc, key, rows, count);
    } else if (is_for(doc, readers) && count > 0) {
        stream table = {.format = doc->format};
        for (size_t i = 0; i < count; i++) {
            stream_fit(&table, &rows[i]);
        }
        paragraph(doc);
        start_block(doc);
        stream_begin(&table, rows);
        for (size_t i = 0; i < count; i++) {
            stream_row(&table, stdout, &rows[i], i == 0);
        }
        stream_end(&table);
    }
    for (size_t i = 0; i < count; i++) {
        json_decref(rows[i].extras);
        rows[i].extras = NULL;
    }
}

void document_end(document *doc)
{
    clear_progress();
    if (doc->root) {
        json_dumpf(doc->root, stdout, JSON_INDENT(2));
        putchar('\n');
        json_decref(doc->root);
        doc->root = NULL;
    }
}
