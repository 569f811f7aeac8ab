#include "io/read/rows.h"

#include "io/read/buffer.h"
#include "io/read/report.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

/* The longest list, written on one line after a label, fits in a row. */
enum { BLOCK_SIZE = 1 << 20, MOST_ROW_BYTES = 64 << 20, MOST_ROW_CELLS = 1000001 };

struct row_reader {
    FILE *file;
    const char *name;
    struct csv_parser parser;
    bool is_preview, row_ended, after_return;
    const char *fault;
    size_t line, rows_given, row_bytes;
    row current;
    buffer text, cells;  /* the current row's strings, and pointers to them */
    double size, passed; /* bytes in the file, and before the block */
    size_t position, filled;
    char block[BLOCK_SIZE + 1];
};

static bool read_block(row_reader *reader)
{
    reader->passed += (double)reader->filled;
    reader->position = 0;
    reader->filled = fread(reader->block, 1, BLOCK_SIZE, reader->file);
    reader->block[reader->filled] = '\0';
    if (ferror(reader->file)) {
        reader->fault = strerror(errno);
    }
    return reader->filled > 0;
}

row_reader *rows_open(const char *path, const char *name, read_report *report)
{
    row_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        report_no_memory(report, name);
        return NULL;
    }
    reader->name = name;
    reader->file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!reader->file || (!read_block(reader) && reader->fault)) {
        report_fault(report, name, 0, "%s", strerror(errno));
        rows_close(reader);
        return NULL;
    }
    struct stat facts;
    bool has_size = fstat(fileno(reader->file), &facts) == 0 && S_ISREG(facts.st_mode);
    reader->size = has_size ? (double)facts.st_size : NAN;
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
    csv_free(&reader->parser);
    free(reader->text.bytes);
    free(reader->cells.bytes);
    free(reader);
}

void rows_start(row_reader *reader, char separator)
{
    csv_free(&reader->parser);
    csv_init(&reader->parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&reader->parser, (unsigned char)separator);
    reader->position = strncmp(reader->block, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    reader->line = 1;
    reader->rows_given = 0;
    reader->fault = NULL;
    reader->is_preview = reader->after_return = false;
}

void rows_preview(row_reader *reader, char separator)
{
    rows_start(reader, separator);
    reader->is_preview = true;
}

static void take_cell(void *bytes, size_t size, void *context)
{
    row_reader *reader = context;
    row *current = &reader->current;
    char *text = bytes;
    bool by_spaces = csv_get_delim(&reader->parser) == ' ';
    while (size > 0 && text[size - 1] == ' ') {
        text[--size] = '\0';
    }
    if (current->count == 0 && !current->starts_quoted && text[0] == '#' &&
        (text[1] == ' ' || (by_spaces && size == 1))) {
        current->is_comment = true;
        text[0] = ' ';
    }
    while (*text == ' ') {
        text++;
        size--;
    }
    if (by_spaces && size == 0) {
        return;
    }
    if (!buffer_add(&reader->text, text, size + 1)) {
        reader->fault = "out of memory";
    }
    current->count++;
    if (size > 0) {
        current->extent = current->count;
    }
    if (current->count > MOST_ROW_CELLS) {
        reader->fault = "the row is past the limit of 1000000 cells";
    }
}

static void end_row(int terminator __attribute__((unused)), void *context)
{
    ((row_reader *)context)->row_ended = true;
}

/* Parses to the end of a line or of the block, so that at most one row ends. */
static void parse_line(row_reader *reader)
{
    const char *start = reader->block + reader->position;
    size_t size = strcspn(start, "\r\n");
    char end = start[size];
    if (!end && reader->position + size < reader->filled) {
        reader->fault =
            "this is not text in UTF-8 (it has a zero byte); save the file as CSV UTF-8";
        return;
    }
    if (end && !(end == '\n' && size == 0 && reader->after_return)) {
        reader->line++;
    }
    reader->after_return = end == '\r';
    reader->current.starts_quoted |= reader->row_bytes == 0 && *start == '"';
    size += end != '\0';
    reader->position += size;
    reader->row_bytes += size;
    csv_set_blk_size(&reader->parser, reader->row_bytes + 1); /* a long cell's buffer doubles */
    if (reader->row_bytes > MOST_ROW_BYTES) {
        reader->fault = "the row is past the limit of 64 MB; is a closing quote missing?";
    } else if (csv_parse(&reader->parser, start, size, take_cell, end_row, reader) != size) {
        reader->fault = "out of memory";
    }
}

/* False at the end of the file or at a fault. */
static bool parse_row(row_reader *reader)
{
    reader->current = (row){.line = reader->line};
    reader->text.size = reader->row_bytes = 0;
    reader->row_ended = false;
    while (!reader->row_ended && !reader->fault) {
        if (reader->position < reader->filled || (!reader->is_preview && read_block(reader))) {
            parse_line(reader);
            continue;
        }
        csv_set_opts(&reader->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
        if (csv_fini(&reader->parser, take_cell, end_row, reader) != 0) {
            reader->fault = "a quote opens here and is never closed";
        }
        break;
    }
    return reader->row_ended && !reader->fault;
}

const row *rows_next(row_reader *reader)
{
    if (reader->fault || (reader->is_preview && reader->rows_given++ >= PREVIEW_ROWS)) {
        return NULL;
    }
    do {
        if (!parse_row(reader)) {
            return NULL;
        }
    } while (reader->current.extent == 0);

    reader->cells.size = 0;
    char *cell = reader->text.bytes;
    for (size_t i = 0; i < reader->current.count; i++, cell += strlen(cell) + 1) {
        if (!buffer_add(&reader->cells, &cell, sizeof cell)) {
            reader->fault = "out of memory";
            return NULL;
        }
    }
    reader->current.cells = reader->cells.bytes;
    return &reader->current;
}

bool rows_failed(const row_reader *reader, read_report *report)
{
    if (reader->fault) {
        report_fault(report, reader->name, reader->current.line, "%s", reader->fault);
    }
    return reader->fault != NULL;
}

double rows_progress(const row_reader *reader)
{
    return (reader->passed + (double)reader->position) / reader->size;
}
