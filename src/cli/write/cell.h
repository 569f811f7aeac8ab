/* One value of the output, and its spelling. */
#ifndef ALPHACALC_CLI_WRITE_CELL_H
#define ALPHACALC_CLI_WRITE_CELL_H

#include "alphacalc/alphacalc.h"

#include <stdbool.h>

typedef enum {
    CELL_NONE,
    CELL_TEXT,
    CELL_NUMERAL, /* a number as text, with more digits than a double has */
    CELL_EXACT,   /* an input or a count */
    CELL_TRUTH,
    CELL_LIST,
    CELL_VALUE, /* a result: people see the digits that its error supports */
    CELL_INDEX, /* a tail index: the same, or an upper bound if it is tiny and has few */
    CELL_ERROR  /* of a result: for people it also covers the digits left out */
} cell_kind;

typedef struct {
    cell_kind kind;
    int most_digits;
    alphacalc_estimate number;
    const char *text;
    const double *values;
    size_t count;
} cell;

/* Each is CELL_NONE for NULL or NaN. */
cell text_cell(const char *text);
cell exact_cell(double value);
cell result_cell(cell_kind kind, alphacalc_estimate result, int most_digits);
cell truth_cell(bool value);

/* Correctly rounded digits, which may be empty; and half a unit in their last place. */
cell numeral_cell(const char *digits);
cell numeral_error_cell(const char *digits);

/* Holds the spelling of any cell but text and lists. */
typedef struct {
    char text[144];
} spelling;

/* For people. A list is spelled only by its length. */
spelling spell(cell value);

/* The shortest decimal that reads back as the same double. */
spelling spell_exact(double value);

#endif
