/* Rows that are kept for a pivoted table or a figure: of each, only the inputs that may tell it
 * from the others, and the results to show. */
#ifndef ALPHACALC_COMMANDS_SHEET_H
#define ALPHACALC_COMMANDS_SHEET_H

#include "commands/command.h"

enum { MOST_KEPT_ROWS = 250000 };

typedef struct {
    const char *key, *title;
    size_t place; /* among the columns of a row */
    option_id id; /* or OPTION_COUNT */
    bool is_label, is_pivot, is_shown, is_numeric;
    bool has_gaps; /* some row has no use for it */
    void *tree;    /* of its values */
    size_t count;  /* of those */
} sheet_input;

/* Rows with equal values share one. */
typedef struct {
    cell value;
    size_t number; /* from 1 */
} sheet_value;

typedef struct {
    const char *key, *title;
    size_t place;
    bool has_error; /* shown in the column after it */
} sheet_result;

typedef struct {
    const request *job;
    document *memory;
    sheet_input *inputs;
    sheet_result *results;
    size_t input_count, result_count;
    bool shows_inputs; /* --show names some */
    size_t count, room;
    bool has_overflowed;
    size_t *places; /* of each row: its line of --cases, or its number */
    const sheet_value **values;
    cell *cells;
} sheet;

/* For rows with the columns of `any_row`. `memory` must outlive it. BAD_INPUT, in the request's
 * problem, if --pivot or --show does not fit them. Close it either way. */
alphacalc_status sheet_open(sheet *rows, const request *job, document *memory,
                            const record *any_row);
void sheet_close(sheet *rows);

/* Keeps the rows of the question's table. */
void sheet_add(sheet *rows, const question *q);

/* NULL if the row has no use for the input, as a constant schedule has none for R. */
static inline const sheet_value *sheet_value_at(const sheet *rows, size_t row, size_t input)
{
    return rows->values[row * rows->input_count + input];
}

/* With the row's status as its remark, if that is not ok. */
static inline cell sheet_cell_at(const sheet *rows, size_t row, size_t result)
{
    return rows->cells[row * rows->result_count + result];
}

#endif
