/* The figure of many rows: curves against one input, or a phase diagram of two. */
#ifndef ALPHACALC_COMMANDS_FIGURE_H
#define ALPHACALC_COMMANDS_FIGURE_H

#include "commands/arrangement.h"

/* Before any work: BAD_INPUT, in the request's problem, if --vary is known to give no figure. */
alphacalc_status figure_check(const request *job);

/* Makes the figure of the question's document, or returns BAD_INPUT in the same way. */
alphacalc_status add_figure(const question *q, const sheet *rows);

/* ---- Between its parts ---- */

typedef struct {
    arrangement plan;
    size_t x, y;        /* inputs of the sheet; `y` only in a phase diagram */
    const char **names; /* of the groups */
    const char *title;
    size_t *order; /* the rows by group, then x; none that repeats a point or has no x */
    size_t count;
} figure;

static inline double figure_coordinate(const figure *picture, size_t row, size_t input)
{
    const sheet_value *found = sheet_value_at(picture->plan.rows, row, input);
    return found ? found->value.number.value : NAN;
}

/* Why a row has no height. */
typedef enum {
    GAP_UNSTABLE,
    GAP_LIGHT,
    GAP_INACCURATE, /* with both ends of a bracket, or neither */
    GAP_OPEN_ABOVE,
    GAP_OPEN_BELOW,
    GAP_OTHER
} gap_kind;
gap_kind gap_of(cell result);

const char *input_label(const sheet_input *input);

void add_curves(const question *q, const figure *picture);

/* BAD_INPUT if it would have too many cells. */
alphacalc_status add_phases(const question *q, const figure *picture);

#endif
