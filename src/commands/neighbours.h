/* Pairs each row with those just before it along NAME, in which all else is the same. */
#ifndef ALPHACALC_COMMANDS_NEIGHBOURS_H
#define ALPHACALC_COMMANDS_NEIGHBOURS_H

#include "commands/command.h"

/* An option, or a column of --cases that is only a label. */
typedef struct {
    const char *name;
    option_id option; /* OPTION_COUNT for a label */
    size_t label;
} direction;

/* Must start as zeros, and stay where it is. */
typedef struct {
    direction along;
    document memory; /* of the rows of --cases that have been seen */
    void *latest;    /* a tree of the last row of each group */
    const question *first;
    const char *first_value;
    bool differs[OPTION_COUNT]; /* among them, besides NAME */
    bool has_two_values;
    size_t alone;                     /* rows of --cases that are in no pair */
    size_t ranks[SCHEDULE_KINDS + 1]; /* by first appearance, from 1 */
    size_t ranked;
} neighbours;

/* BAD_INPUT, with the cause, if the option `asks` does not name something that varies. */
alphacalc_status neighbours_open(neighbours *self, const request *job, option_id asks);
void neighbours_close(neighbours *self);

/* For each row in turn. The list of the rows before it, in its memory and not yet posed; or NULL.
 */
question *neighbours_before(neighbours *self, const question *row);

/* What a row sets an option or the label to; "" if it leaves it out. */
const char *row_value(const question *row, option_id id, document *doc);
const char *direction_value(const direction *along, const question *row, document *doc);

/* Whether they set an option to different values, however those are spelled. */
bool rows_differ(const question *first, const question *second, option_id id, document *doc);

#endif
