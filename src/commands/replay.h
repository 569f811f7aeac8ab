#ifndef ALPHACALC_COMMANDS_REPLAY_H
#define ALPHACALC_COMMANDS_REPLAY_H

#include "commands/neighbours.h"

/* A line for a POSIX shell that checks the conjecture on two posed rows alone. NULL if an input has
 * no form there, as a table that was given as an array. */
const char *replay_command(document *doc, const direction *along, option_id asks,
                           const question *const rows[2]);

#endif
