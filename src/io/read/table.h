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
    file_shape shape;
    layout layout;
    size_t width;
    char **names; /* "" for a column that has none */
    const row *row;
    size_t comments;       /* that were skipped among the rows */
    size_t long_row;       /* the line of the first row that spans several, or 0 */
    bool row_is_pending;   /* the first row has been read, and not yet given */
    bool caller_says_line; /* so the fault of a cell starts at its column */
    bool has_title, has_label, saw_decimal_comma, saw_truth_value;
    bool may_be_libsvm, may_be_json;
} input_table;

/* Call table_close() whatever the outcome. */
bool table_open(input_table *table, const char *path, const read_options *options, file_shape shape,
                read_report *report);

/* The same in two halves, between which the rows can be previewed. `known` is as for
 * layout_find(). */
bool table_judge(input_table *table, const char *path, const read_options *options,
                 file_shape shape, const name_list *known, read_report *report);
bool table_start(input_table *table);

/* Adds to a fault what the layout suggests as its cause. */
void table_explain(const input_table *table);

/* Does the same, and returns the report's status. */
alphacalc_status table_close(input_table *table);

/* Moves `row` on. At the end or at a fault it returns false; table_ended() tells which. */
bool table_next(input_table *table);
bool table_ended(const input_table *table);

/* Whether the row has a cell for each column, and no more. */
bool table_row_fits(const input_table *table);

/* Makes a decimal comma in `text`, which is part or all of a cell, a point. False if `text` is a
 * number whose mark is in doubt. */
bool table_settle_mark(input_table *table, size_t column, char *text);

/* The number in a cell of the row, whose text is then a plain decimal; NaN if it is missing. */
bool table_number(input_table *table, size_t column, double *value);

/* Faults of the whole file, and of a cell of the row. All return false. */
#define table_fault(table, ...) report_fault((table)->report, (table)->name, 0, __VA_ARGS__)
#define table_no_memory(table) report_no_memory((table)->report, (table)->name)
__attribute__((format(printf, 3, 4))) bool table_cell_fault(const input_table *table, size_t column,
                                                            const char *format, ...);

/* Starts the report afresh, after the file's name. */
#define table_say(table, ...)                                                                      \
    ((void)table_fault(table, __VA_ARGS__), (table)->report->status = ALPHACALC_OK)

/* Appends what was assumed about the layout. */
void table_say_layout(const input_table *table);

/* ---- Columns (columns.c) ---- */

/* The column with this name or else this position, counted from 1; NO_COLUMN if there is none or
 * the name is used twice. `option` is what asked for it. */
size_t table_find(const input_table *table, const char *name, const char *option);

typedef bool column_test(const input_table *table, size_t column);

/* Whether the header marks the column as row labels, as those of pandas and R do. */
bool table_is_index(const input_table *table, size_t column);
bool table_is_numeric(const input_table *table, size_t column);

/* A count of columns, and as many of them as a message names. Zeroed, it is empty. */
enum { MOST_NAMED = 12 };
typedef struct {
    size_t count, first[MOST_NAMED];
} column_set;

void column_set_add(column_set *set, size_t column);

/* Those that pass the test; all, if it is NULL. */
column_set table_columns(const input_table *table, column_test *test);

/* These append names, or else positions, to the report. The last says nothing of an empty set, and
 * puts the final word of `before` in the plural for several columns. */
void table_say_column(const input_table *table, const char *before, size_t column,
                      const char *after);
void table_say_names(const input_table *table, const column_set *set);
void table_say_set(const input_table *table, const char *before, const column_set *set,
                   const char *after);

#endif
