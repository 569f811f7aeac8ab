/* The command line, parsed by the library's table of options. */
#ifndef ALPHACALC_CLI_ARGUMENTS_H
#define ALPHACALC_CLI_ARGUMENTS_H

#include "alphacalc/alphacalc.h"

#include <stdbool.h>

typedef struct {
    const alphacalc_command *command;
    /* One for each of alphacalc_option_at(NULL, ...): NULL if not given, and "true" for a switch.
     */
    char **values;
    size_t count;
    char error[256];
} arguments;

/* False, with `error` set, for bad input. Free the result either way. */
bool parse_arguments(int argc, char **argv, arguments *args);
void free_arguments(arguments *args);

/* NULL if it is not given. */
const char *argument(const arguments *args, const char *name);

void print_help(const alphacalc_command *command);

#endif
