/* Standard error: messages, progress, and the exit codes that go with them. */
#ifndef ALPHACALC_CLI_CONSOLE_H
#define ALPHACALC_CLI_CONSOLE_H

#include "alphacalc/alphacalc.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef enum {
    EXIT_ANSWERED = 0,
    EXIT_VIOLATED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_INACCURATE = 3, /* also when memory runs out */
    EXIT_UNWRITTEN = 4
} exit_code;

/* Prints a line and returns `code`. */
__attribute__((format(printf, 2, 3))) exit_code complain(exit_code code, const char *format, ...);

exit_code exit_code_of(alphacalc_status status);

/* Returns `memory`, or ends the program if it is NULL. */
__attribute__((returns_nonnull)) void *must_have(void *memory);

/* A bar, if standard error is a terminal and the work lasts. NaN means an unknown fraction. */
void show_progress(double fraction);
void clear_progress(void);

#endif
