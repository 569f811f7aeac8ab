/* The one writer of all five formats.
 *
 * Table, Markdown and LaTeX are for people, and hold sentences and tables. JSON is one object, and
 * CSV is one table. A command says for whom each table and column is meant. */
#ifndef ALPHACALC_CLI_WRITE_WRITER_H
#define ALPHACALC_CLI_WRITE_WRITER_H

#include "cli/write/cell.h"

#include <jansson.h>
#include <stdio.h>

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_LATEX, FORMAT_MARKDOWN } format_id;

typedef enum {
    FOR_PEOPLE = 1,
    FOR_CSV = 2,
    FOR_JSON = 4,
    FOR_MACHINES = FOR_CSV | FOR_JSON,
    FOR_TABLES = FOR_PEOPLE | FOR_CSV,
    FOR_ALL = FOR_PEOPLE | FOR_MACHINES
} audience;

typedef struct {
    const char *key;   /* for machines */
    const char *title; /* for people */
    audience readers;
    cell value;
} field;

enum { MOST_FIELDS = 48 };

/* A row of a table. All rows of one table have the same fields. */
typedef struct {
    field fields[MOST_FIELDS];
    size_t count;
    json_t *extras; /* more members for JSON, or NULL; writing the record releases them */
} record;

void record_start(record *row);
void record_add(record *row, const char *key, const char *title, audience readers, cell value);

/* Takes over `value`. */
void record_attach(record *row, const char *key, json_t *value);

json_t *cell_to_json(cell value);
json_t *record_to_json(record *row);

typedef struct {
    format_id format;
    json_t *root;
    bool in_paragraph, has_written;
} document;

bool format_named(const char *name, format_id *format);
bool is_for(const document *doc, audience readers);

/* A line for people. Lines form a paragraph until paragraph() or a table ends it. */
__attribute__((format(printf, 2, 3))) void say(document *doc, const char *format, ...);
void paragraph(document *doc);

/* In JSON the rows are the list `key`; with a NULL key, the one row's fields join the object. */
void write_table(document *doc, audience readers, const char *key, record *rows, size_t count);

/* Writes what is pending. */
void document_end(document *doc);

/* ---- A table that is the whole output, written a row at a time; in JSON, a list ---- */

typedef struct {
    format_id format;
    size_t widths[MOST_FIELDS];
    bool is_text[MOST_FIELDS]; /* aligned left */
} stream;

/* Widens the columns for a row that is typical of those to come. */
void stream_fit(stream *table, const record *row);
void stream_begin(const stream *table, const record *any_row);
/* Several threads may write rows at once, each to its own `out`. */
void stream_row(const stream *table, FILE *out, record *row, bool is_first);
void stream_end(const stream *table);

#endif
