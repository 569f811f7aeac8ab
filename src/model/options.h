/* The one table of options. The checks of values, the command's parser, its help, its completion
 * and its man page all come from it. */
#ifndef ALPHACALC_MODEL_OPTIONS_H
#define ALPHACALC_MODEL_OPTIONS_H

#include "alphacalc/alphacalc.h"

#include <stdbool.h>

/* In the order of the columns of the output. */
typedef enum {
    OPTION_SCHEDULE,
    OPTION_D,
    OPTION_B,
    OPTION_SIGMA,
    OPTION_ETA,
    OPTION_RANGE,
    OPTION_LEVELS,
    OPTION_P,
    OPTION_STRIDE,
    OPTION_STEPS,
    OPTION_WEIGHTS,
    OPTION_DURATIONS,
    OPTION_STEPS_FILE,
    OPTION_STEPS_COLUMN,
    OPTION_COUNT_COLUMN,
    OPTION_MOMENTUM_COLUMN,
    OPTION_TRANSITIONS,
    OPTION_TRANSITIONS_FILE,
    OPTION_NORMALIZE,
    OPTION_CURVATURES,
    OPTION_SPECTRUM,
    OPTION_SPECTRUM_FILE,
    OPTION_DATA,
    OPTION_DATA_FILE,
    OPTION_RESPONSE, /* the target of each row of the data */
    OPTION_COLUMNS,
    OPTION_TARGET,
    OPTION_STANDARDIZE,
    OPTION_INTERCEPT,
    OPTION_SEPARATOR,
    OPTION_HEADER,
    OPTION_MOMENTUM,
    OPTION_MOMENTA,
    OPTION_NESTEROV,
    OPTION_WEIGHT_DECAY,
    OPTION_LOSS,
    OPTION_METHOD,
    OPTION_TOL,
    OPTION_SAMPLES,
    OPTION_SEED,
    OPTION_NOISE,
    OPTION_START,
    OPTION_ITERATIONS,
    OPTION_ABOVE,
    OPTION_SPIKE,
    OPTION_INPUT_COUNT, /* those above are the inputs that an answer repeats */
    OPTION_BUDGET = OPTION_INPUT_COUNT,
    OPTION_THREADS,
    OPTION_DIGITS,
    OPTION_S,
    OPTION_FACTOR,
    OPTION_VARY,
    OPTION_CASES,
    OPTION_FOR,
    OPTION_ALPHA,
    OPTION_CLAIM,
    OPTION_IGNORE_HYPOTHESES,
    OPTION_RISES,
    OPTION_FALLS,
    OPTION_PROVE,
    OPTION_FORMAT,
    OPTION_PIVOT,
    OPTION_SHOW,
    OPTION_ROUND,
    OPTION_PLOT,
    OPTION_TITLE,
    OPTION_SIZE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} option_id;

typedef enum {
    SCHEDULE_CONSTANT,
    SCHEDULE_CYCLIC,
    SCHEDULE_IID,
    SCHEDULE_UNIFORM,
    SCHEDULE_MARKOV,
    SCHEDULE_COSINE,
    SCHEDULE_WALK
} schedule_kind;

enum { SCHEDULE_KINDS = SCHEDULE_WALK + 1 };

typedef enum { METHOD_QUAD, METHOD_CUBATURE, METHOD_MC } method_kind;

typedef enum { LOSS_HALF_MSE, LOSS_MSE } loss_kind;

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_LATEX, FORMAT_MARKDOWN } format_kind;

/* A FORM_TEXT is checked by what uses it. A FORM_FILE is the path that other options were read
 * from. */
typedef enum {
    FORM_WORD,
    FORM_NUMBER,
    FORM_SEED,
    FORM_LIST,
    FORM_MATRIX,
    FORM_TEXT,
    FORM_FILE
} option_form;

/* A command takes whole groups, and names the other options that it takes. */
typedef enum {
    GROUP_FEATURES,
    GROUP_OWN_DATA,
    GROUP_OPTIMIZER,
    GROUP_STEPSIZES,
    GROUP_FILES,
    GROUP_ACCURACY,
    GROUP_QUESTION,
    GROUP_OUTPUT,
    GROUP_COUNT
} option_group;

typedef struct {
    const char *name;
    const char *accepts;      /* completes "--name takes ..." */
    const char *const *words; /* in the order of the enum, then NULL */
    double low, high;         /* of a number, or of each entry */
    size_t most_rows, most_columns, most_entries;

    alphacalc_option shown; /* an option without `help` is not on the command line */
    const char *symbol;     /* the head of its column, if not its name */
    const char *label;      /* of its axis in a figure, if not its name */
    const char *column;     /* its name in CSV, if its own is a label in --cases */
    option_form form;
    option_group group;
    option_id guides; /* the FORM_FILE whose reading it directs, or 0 */
    bool whole;
    bool per_run;   /* it is one for all rows, so neither varied nor read from --cases */
    bool moves_eta; /* the default stepsize depends on it */
    bool may_label; /* in --cases, a cell that is none of its words is a label */
} option_spec;

extern const option_spec option_specs[OPTION_COUNT];

/* Its name on the command line, where a hyphen stands for an underscore. */
const char *option_flag(option_id id);

/* By either name. OPTION_COUNT if there is no such option. A matrix comes before its file. */
option_id option_named(const char *name);

/* Whether it is true or false. */
bool option_is_switch(option_id id);

/* The position of a word among those an option accepts, in any letter case, or -1. */
int option_word(option_id id, const char *word);

#endif
