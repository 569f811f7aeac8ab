/* Where each row of a sheet belongs: in a group, which is a table's column or a figure's curve, and
 * on a line, which is a table's row or a point along x. */
#ifndef ALPHACALC_COMMANDS_ARRANGEMENT_H
#define ALPHACALC_COMMANDS_ARRANGEMENT_H

#include "commands/sheet.h"

/* Parts are numbered as they first appear. */
typedef struct {
    size_t *of_row;
    size_t count;
} partition;

typedef enum {
    USE_NONE,
    USE_FIXED,    /* it is the same in every row */
    USE_GROUPS,   /* it tells groups apart */
    USE_OF_GROUP, /* it has one value in each group */
    USE_LINES,
    USE_OF_LINE
} input_use;

typedef struct {
    const sheet *rows;
    document *doc;
    partition groups, lines;
    input_use *uses;
} arrangement;

/* The pivot makes the groups, and in a figure so does whatever can't be an axis. False if memory
 * runs out. */
bool arrange(arrangement *plan, const sheet *rows, document *doc, bool is_figure);

/* For each part, a row that has the input's value, or else any of its rows. NULL without memory. */
size_t *witnesses(const arrangement *plan, partition parts, size_t input);

/* Such as "K = 2" or "markov"; with `as_tex`, for a figure. */
const char *spell_setting(const arrangement *plan, size_t row, size_t input, bool as_tex);

/* The inputs that all rows share, but for the options in `left_out`, which may be NULL. */
const char *spell_shared(const arrangement *plan, const bool *left_out, bool as_tex);

/* What sets each group apart; "" if there is nothing. NULL without memory. */
const char **name_groups(const arrangement *plan, bool as_tex);

/* BAD_INPUT, in the request's problem, for two rows of one group on one line. */
alphacalc_status refuse_collision(const arrangement *plan, size_t first, size_t second,
                                  bool is_figure);

#endif
