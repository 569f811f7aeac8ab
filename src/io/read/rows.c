#include "io/read/rows.h"

#include "io/read/buffer.h"
#include "io/read/json.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

/* The longest list, written on one line after a label, fits in a row. */
enum { BLOCK_SIZE = 1 << 20, MOST_ROW_BYTES = 64 << 20, MOST_ROW_CELLS = 1000001 };
enum { MOST_JSON_BYTES = 256 << 20, CSV_OPTIONS = CSV_REPALL_NL | CSV_APPEND_NULL };

static const char NO_MEMORY[] = "out of memory";
static const char NOT_TEXT[] =
    "this is not text in UTF-8 (it has a zero byte); save the file as CSV UTF-8";

struct row_reader {
    FILE *file;
    const char *name;
    json_rows *json; /* or NULL */
    struct csv_parser parser;
    bool by_spaces, is_preview, row_ended, after_return, has_stray_quote;
    const char *fault;
    size_t line, rows_given, row_bytes;
    row current;
    byte_buffer text, cells; /* the current row's strings, and pointers to them */
    double size, passed;     /* bytes in the file, and before the block */
    size_t position, filled;
    char block[BLOCK_SIZE + 1];
};

/* ---- The file ---- */

static const char *system_fault(void)
{
    return errno == ENOMEM ? NO_MEMORY : strerror(errno);
}

static bool read_block(row_reader *reader)
{
    reader->passed += (double)reader->filled;
    reader->position = 0;
    reader->filled = fread(reader->block, 1, BLOCK_SIZE, reader->file);
    reader->block[reader->filled] = '\0';
    if (ferror(reader->file)) {
        reader->fault = system_fault();
    }
    return reader->filled > 0;
}

const char *rows_head(const row_reader *reader)
{
    return reader->block + (strncmp(reader->block, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
}

/* The rest of the file, for the caller to free. NULL at a fault. */
static char *read_whole(row_reader *reader)
{
    byte_buffer text = {0};
    reader->position = (size_t)(rows_head(reader) - reader->block);
    do {
        if (strlen(reader->block) < reader->filled) {
            reader->fault = NOT_TEXT;
        } else if (reader->size > MOST_JSON_BYTES || text.size >= MOST_JSON_BYTES) {
            reader->fault = "past the limit of 256 MB for JSON; save the table as CSV";
        } else if (!buffer_add(&text, reader->block + reader->position,
                               reader->filled - reader->position)) {
            reader->fault = NO_MEMORY;
        }
    } while (!reader->fault && read_block(reader));
    if (!reader->fault && buffer_add(&text, "", 1)) {
        return text.bytes;
    }
    reader->fault = reader->fault ? reader->fault : NO_MEMORY;
    free(text.bytes);
    return NULL;
}

static bool open_file(row_reader *reader, const char *path, read_report *report)
{
    reader->file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!reader->file) {
        reader->fault = system_fault();
        return !rows_failed(reader, report);
    }
    struct stat facts;
    bool has_size = fstat(fileno(reader->file), &facts) == 0 && S_ISREG(facts.st_mode);
    reader->size = has_size ? (double)facts.st_size : NAN;
    char *json = read_block(reader) && json_rows_fit(rows_head(reader)) ? read_whole(reader) : NULL;
    if (json) {
        reader->json = json_rows_open(json, reader->name, report);
        return reader->json != NULL;
    }
    return !rows_failed(reader, report);
}

row_reader *rows_open(const char *path, const char *name, read_report *report)
{
    row_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        report_no_memory(report, name);
        return NULL;
    }
    reader->name = name;
    if (!open_file(reader, path, report)) {
        rows_close(reader);
        return NULL;
    }
    return reader;
}

void rows_close(row_reader *reader)
{
    if (!reader) {
        return;
    }
    if (reader->file && reader->file != stdin) {
        fclose(reader->file);
    }
    json_rows_close(reader->json);
    csv_free(&reader->parser);
    free(reader->text.bytes);
    free(reader->cells.bytes);
    free(reader);
}

row_format rows_format(const row_reader *reader)
{
    if (!reader->json) {
        return ROWS_CSV;
    }
    return json_rows_have_names(reader->json) ? ROWS_NAMED_JSON : ROWS_JSON;
}

void rows_start(row_reader *reader, char separator)
{
    if (reader->json) {
        json_rows_rewind(reader->json);
    }
    csv_free(&reader->parser);
    csv_init(&reader->parser, CSV_OPTIONS);
    csv_set_delim(&reader->parser, (unsigned char)separator);
    reader->by_spaces = separator == ' ';
    reader->position = (size_t)(rows_head(reader) - reader->block);
    reader->line = 1;
    reader->rows_given = 0;
    reader->fault = reader->fault == NO_MEMORY ? NO_MEMORY : NULL;
    reader->is_preview = reader->after_return = false;
}

void rows_preview(row_reader *reader, char separator)
{
    rows_start(reader, separator);
    reader->is_preview = true;
}

/* ---- Rows ---- */

static void add_cell(row_reader *reader, const char *text, size_t size)
{
    row *current = &reader->current;
    if (!buffer_add(&reader->text, text, size + 1)) {
        reader->fault = NO_MEMORY;
    }
    current->count++;
    if (size > 0) {
        current->extent = current->count;
    }
    if (current->count > MOST_ROW_CELLS) {
        reader->fault = "the row is past the limit of 1000000 cells";
    }
}

static void take_json_cell(void *context, const char *text)
{
    add_cell(context, text, strlen(text));
}

static void take_csv_cell(void *bytes, size_t size, void *context)
{
    row_reader *reader = context;
    row *current = &reader->current;
    char *text = bytes;
    while (size > 0 && text[size - 1] == ' ') {
        text[--size] = '\0';
    }
    if (current->count == 0 && !current->starts_quoted && text[0] == '#' &&
        (text[1] == ' ' || (reader->by_spaces && size == 1))) {
        current->is_comment = true;
        text[0] = ' ';
    }
    while (*text == ' ') {
        text++;
        size--;
    }
    if (size > 0 || !reader->by_spaces) {
        add_cell(reader, text, size);
    }
}

static void end_row(int terminator __attribute__((unused)), void *context)
{
    ((row_reader *)context)->row_ended = true;
}

/* A stray quote, as in 5" or "warm"up, is text. But it may have opened a cell that swallows the
 * lines below, so a row of several lines must be strict CSV. */
static void parse_text(row_reader *reader, const char *text, size_t size)
{
    csv_set_blk_size(&reader->parser, reader->row_bytes + 1); /* a long cell's buffer doubles */
    size_t done = csv_parse(&reader->parser, text, size, take_csv_cell, end_row, reader);
    if (done < size && csv_error(&reader->parser) == CSV_EPARSE) {
        reader->has_stray_quote = true;
        csv_set_opts(&reader->parser, CSV_OPTIONS);
        done +=
            csv_parse(&reader->parser, text + done, size - done, take_csv_cell, end_row, reader);
    }
    if (done < size) {
        reader->fault = NO_MEMORY;
    }
}

/* Parses to the end of a line or of the block, so that at most one row ends. */
static void parse_line(row_reader *reader)
{
    const char *start = reader->block + reader->position;
    size_t size = strcspn(start, reader->by_spaces ? "\r\n\t" : "\r\n");
    char end = start[size];
    bool ends_line = end == '\r' || end == '\n';
    if (!end && reader->position + size < reader->filled) {
        reader->fault = NOT_TEXT;
        return;
    }
    reader->line += ends_line && !(end == '\n' && size == 0 && reader->after_return);
    reader->after_return = end == '\r';
    reader->current.starts_quoted |= reader->row_bytes == 0 && *start == '"';
    reader->position += size + (end != '\0');
    reader->row_bytes += size + (end != '\0');
    if (reader->row_bytes > MOST_ROW_BYTES) {
        reader->fault = "the row is past the limit of 64 MB; is a closing quote missing?";
        return;
    }
    parse_text(reader, start, size + ends_line);
    if (end == '\t') {
        parse_text(reader, " ", 1);
    }
    reader->current.spans_lines |= ends_line && !reader->row_ended;
    if (reader->current.spans_lines && reader->has_stray_quote) {
        reader->fault = "a quote opens here and does not close at the end of a cell; remove it, or "
                        "quote the whole cell and double the quotes within it";
    }
}

static void parse_csv_row(row_reader *reader)
{
    csv_set_opts(&reader->parser, CSV_OPTIONS | CSV_STRICT);
    while (!reader->row_ended && !reader->fault) {
        if (reader->position < reader->filled || (!reader->is_preview && read_block(reader))) {
            parse_line(reader);
            continue;
        }
        csv_set_opts(&reader->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
        bool is_cut_short = reader->filled == BLOCK_SIZE;
        if (csv_fini(&reader->parser, take_csv_cell, end_row, reader) != 0 && !is_cut_short) {
            reader->fault = "a quote opens here and is never closed";
        }
        break;
    }
}

/* A record with nothing in it is still a row, of missing values. */
static void parse_json_row(row_reader *reader)
{
    row *current = &reader->current;
    alphacalc_status status = json_rows_next(reader->json, take_json_cell, reader, &current->line);
    if (status == ALPHACALC_NO_MEMORY) {
        reader->fault = NO_MEMORY;
    }
    if (current->count == 0) {
        add_cell(reader, "", 0);
    }
    current->extent = current->count;
    reader->row_ended = status == ALPHACALC_OK;
}

const row *rows_next(row_reader *reader)
{
    if (reader->fault || (reader->is_preview && reader->rows_given++ >= PREVIEW_ROWS)) {
        return NULL;
    }
    do {
        reader->current = (row){.line = reader->line};
        reader->text.size = reader->row_bytes = 0;
        reader->row_ended = reader->has_stray_quote = false;
        (reader->json ? parse_json_row : parse_csv_row)(reader);
        if (!reader->row_ended || reader->fault) {
            return NULL;
        }
    } while (reader->current.extent == 0);

    reader->cells.size = 0;
    char *cell = reader->text.bytes;
    for (size_t i = 0; i < reader->current.count; i++, cell += strlen(cell) + 1) {
        if (!buffer_add(&reader->cells, &cell, sizeof cell)) {
            reader->fault = NO_MEMORY;
            return NULL;
        }
    }
    reader->current.cells = reader->cells.bytes;
    return &reader->current;
}

bool rows_failed(const row_reader *reader, read_report *report)
{
    if (reader->fault == NO_MEMORY) {
        report_no_memory(report, reader->name);
    } else if (reader->fault) {
        report_fault(report, reader->name, reader->json ? 0 : reader->current.line, "%s",
                     reader->fault);
    }
    return reader->fault != NULL;
}

double rows_progress(const row_reader *reader)
{
    return reader->json ? json_rows_progress(reader->json)
                        : (reader->passed + (double)reader->position) / reader->size;
}
