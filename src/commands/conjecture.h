#ifndef ALPHACALC_COMMANDS_CONJECTURE_H
#define ALPHACALC_COMMANDS_CONJECTURE_H

#include "commands/command.h"

/* What `check` becomes with --rises or --falls. */
extern const command conjecture_command;

#endif
