/* The files that options name. */
#ifndef ALPHACALC_IO_READ_FILES_H
#define ALPHACALC_IO_READ_FILES_H

#include "alphacalc/alphacalc.h"

#include <stdbool.h>

/* Why a read failed, with the file, line and column; or, on success, a sentence on what was read
 * (empty if there is nothing to say). */
typedef struct {
    char text[1024];
} read_report;

/* Each reads `path` ("-" is standard input) into options of the problem, and returns false for bad
 * input. With `exact`, numbers are passed on as the decimals that the file holds. */

/* Sets "steps", and "durations" if the steps were logged unevenly. `column` may be NULL. */
bool read_steps(alphacalc_problem *problem, const char *path, const char *column, bool exact,
                read_report *report);
bool read_transitions(alphacalc_problem *problem, const char *path, bool exact,
                      read_report *report);
bool read_spectrum(alphacalc_problem *problem, const char *path, read_report *report);

/* Sets "data". `columns` is the text of --columns, or NULL for all. */
bool read_data(alphacalc_problem *problem, const char *path, const char *columns,
               read_report *report);

/* A --cases file, read a row at a time in constant memory. */
typedef struct case_file case_file;

typedef struct {
    size_t line;
    const char *fault; /* why the row can't be used, without its line; or NULL */
    /* One for each of the names given to cases_open: NULL if the cell is empty or the column is
     * absent. Decimal commas have become points, and a list is separated by spaces. */
    const char *const *cells;
} case_row;

/* `names` are the columns to look for, and `numeric` says which of them hold numbers; both must
 * outlive the file. On success the report names the other columns, which are ignored. */
case_file *cases_open(const char *path, const char *const *names, const bool *numeric, size_t count,
                      read_report *report);
bool cases_has_column(const case_file *file, size_t name);

/* The next row, valid until the next call. False at the end of the file, where the report is
 * empty unless the file could not be read to its end. */
bool cases_next(case_file *file, case_row *result, read_report *report);

/* The share of the file that has been read, or NaN if its size is unknown. */
double cases_progress(const case_file *file);
void cases_close(case_file *file);

#endif
