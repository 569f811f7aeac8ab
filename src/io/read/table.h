/* A file as named columns of cells. Whatever returns false has put the cause in the report. */
#ifndef ALPHACALC_IO_READ_TABLE_H
#define ALPHACALC_IO_READ_TABLE_H

#include "io/read/layout.h"
#include "io/read/report.h"

#include <stdint.h>

#define NO_COLUMN SIZE_MAX

typedef struct {
    const char *name; /* of the file, for messages */
    const read_options *options;
    read_report *report;
    row_reader *rows;
    layout layout;
    size_t width;
    char **names; /* "" for a column that has none */
    const row *row;
    bool row_is_pending;   /* the first row has been read, and not yet given */
    bool caller_says_line; /* so the fault of a cell starts at its column */
    bool has_title, saw_decimal_comma;
} input_table;

/* `names` are as for layout_find(). Call table_close() whatever the outcome. */
bool table_open(input_table *table, const char *path, const read_options *options, file_shape shape,
                const char *const *names, size_t count, read_report *report);
void table_close(input_table *table);

/* Moves `row` on. At the end or at a fault it returns false; table_ended() tells which. */
bool table_next(input_table *table);
bool table_ended(const input_table *table);

/* Whether the row has a cell for each column, and no more. */
bool table_row_fits(const input_table *table);

/* Makes a decimal comma in `text`, which is part or all of a cell, a point. False if `text` is a
 * number whose mark is in doubt. */
bool table_settle_mark(input_table *table, size_t column, char *text);

/* The number in a cell of the row, whose text then has a point; NaN if it is missing. */
bool table_number(input_table *table, size_t column, double *value);

/* The column with this name or else this position, counted from 1; NO_COLUMN if there is none or
 * the name is used twice. `option` is what asked for it. */
size_t table_find(const input_table *table, const char *name, const char *option);

/* Whether the header marks the column as row labels, as those of pandas and R do. */
bool table_is_index(const input_table *table, size_t column);
bool table_is_numeric(const input_table *table, size_t column);

/* Faults of the whole file, and of a cell of the row. Both return false. */
#define table_fault(table, ...) report_fault((table)->report, (table)->name, 0, __VA_ARGS__)
#define table_no_memory(table) report_no_memory((table)->report, (table)->name)
__attribute__((format(printf, 3, 4))) bool table_cell_fault(const input_table *table, size_t column,
                                                            const char *format, ...);

/* Starts the report afresh, after the file's name. */
#define table_say(table, ...)                                                                      \
    ((void)table_fault(table, __VA_ARGS__), (table)->report->status = ALPHACALC_OK)

/* These append to the report: a column's name or position; those of the columns that pass a test
 * (all, if it is NULL); and what was assumed about the layout. */
typedef bool column_test(const input_table *table, size_t column);
void table_say_column(const input_table *table, size_t column);
void table_say_columns(const input_table *table, column_test *test);
void table_say_layout(const input_table *table);

/* The same for `count` columns, of which the first few are named. */
void table_say_these(const input_table *table, const size_t *columns, size_t count);

/* How many columns pass the test. *first is the first of them, or NO_COLUMN. */
size_t table_count_columns(const input_table *table, column_test *test, size_t *first);

/* Whether the library took what was read. */
bool table_accepted(const input_table *table, alphacalc_problem *problem, alphacalc_status status);

#endif
