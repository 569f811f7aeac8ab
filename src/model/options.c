#include "model/options.h"

#include "core/numeric.h"

#include <string.h>

static const char *const schedules[] = {"constant", "cyclic", "iid", "uniform",
                                        "markov",   "cosine", NULL};
static const char *const methods[] = {"quad", "cubature", "mc", NULL};
static const char *const losses[] = {"half_mse", "mse", NULL};
static const char *const formats[] = {"table", "csv", "json", "latex", "markdown", NULL};
static const char *const tunable[] = {"eta", "range", "p", "b", NULL};
static const char *const separators[] = {"comma", "semicolon", "tab", "space", NULL};
static const char *const yes_or_no[] = {"yes", "no", NULL};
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
#define TEXT .form = FORM_TEXT
#define SWITCH "true or false", WORD(truth_values)
#define HELP(in, value, text) .group = GROUP_##in, .value_name = (value), .help = (text)

const option_spec option_specs[OPTION_COUNT] = {
    [OPTION_SCHEDULE] = {"schedule", "constant, cyclic, iid, uniform, markov or cosine",
                         WORD(schedules),
                         HELP(STEPSIZES, "NAME",
                              "constant (default), cyclic, iid, uniform, markov or cosine")},
    [OPTION_D] = {"d", "a whole number from 1 to 1e12", WHOLE(1, 1e12),
                  HELP(FEATURES, "N", "dimension (required)"), .label = "dimension d",
                  .moves_eta = true},
    [OPTION_B] = {"b", "a whole number from 1 to 1e9", WHOLE(1, 1e9),
                  HELP(FEATURES, "N", "batch size (required)"), .label = "batch size b",
                  .moves_eta = true},
    [OPTION_SIGMA] = {"sigma", "a number from 1e-100 to 1e100", REAL(1e-100, 1e100),
                      HELP(FEATURES, "X", "standard deviation of a feature (default 1)"),
                      .symbol = "σ", .label = "feature scale σ", .moves_eta = true},
    [OPTION_ETA] = {"eta", "a stepsize above 0", REAL(DBL_MIN, 1e300),
                    HELP(STEPSIZES, "X", "mean stepsize (default 0.9 of the one with alpha = 2)"),
                    .symbol = "η", .label = "mean stepsize η"},
    [OPTION_RANGE] = {"range", "a number from 0 to the stepsize --eta", REAL(0, 1e300),
                      HELP(STEPSIZES, "R", "stepsizes run from eta - R to eta + R (default eta/4)"),
                      .symbol = "R", .label = "range R"},
    [OPTION_LEVELS] = {"levels", "a whole number from 2 to 1e6", WHOLE(2, 1e6),
                       HELP(STEPSIZES, "K", "stepsizes in that range (default 2)"), .symbol = "K",
                       .label = "levels K"},
    [OPTION_P] = {"p", "a probability in (0, 1]", REAL(DBL_MIN, 1),
                  HELP(STEPSIZES, "P", "markov: chance to switch (K = 2) or to move on (ring)"),
                  .label = "probability p"},
    [OPTION_STEPS] = {"steps", "up to 1e6 stepsizes of 0 or more", LIST(0, 1e300, 1000000),
                      HELP(STEPSIZES, "LIST", "your own stepsizes, such as 0.1,0.2,0.4")},
    [OPTION_WEIGHTS] = {"weights", "up to 1e6 weights of 0 or more", LIST(0, 1e300, 1000000),
                        HELP(STEPSIZES, "LIST", "iid: a weight for each of the steps")},
    [OPTION_DURATIONS] = {"durations", "up to 1e6 whole numbers from 1 to 1e15",
                          LIST(1, 1e15, 1000000), .whole = true,
                          HELP(STEPSIZES, "LIST", "cyclic: how many steps each of them lasts")},
    [OPTION_STEPS_FILE] = {"steps-file", TEXT,
                           HELP(STEPSIZES, "FILE",
                                "one period of stepsizes: a column or a training log")},
    [OPTION_STEPS_COLUMN] = {"steps-column", TEXT,
                             HELP(STEPSIZES, "NAME", "which column of that file")},
    [OPTION_COUNT_COLUMN] = {"count-column", TEXT,
                             HELP(STEPSIZES, "NAME",
                                  "the column of that file that counts the steps")},
    [OPTION_TRANSITIONS] = {"transitions",
                            "a square matrix of probabilities, with up to 500 states",
                            MATRIX(0, 1, 500, 500, 250000),
                            HELP(STEPSIZES, "FILE",
                                 "markov: a transition matrix, a row for each stepsize")},
    [OPTION_NORMALIZE] = {"normalize", SWITCH,
                          HELP(STEPSIZES, NULL, "scale each row of that matrix to sum to 1")},
    [OPTION_SPECTRUM] = {"spectrum", "up to 10,000 eigenvalues from 0 to 1e100",
                         LIST(0, 1e100, 10000),
                         HELP(OWN_DATA, "LIST",
                              "covariance eigenvalues, in place of --d and --sigma")},
    [OPTION_SPECTRUM_FILE] = {"spectrum-file", TEXT,
                              HELP(OWN_DATA, "FILE", "the same from a file")},
    [OPTION_DATA] = {"data", "up to 1,000 columns and 1e8 cells of numbers below 1e100 in size",
                     MATRIX(-1e100, 1e100, 100000000, 1000, 100000000),
                     HELP(OWN_DATA, "FILE",
                          "draw rows from a CSV file, in place of --d and --sigma")},
    [OPTION_RESPONSE] = {"response", "up to 1e8 numbers below 1e100 in size",
                         LIST(-1e100, 1e100, 100000000)},
    [OPTION_COLUMNS] = {"columns", TEXT,
                        HELP(OWN_DATA, "LIST",
                             "which of its columns: names, positions or 3:6 (default all)")},
    [OPTION_TARGET] = {"target", TEXT,
                       HELP(OWN_DATA, "NAME", "the column that is predicted; never a feature")},
    [OPTION_STANDARDIZE] = {"standardize", SWITCH,
                            HELP(OWN_DATA, NULL, "give each column mean 0 and variance 1")},
    [OPTION_INTERCEPT] = {"intercept", SWITCH,
                          HELP(OWN_DATA, NULL, "add a column of ones, after standardizing")},
    [OPTION_SEPARATOR] = {"separator", TEXT, .words = separators,
                          HELP(FILES, "NAME",
                               "comma, semicolon, tab, space or a mark (default: judged)")},
    [OPTION_HEADER] = {"header", TEXT, .words = yes_or_no,
                       HELP(FILES, "yes|no",
                            "whether the first row holds names (default: judged)")},
    [OPTION_MOMENTUM] = {"momentum", "a number from 0 to 0.999", REAL(0, 0.999), .moves_eta = true},
    [OPTION_MOMENTA] = {"momenta", "up to 1e6 numbers from 0 to 0.999", LIST(0, 0.999, 1000000)},
    [OPTION_NESTEROV] = {"nesterov", SWITCH, .moves_eta = true},
    [OPTION_WEIGHT_DECAY] = {"weight_decay", "a number from 0 to 1e100", REAL(0, 1e100),
                             .moves_eta = true},
    [OPTION_LOSS] = {"loss", "half_mse or mse", WORD(losses), .moves_eta = true},
    [OPTION_METHOD] = {"method", "quad, cubature or mc", WORD(methods),
                       HELP(ACCURACY, "NAME",
                            "quad (default), cubature or mc (default for own data)")},
    [OPTION_TOL] = {"tol", "a relative accuracy above 0 and below 1", REAL(DBL_MIN, 1 - ROUNDOFF),
                    HELP(ACCURACY, "X",
                         "accuracy over max(1, alpha) (1e-10, 1e-7, 0.01 by method)")},
    [OPTION_SAMPLES] = {"samples", "a whole number from 1 to 1e12", WHOLE(1, 1e12),
                        HELP(ACCURACY, "N", "a fixed Monte Carlo effort, in place of --tol")},
    [OPTION_SEED] = {"seed", "a whole number from 0 to 2^64 - 1", .form = FORM_SEED, .whole = true,
                     HELP(ACCURACY, "N", "Monte Carlo seed (default 1)")},
    [OPTION_NOISE] = {"noise", "a standard deviation from 0 to 1e100", REAL(0, 1e100),
                      HELP(QUESTION, "X", "standard deviation of the label noise (default 1)")},
    [OPTION_START] = {"start", "a distance from 0 to 1e100", REAL(0, 1e100),
                      HELP(QUESTION, "X", "first distance to the optimum (default 0)")},
    [OPTION_ITERATIONS] = {"iterations", "a whole number from 0 to 1e15", WHOLE(0, 1e15),
                           HELP(QUESTION, "K", "steps taken (default: the limit)")},
    [OPTION_BUDGET] = {"budget", "a number of seconds above 0, up to 1e9", REAL(DBL_MIN, 1e9),
                       HELP(ACCURACY, "SECONDS",
                            "processor time after which to print what is known")},
    [OPTION_THREADS] = {"threads", "a whole number from 1 to 1024", WHOLE(1, 1024),
                        HELP(ACCURACY, "N", "threads (default: all cores)"), .per_run = true},
    [OPTION_DIGITS] = {"digits", "a whole number from 1 to 100", WHOLE(1, 100),
                       HELP(QUESTION, "N", "up to 100 correct digits, from exact decimal inputs"),
                       .per_run = true},
    [OPTION_S] = {"s", TEXT,
                  HELP(QUESTION, "LIST", "order of the moment; for h a list, or FROM:TO:COUNT"),
                  .label = "order of the moment s"},
    [OPTION_FACTOR] = {"factor", "a number above 1", REAL(1 + DBL_EPSILON, DBL_MAX),
                       HELP(QUESTION, "X", "count the steps to shrink W_s by this (default 10)")},
    [OPTION_VARY] = {"vary", TEXT,
                     HELP(QUESTION, "NAME=VALUES",
                          "FROM:TO:COUNT, FROM:TO:COUNT:log or a,b,c; can repeat"),
                     .per_run = true},
    [OPTION_CASES] = {"cases", TEXT,
                      HELP(QUESTION, "FILE",
                           "a CSV file with options as columns; - is standard input"),
                      .per_run = true},
    [OPTION_FOR] = {"for", "eta, range, p or b", WORD(tunable),
                    HELP(QUESTION, "NAME", "the option to tune: eta, range, p or b"),
                    .per_run = true},
    [OPTION_ALPHA] = {"alpha", "a tail index above 0 and up to 1e9", REAL(1e-100, ALPHA_LIMIT),
                      HELP(QUESTION, "A", "the tail index to reach"), .symbol = "α"},
    [OPTION_CLAIM] = {"claim", TEXT, HELP(QUESTION, "ID", "check this claim alone"),
                      .per_run = true},
    [OPTION_IGNORE_HYPOTHESES] = {"ignore-hypotheses", SWITCH,
                                  HELP(QUESTION, NULL, "hold each claim to every case"),
                                  .per_run = true},
    [OPTION_FORMAT] = {"format", "table, csv, json, latex or markdown", WORD(formats),
                       HELP(OUTPUT, "NAME", "table (default), csv, json, latex or markdown"),
                       .per_run = true},
    [OPTION_PLOT] = {"plot", TEXT,
                     HELP(QUESTION, "FILE", "also draw it, as .svg, .png or .pdf (needs gnuplot)"),
                     .per_run = true},
    [OPTION_HELP] = {"help", TEXT, HELP(OUTPUT, NULL, "show the options and examples of a command"),
                     .per_run = true},
    [OPTION_VERSION] = {"version", TEXT, HELP(OUTPUT, NULL, "show the version"), .per_run = true},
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

bool option_is_switch(option_id id)
{
    return option_specs[id].words == truth_values;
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
