/* The settings on which `check` tries the claims, unless it is given others. */
#ifndef ALPHACALC_CLI_COMMANDS_CHECK_GRID_H
#define ALPHACALC_CLI_COMMANDS_CHECK_GRID_H

#include "alphacalc/alphacalc.h"

size_t check_grid_size(void);
alphacalc_status check_grid_set(size_t index, alphacalc_problem *problem);

#endif
