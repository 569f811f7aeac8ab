/* The options of a problem: their names, and what each accepts. */
#ifndef ALPHACALC_MODEL_OPTIONS_H
#define ALPHACALC_MODEL_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    OPTION_SCHEDULE,
    OPTION_D,
    OPTION_B,
    OPTION_SIGMA,
    OPTION_ETA,
    OPTION_RANGE,
    OPTION_LEVELS,
    OPTION_P,
    OPTION_STEPS,
    OPTION_WEIGHTS,
    OPTION_DURATIONS,
    OPTION_TRANSITIONS,
    OPTION_SPECTRUM,
    OPTION_DATA,
    OPTION_RESPONSE, /* the target of each row of the data */
    OPTION_STANDARDIZE,
    OPTION_INTERCEPT,
    OPTION_MOMENTUM,
    OPTION_MOMENTA,
    OPTION_NESTEROV,
    OPTION_WEIGHT_DECAY,
    OPTION_LOSS,
    OPTION_NOISE,
    OPTION_START,
    OPTION_ITERATIONS,
    OPTION_METHOD,
    OPTION_TOL,
    OPTION_SAMPLES,
    OPTION_BUDGET,
    OPTION_SEED,
    OPTION_THREADS,
    OPTION_COUNT
} option_id;

typedef enum {
    SCHEDULE_CONSTANT,
    SCHEDULE_CYCLIC,
    SCHEDULE_IID,
    SCHEDULE_UNIFORM,
    SCHEDULE_MARKOV,
    SCHEDULE_COSINE
} schedule_kind;

typedef enum { METHOD_QUAD, METHOD_CUBATURE, METHOD_MC } method_kind;

typedef enum { LOSS_HALF_MSE, LOSS_MSE } loss_kind;

typedef enum { FORM_WORD, FORM_NUMBER, FORM_SEED, FORM_LIST, FORM_MATRIX } option_form;

typedef struct {
    const char *name;
    const char *accepts;      /* completes "--name takes ..." */
    const char *const *words; /* FORM_WORD: in the order of the enum, then NULL */
    double low, high;         /* of a number, or of each entry */
    size_t most_rows, most_columns, most_entries;
    option_form form;
    bool whole;
} option_spec;

extern const option_spec option_specs[OPTION_COUNT];

/* Its name on the command line, where a hyphen stands for an underscore. */
const char *option_flag(option_id id);

/* By either name. OPTION_COUNT if there is no such option. */
option_id option_named(const char *name);

/* The position of a word among those an option accepts, in any letter case, or -1. */
int option_word(option_id id, const char *word);

#endif
