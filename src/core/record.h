/* An answer as data. A record has fields, which are its JSON, and columns, which make it a row of a
 * table. A document owns records, and adds the sentences and tables that people read.
 *
 * Nothing here fails: once memory has run out, the document says so and takes nothing more. Values
 * are copied; keys and titles must outlive the document. */
#ifndef ALPHACALC_CORE_RECORD_H
#define ALPHACALC_CORE_RECORD_H

#include "core/spelling.h"

typedef enum {
    FOR_PEOPLE = 1,
    FOR_CSV = 2,
    FOR_JSON = 4,
    FOR_MACHINES = FOR_CSV | FOR_JSON,
    FOR_TABLES = FOR_PEOPLE | FOR_CSV,
    FOR_ALL = FOR_PEOPLE | FOR_MACHINES
} audience;

typedef struct {
    const char *key, *title; /* its head in CSV, and for people; one may be NULL */
    cell value;
    bool has_variable; /* the title starts with one, which LaTeX sets as mathematics */
} table_column;

static inline const char *column_title(const table_column *column)
{
    return column->title ? column->title : column->key;
}

typedef struct document document;
typedef struct result_bounds result_bounds;
typedef struct alphacalc_record record;

struct alphacalc_record {
    document *owner;
    alphacalc_field *fields;
    size_t count;
    table_column *columns;
    size_t width;
    size_t lines;   /* if a column is a series: the rows of CSV that it stands for */
    record *parent; /* which holds it as field number `place`; or NULL */
    size_t place;
    result_bounds *results, *last_result;
    record *next_row;
};

/* A sentence, a table, or with neither the end of a paragraph. */
typedef struct text_block {
    const char *sentence;
    bool is_command; /* which must stay on one line */
    record *first_row, *last_row;
    struct text_block *next;
} text_block;

typedef struct document_note {
    alphacalc_status status;
    const char *text;
    struct document_note *next;
} document_note;

struct document {
    audience readers; /* at most one of people and CSV; what is for no reader is left out */
    bool is_row;      /* of a larger table, so without sentences */
    bool out_of_memory;
    record root;
    record *figure;
    text_block *blocks, *last_block;
    document_note *notes, *last_note;
    record spare; /* stands in for those that there was no memory for */
    struct memory_chunk *memory;
};

/* A document must stay where it was started. Closing frees all that it holds. */
void document_start(document *doc, audience readers, bool is_row);
void document_close(document *doc);

/* Memory that the document owns; NULL if there is none, or "" for text. */
void *document_alloc(document *doc, size_t size);
const char *document_keep(document *doc, const char *text);
cell document_keep_cell(document *doc, cell value);
__attribute__((format(printf, 2, 3))) const char *document_print(document *doc, const char *format,
                                                                 ...);

/* Both texts, with a comma between them if neither is empty. */
const char *document_join(document *doc, const char *first, const char *second);

/* A line for people. Lines form a paragraph until paragraph() or a table ends it. */
__attribute__((format(printf, 2, 3))) void say(document *doc, const char *format, ...);
void paragraph(document *doc);

/* A line for a shell, or NULL, as a paragraph of its own. */
void say_command(document *doc, const char *line);

/* Adds a row to the table at the document's end, or starts one, if any of `readers` reads it. The
 * rows of a table have the same columns. */
void document_add_row(document *doc, audience readers, record *row);

/* Its first table, or NULL. In CSV and among many rows it has no other. */
const text_block *document_table(const document *doc);

/* A remark, or the cause of a failure, that is no part of the answer. */
void document_add_note(document *doc, alphacalc_status status, const char *text);

record *record_new(document *doc);

/* A new field that is a record, or a list. In a list, keys are NULL. */
record *record_nest(record *parent, const char *key);
record *record_list(record *parent, const char *key);

void record_add(record *row, const char *key, const char *title, audience readers, cell value);

/* A list in JSON. In CSV the record becomes a row for each of the values, in which its other cells
 * repeat. The values are not copied, and must be the document's. If they have `errors`, or are
 * missing, `key`_error follows. */
void record_add_series(record *row, const char *key, audience readers, const double *values,
                       const double *errors, size_t count);

/* Fields alone. */
void record_put(record *row, const char *key, cell value);
void record_put_integer(record *row, const char *key, const char *digits);

/* Adds `key` and `key`_error, or `error_key` if that is not NULL. */
void record_add_result(record *row, const char *key, const char *error_key, const char *title,
                       audience readers, cell value);

/* Adds x_low and x_high for each result x so far that does not have them. */
void record_add_brackets(record *row, audience readers);

#endif
