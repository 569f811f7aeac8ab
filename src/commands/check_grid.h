/* The settings on which `check` tries the claims, unless it is given others. */
#ifndef ALPHACALC_COMMANDS_CHECK_GRID_H
#define ALPHACALC_COMMANDS_CHECK_GRID_H

#include "commands/grid.h"

size_t check_grid_size(void);
size_t check_grid_row(size_t index, assignment changes[MOST_AXES]);

#endif
