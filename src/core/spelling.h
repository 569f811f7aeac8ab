/* One value of an answer, and how people see it. */
#ifndef ALPHACALC_CORE_SPELLING_H
#define ALPHACALC_CORE_SPELLING_H

#include "core/context.h"

#include <math.h>

typedef enum {
    CELL_TEXT,
    CELL_NUMERAL, /* a number as text, with more digits than a double has */
    CELL_LIST,
    CELL_EXACT, /* an input or a count */
    CELL_TRUTH,
    CELL_VALUE, /* a result: people see the digits that its error supports */
    CELL_INDEX, /* a tail index: the same, or an upper bound if it is tiny and has few */
    CELL_ERROR  /* of a result: for people it also covers the digits left out */
} cell_kind;

typedef struct {
    cell_kind kind;
    int most_digits;
    bool is_bracket; /* a result of which only `known` is known */
    alphacalc_estimate number;
    interval known;
    const char *text;
    const double *values;
    size_t count;
} cell;

/* Each is empty for NULL or NaN. */
static inline cell text_cell(const char *text)
{
    return (cell){.kind = CELL_TEXT, .text = text};
}

static inline cell numeral_cell(const char *digits)
{
    return (cell){.kind = CELL_NUMERAL, .text = digits && *digits ? digits : NULL};
}

static inline cell list_cell(const double *values, size_t count)
{
    return (cell){.kind = CELL_LIST, .values = values, .count = count};
}

static inline cell exact_cell(double value)
{
    return (cell){.kind = CELL_EXACT, .number = {value, 0}};
}

static inline cell truth_cell(bool value)
{
    return (cell){.kind = CELL_TRUTH, .number = {value, 0}};
}

static inline cell estimate_cell(cell_kind kind, alphacalc_estimate number, int most_digits)
{
    return (cell){.kind = kind, .most_digits = most_digits, .number = number};
}

static inline bool cell_is_empty(cell value)
{
    if (value.kind <= CELL_LIST) {
        return !value.text && !value.values;
    }
    return isnan(value.number.value) || (value.kind == CELL_ERROR && isinf(value.number.value));
}

/* What machines get of a cell that holds a number. */
static inline double cell_number(cell value)
{
    return value.kind == CELL_ERROR ? value.number.error : value.number.value;
}

/* Holds the spelling of any cell but text. */
typedef struct {
    char text[144];
} spelling;

/* A long list is spelled only by its length. */
spelling spell(cell value);

#endif
