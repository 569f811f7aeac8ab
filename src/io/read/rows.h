/* The rows of a file, one at a time. CSV is read in memory bounded by the longest row. */
#ifndef ALPHACALC_IO_READ_ROWS_H
#define ALPHACALC_IO_READ_ROWS_H

#include "io/read/files.h"

typedef struct row_reader row_reader;

typedef struct {
    char **cells; /* without quotes or the spaces around them; the caller may change them */
    size_t count;
    size_t extent; /* the count without the empty cells at the end; at least 1 */
    size_t line;   /* in JSON, the number of the record */
    bool starts_quoted;
    bool is_comment;  /* it began with "# ", which is left out */
    bool spans_lines; /* a quoted cell has a line break in it */
} row;

/* JSON has no separator, title or doubt about its header. */
typedef enum { ROWS_CSV, ROWS_JSON, ROWS_NAMED_JSON } row_format;

/* `name` is what messages call the file, and must outlive the reader. NULL on failure. */
row_reader *rows_open(const char *path, const char *name, read_report *report);
void rows_close(row_reader *reader); /* accepts NULL */
row_format rows_format(const row_reader *reader);

/* The start of the text, until rows_start(). */
const char *rows_head(const row_reader *reader);

/* Each goes back to the first line. A preview ends after PREVIEW_ROWS rows or a megabyte, and can
 * be repeated, even on a pipe; rows_start() then reads the whole file, once. The separator ' '
 * stands for any run of spaces and tabs. */
enum { PREVIEW_ROWS = 200 };
void rows_preview(row_reader *reader, char separator);
void rows_start(row_reader *reader, char separator);

/* The next row that is not empty, valid until the next call. NULL at the end or at a fault. */
const row *rows_next(row_reader *reader);

/* Whether the rows ended at a fault, which is then put in the report. */
bool rows_failed(const row_reader *reader, read_report *report);

/* The share of the file that has been read, or NaN if its size is unknown. */
double rows_progress(const row_reader *reader);

#endif
