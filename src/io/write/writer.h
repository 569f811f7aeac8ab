/* The one writer of all five formats. Table, Markdown and LaTeX are for people, and hold sentences
 * and tables. JSON is one value, and CSV is one table. What returns false has run out of memory. */
#ifndef ALPHACALC_IO_WRITE_WRITER_H
#define ALPHACALC_IO_WRITE_WRITER_H

#include "core/record.h"
#include "model/options.h"

#include <stdio.h>

audience format_readers(format_kind format);

bool write_document(FILE *out, format_kind format, const document *doc);

/* ---- A table that is the whole output, written a row at a time; in JSON, a list ---- */

typedef struct {
    size_t width;
    bool is_text;   /* aligned left */
    bool has_value; /* so that its width is known */
} column_layout;

typedef struct {
    format_kind format;
    int digits; /* of its numerals */
    column_layout *columns;
    size_t count;
} table_layout;

/* Widens the columns for a row. With `is_forecast`, for the results that it does not have yet. */
bool layout_fit(table_layout *table, const record *row, bool is_forecast);
void layout_free(table_layout *table);

void write_head(table_layout *table, FILE *out, const record *any_row);

/* Those of one document, whose table is `blocks`. Several threads may write at once, each to its
 * own `out`. */
bool write_rows(const table_layout *table, FILE *out, const document *doc, const text_block *blocks,
                bool is_first);
void write_foot(const table_layout *table, FILE *out);

#endif
