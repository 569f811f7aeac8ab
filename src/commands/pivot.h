/* A table with a column for each value of --pivot. */
#ifndef ALPHACALC_COMMANDS_PIVOT_H
#define ALPHACALC_COMMANDS_PIVOT_H

#include "commands/sheet.h"

/* Adds it to `doc`, with a note on what it holds. BAD_INPUT, in the request's problem, if the rows
 * make no such table. */
alphacalc_status add_pivoted_table(document *doc, const sheet *rows);

#endif
