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

/* What a cell is to its row. */
typedef enum {
    ROLE_RESULT,
    ROLE_LOW, /* the ends of a bracket, which are rounded outwards */
    ROLE_HIGH,
    ROLE_ERRORS,  /* of the series before it */
    ROLE_INPUT,   /* that is only repeated */
    ROLE_SETTING, /* an input that may tell rows apart */
    ROLE_LABEL    /* a column of --cases that is no option */
} cell_role;

typedef struct {
    cell_kind kind;
    cell_role role;
    int most_digits;
    bool is_bracket; /* a result of which only `known` is known */
    bool is_spelled; /* in CSV too */
    bool is_alone;   /* its error is not shown, so it is good to a unit of its last digit */
    alphacalc_estimate number;
    interval known;
    const char *text;
    const char *remark; /* the status of a row that does not show it, if that is not ok */
    const double *values;
    const double *errors; /* of a series */
    size_t count;
} cell;

static inline cell in_role(cell_role role, cell value)
{
    value.role = role;
    return value;
}

static inline bool role_is_input(cell_role role)
{
    return role >= ROLE_INPUT;
}

static inline bool role_is_end(cell_role role)
{
    return role == ROLE_LOW || role == ROLE_HIGH;
}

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

/* An end of a bracket; empty if it is infinite. */
static inline cell end_cell(cell_role role, double end)
{
    return in_role(role,
                   estimate_cell(CELL_VALUE, (alphacalc_estimate){isinf(end) ? NAN : end, 0}, 0));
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

/* One value of a series. */
cell cell_of_series(cell series, size_t index);

/* Holds the spelling of any cell but text. */
typedef struct {
    char text[144];
} spelling;

/* A long list is spelled only by its length. */
spelling spell(cell value);

#endif
