/* The files that options name. Nothing here prints, or depends on the locale. */
#ifndef ALPHACALC_IO_READ_FILES_H
#define ALPHACALC_IO_READ_FILES_H

#include "alphacalc/alphacalc.h"

#include <stdbool.h>

/* What the user has said about the files. Each text is that of the option of the same name, and is
 * checked by the reader; NULL leaves the matter to be judged. A reader ignores what is not its own.
 */
typedef struct {
    const char *separator; /* comma, semicolon, tab, space, or one punctuation mark */
    const char *header;    /* yes or no */
    const char *steps_column, *momentum_column;
    const char *count_column; /* "none" takes each row as one step */
    const char *columns, *target;
    bool normalize; /* scale each row of the transitions to sum to 1 */
    bool exact;     /* pass stepsizes and transitions on as the decimals that the file holds */
} read_options;

/* Why a read failed, with the file, line and column; or, on success, a sentence on what was read
 * (empty if there is nothing to say). */
typedef struct {
    char text[2048];
    alphacalc_status status; /* OK, BAD_INPUT or NO_MEMORY, as the reader returned */
} read_report;

/* Each reads `path` ("-" is standard input) into options of the problem. */

/* Sets "steps"; "durations" if the steps were logged with gaps; "momenta" if asked to. */
alphacalc_status read_steps(alphacalc_problem *problem, const char *path,
                            const read_options *options, read_report *report);
alphacalc_status read_transitions(alphacalc_problem *problem, const char *path,
                                  const read_options *options, read_report *report);
alphacalc_status read_spectrum(alphacalc_problem *problem, const char *path,
                               const read_options *options, read_report *report);

/* Sets "data", and "response" to the target's values. Set "standardize" first, so that the report
 * can name the columns that it loses. */
alphacalc_status read_data(alphacalc_problem *problem, const char *path,
                           const read_options *options, read_report *report);

/* A --cases file, read a row at a time in constant memory. */
typedef struct case_file case_file;

typedef struct {
    size_t line;
    const char *fault; /* why the row can't be used, without its line; or NULL */
    /* One for each of the names given to cases_open: NULL if the cell is empty or the column is
     * absent. Decimal commas have become points, and a list is separated by spaces. */
    const char *const *cells;
    const char *const *labels; /* one for each label column, as written; never NULL */
} case_row;

/* `names` are the columns to look for, and `numeric` says which of them hold numbers; both must
 * outlive the file. On success the report names the other columns, which are labels. So is
 * "loss", unless it holds one of that option's words. NULL on failure, with the status in the
 * report. */
case_file *cases_open(const char *path, const read_options *options, const char *const *names,
                      const bool *numeric, size_t count, read_report *report);
bool cases_has_column(const case_file *file, size_t name);

/* The label columns, from left to right. A name may be empty or repeated. */
size_t cases_label_count(const case_file *file);
const char *cases_label_name(const case_file *file, size_t label);

/* The next row, valid until the next call. False at the end of the file, where the report's status
 * tells whether all of it could be read. */
bool cases_next(case_file *file, case_row *result, read_report *report);

/* The share of the file that has been read, or NaN if its size is unknown. */
double cases_progress(const case_file *file);
void cases_close(case_file *file);

#endif
