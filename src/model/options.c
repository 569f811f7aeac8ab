#include "model/options.h"

#include "core/numeric.h"

#include <string.h>

static const char *const schedules[] = {"constant", "cyclic", "iid", "uniform",
                                        "markov",   "cosine", NULL};
static const char *const methods[] = {"quad", "cubature", "mc", NULL};
static const char *const losses[] = {"half_mse", "mse", NULL};
static const char *const truth_values[] = {"false", "true", "no", "yes", "0", "1", NULL};

#define WORD(list) .form = FORM_WORD, .words = (list)
#define REAL(from, to) .form = FORM_NUMBER, .low = (from), .high = (to)
#define WHOLE(from, to) REAL(from, to), .whole = true
#define LIST(from, to, length)                                                                     \
    .form = FORM_LIST, .low = (from), .high = (to), .most_rows = (length), .most_columns = 1,      \
    .most_entries = (length)
#define MATRIX(from, to, rows, columns, entries)                                                   \
    .form = FORM_MATRIX, .low = (from), .high = (to), .most_rows = (rows),                         \
    .most_columns = (columns), .most_entries = (entries)

const option_spec option_specs[OPTION_COUNT] = {
    [OPTION_SCHEDULE] = {"schedule", "constant, cyclic, iid, uniform, markov or cosine",
                         WORD(schedules)},
    [OPTION_D] = {"d", "a whole number from 1 to 1e12", WHOLE(1, 1e12)},
    [OPTION_B] = {"b", "a whole number from 1 to 1e9", WHOLE(1, 1e9)},
    [OPTION_SIGMA] = {"sigma", "a number from 1e-100 to 1e100", REAL(1e-100, 1e100)},
    [OPTION_ETA] = {"eta", "a stepsize above 0", REAL(DBL_MIN, 1e300)},
    [OPTION_RANGE] = {"range", "a number from 0 to the stepsize --eta", REAL(0, 1e300)},
    [OPTION_LEVELS] = {"levels", "a whole number from 2 to 1e6", WHOLE(2, 1e6)},
    [OPTION_P] = {"p", "a probability in (0, 1]", REAL(DBL_MIN, 1)},
    [OPTION_STEPS] = {"steps", "up to 1e6 stepsizes of 0 or more", LIST(0, 1e300, 1000000)},
    [OPTION_WEIGHTS] = {"weights", "up to 1e6 weights of 0 or more", LIST(0, 1e300, 1000000)},
    [OPTION_DURATIONS] = {"durations", "up to 1e6 whole numbers from 1 to 1e15",
                          LIST(1, 1e15, 1000000), .whole = true},
    [OPTION_TRANSITIONS] = {"transitions",
                            "a square matrix of probabilities, with up to 500 states",
                            MATRIX(0, 1, 500, 500, 250000)},
    [OPTION_SPECTRUM] = {"spectrum", "up to 10,000 eigenvalues from 0 to 1e100",
                         LIST(0, 1e100, 10000)},
    [OPTION_DATA] = {"data", "up to 1,000 columns and 1e8 cells of numbers below 1e100 in size",
                     MATRIX(-1e100, 1e100, 100000000, 1000, 100000000)},
    [OPTION_RESPONSE] = {"response", "up to 1e8 numbers below 1e100 in size",
                         LIST(-1e100, 1e100, 100000000)},
    [OPTION_STANDARDIZE] = {"standardize", "true or false", WORD(truth_values)},
    [OPTION_INTERCEPT] = {"intercept", "true or false", WORD(truth_values)},
    [OPTION_MOMENTUM] = {"momentum", "a number from 0 to 0.999", REAL(0, 0.999)},
    [OPTION_MOMENTA] = {"momenta", "up to 1e6 numbers from 0 to 0.999", LIST(0, 0.999, 1000000)},
    [OPTION_NESTEROV] = {"nesterov", "true or false", WORD(truth_values)},
    [OPTION_WEIGHT_DECAY] = {"weight_decay", "a number from 0 to 1e100", REAL(0, 1e100)},
    [OPTION_LOSS] = {"loss", "half_mse or mse", WORD(losses)},
    [OPTION_NOISE] = {"noise", "a standard deviation from 0 to 1e100", REAL(0, 1e100)},
    [OPTION_START] = {"start", "a distance from 0 to 1e100", REAL(0, 1e100)},
    [OPTION_ITERATIONS] = {"iterations", "a whole number from 0 to 1e15", WHOLE(0, 1e15)},
    [OPTION_METHOD] = {"method", "quad, cubature or mc", WORD(methods)},
    [OPTION_TOL] = {"tol", "a relative accuracy above 0 and below 1", REAL(DBL_MIN, 1 - ROUNDOFF)},
    [OPTION_SAMPLES] = {"samples", "a whole number from 1 to 1e12", WHOLE(1, 1e12)},
    [OPTION_BUDGET] = {"budget", "a number of seconds above 0", REAL(DBL_MIN, 1e9)},
    [OPTION_SEED] = {"seed", "a whole number from 0 to 2^64 - 1", .form = FORM_SEED},
    [OPTION_THREADS] = {"threads", "a whole number from 1 to 1024", WHOLE(1, 1024)},
};

const char *option_flag(option_id id)
{
    return id == OPTION_WEIGHT_DECAY ? "weight-decay" : option_specs[id].name;
}

option_id option_named(const char *name)
{
    option_id id = 0;
    while (id < OPTION_COUNT &&
           (*name != *option_specs[id].name ||
            (strcmp(name, option_specs[id].name) != 0 && strcmp(name, option_flag(id)) != 0))) {
        id++;
    }
    return id;
}

/* strcasecmp follows the locale, and in a Turkish one "IID" is not "iid". */
static bool spells(const char *text, const char *lower_case)
{
    while (*lower_case && (*text == *lower_case || (*text | 0x20) == *lower_case)) {
        text++;
        lower_case++;
    }
    return *text == '\0' && *lower_case == '\0';
}

int option_word(option_id id, const char *word)
{
    const char *const *words = option_specs[id].words;
    for (int i = 0; words[i]; i++) {
        if (spells(word, words[i])) {
            return words == truth_values ? i % 2 : i;
        }
    }
    return -1;
}
