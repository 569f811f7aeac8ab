/* The command line. */
#ifndef ALPHACALC_CLI_OPTIONS_H
#define ALPHACALC_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    COMMAND_OVERVIEW, /* no command word */
    COMMAND_SOLVE,
    COMMAND_H,
    COMMAND_SWEEP,
    COMMAND_TUNE,
    COMMAND_REGIMES,
    COMMAND_CHECK,
    COMMAND_BOUNDS,
    COMMAND_COUNT
} command_id;

typedef enum {
    ARG_SCHEDULE,
    ARG_D,
    ARG_B,
    ARG_SIGMA,
    ARG_ETA,
    ARG_RANGE,
    ARG_LEVELS,
    ARG_P,
    ARG_STEPS,
    ARG_WEIGHTS,
    ARG_DURATIONS,
    ARG_STEPS_FILE,
    ARG_STEPS_COLUMN,
    ARG_TRANSITIONS,
    ARG_SPECTRUM,
    ARG_SPECTRUM_FILE,
    ARG_DATA,
    ARG_COLUMNS,
    ARG_STANDARDIZE,
    ARG_INTERCEPT,
    ARG_MOMENTUM,
    ARG_MOMENTA,
    ARG_NESTEROV,
    ARG_WEIGHT_DECAY,
    ARG_LOSS,
    ARG_METHOD,
    ARG_TOL,
    ARG_SAMPLES,
    ARG_SEED,
    ARG_CASE_COUNT, /* those above describe a case, and can be columns of --cases */
    ARG_NOISE = ARG_CASE_COUNT,
    ARG_START,
    ARG_ITERATIONS,
    ARG_THREADS,
    ARG_BUDGET,
    ARG_TARGET,
    ARG_SEPARATOR,
    ARG_HEADER,
    ARG_COUNT_COLUMN,
    ARG_MOMENTUM_COLUMN,
    ARG_NORMALIZE,
    ARG_DIGITS,
    ARG_S,
    ARG_FACTOR,
    ARG_VARY,
    ARG_CASES,
    ARG_FOR,
    ARG_ALPHA,
    ARG_CLAIM,
    ARG_IGNORE_HYPOTHESES,
    ARG_FORMAT,
    ARG_PLOT,
    ARG_HELP,
    ARG_VERSION,
    ARG_COUNT
} arg_id;

typedef enum {
    TAKES_REAL, /* these four go to the library as they are */
    TAKES_WHOLE,
    TAKES_WORD,
    TAKES_LIST,
    TAKES_TEXT /* the command itself reads it */
} arg_kind;

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a flag */
    arg_kind kind;
    unsigned commands; /* a bit for each command that takes it */
    const char *help;
} arg_spec;

typedef struct {
    const char *name;
    const char *summary;
    const char *examples;
} command_spec;

extern const arg_spec arg_specs[ARG_COUNT];
extern const command_spec command_specs[COMMAND_COUNT];

enum { MOST_AXES = 8 };

typedef struct {
    command_id command;
    const char *values[ARG_COUNT]; /* NULL if not given; "true" for a flag */
    const char *axes[MOST_AXES];   /* each --vary */
    size_t axis_count;
    char error[256];
} arguments;

/* False, with `error` set, for bad input. The result points into argv. */
bool parse_arguments(int argc, char **argv, arguments *args);

void print_help(command_id command);

/* True if all of `text` is a finite decimal. */
bool parse_number(const char *text, long double *value);

#endif
