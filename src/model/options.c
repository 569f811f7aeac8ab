#include "model/options.h"

#include "core/numeric.h"

#include <string.h>

static const char *const schedules[] = {"constant", "cyclic", "iid",  "uniform",
                                        "markov",   "cosine", "walk", NULL};
static const char *const methods[] = {"quad", "cubature", "mc", NULL};
static const char *const losses[] = {"half_mse", "mse", NULL};
static const char *const formats[] = {"table", "csv", "json", "latex", "markdown", NULL};
static const char *const tunable[] = {"eta", "range", "p", "b", "momentum", NULL};
static const char *const separators[] = {"comma", "semicolon", "tab", "space", NULL};
static const char *const yes_or_no[] = {"yes", "no", NULL};
static const char *const truth_values[] = {"false", "true", "no", "yes", "0", "1", NULL};

static const char topics[GROUP_COUNT][16] = {"Features", "Your own data", "Optimizer", "Stepsizes",
                                             "Any file", "Accuracy",      "Question",  "Output"};

#define NAME(text) .name = (text), .shown.name = (text)
#define WORDS(list) .words = (list), .shown.words = (list)
#define WORD(list) .form = FORM_WORD, WORDS(list)
#define REAL(from, to) .form = FORM_NUMBER, .low = (from), .high = (to)
#define WHOLE(from, to) REAL(from, to), .whole = true
#define LIST(from, to, length)                                                                     \
    .form = FORM_LIST, .low = (from), .high = (to), .most_rows = (length), .most_columns = 1,      \
    .most_entries = (length)
#define MATRIX(from, to, rows, columns, entries)                                                   \
    .form = FORM_MATRIX, .low = (from), .high = (to), .most_rows = (rows),                         \
    .most_columns = (columns), .most_entries = (entries)
#define TEXT .form = FORM_TEXT
#define PATH .form = FORM_FILE, .shown.is_read = true
#define SWITCH .accepts = "true or false", .form = FORM_WORD, .words = truth_values
#define HELP(in, called, text)                                                                     \
    .group = GROUP_##in, .shown.topic = topics[GROUP_##in], .shown.value = (called),               \
    .shown.help = (text)

const option_spec option_specs[OPTION_COUNT] = {
    [OPTION_SCHEDULE] = {NAME("schedule"),
                         .accepts = "constant, cyclic, iid, uniform, markov, cosine or walk",
                         WORD(schedules),
                         HELP(STEPSIZES, "NAME",
                              "default constant, or what your own stepsizes imply")},
    [OPTION_D] = {NAME("d"), .accepts = "a whole number from 1 to 1e12", WHOLE(1, 1e12),
                  HELP(FEATURES, "N", "dimension (required)"), .label = "dimension d",
                  .moves_eta = true},
    [OPTION_B] = {NAME("b"), .accepts = "a whole number from 1 to 1e9", WHOLE(1, 1e9),
                  HELP(FEATURES, "N", "batch size (required)"), .label = "batch size b",
                  .moves_eta = true},
    [OPTION_SIGMA] = {NAME("sigma"), .accepts = "a number from 1e-100 to 1e100",
                      REAL(1e-100, 1e100),
                      HELP(FEATURES, "X", "standard deviation of a feature (default 1)"),
                      .symbol = "σ", .label = "feature scale σ", .moves_eta = true},
    [OPTION_ETA] = {NAME("eta"), .accepts = "a stepsize above 0", REAL(DBL_MIN, 1e300),
                    HELP(STEPSIZES, "X", "mean stepsize (default 0.9 of the one with alpha = 2)"),
                    .symbol = "η", .label = "mean stepsize η"},
    [OPTION_RANGE] = {NAME("range"), .accepts = "a number from 0 to the stepsize --eta",
                      REAL(0, 1e300),
                      HELP(STEPSIZES, "R", "stepsizes run from eta - R to eta + R (default eta/4)"),
                      .symbol = "R", .label = "range R"},
    [OPTION_LEVELS] = {NAME("levels"), .accepts = "a whole number from 2 to 1e6", WHOLE(2, 1e6),
                       HELP(STEPSIZES, "K", "stepsizes in that range (default 2)"), .symbol = "K",
                       .label = "levels K"},
    [OPTION_P] = {NAME("p"), .accepts = "a probability in (0, 1]", REAL(DBL_MIN, 1),
                  HELP(STEPSIZES, "P", "markov: chance to switch (K = 2) or to move on (ring)"),
                  .label = "probability p"},
    [OPTION_STRIDE] = {NAME("stride"), .accepts = "a standard deviation above 0",
                       REAL(DBL_MIN, 1e300),
                       HELP(STEPSIZES, "T",
                            "walk: the size of its Gaussian steps within that range"),
                       .symbol = "T", .label = "stride T"},
    [OPTION_STEPS] = {NAME("steps"), .accepts = "up to 1e6 stepsizes of 0 or more",
                      LIST(0, 1e300, 1000000),
                      HELP(STEPSIZES, "LIST", "your own stepsizes, such as 0.1,0.2,0.4")},
    [OPTION_WEIGHTS] = {NAME("weights"), .accepts = "up to 1e6 weights of 0 or more",
                        LIST(0, 1e300, 1000000),
                        HELP(STEPSIZES, "LIST", "iid: a weight for each of the steps")},
    [OPTION_DURATIONS] = {NAME("durations"), .accepts = "up to 1e6 whole numbers from 1 to 1e15",
                          LIST(1, 1e15, 1000000), .whole = true,
                          HELP(STEPSIZES, "LIST", "cyclic: how many steps each of them lasts")},
    [OPTION_STEPS_FILE] = {NAME("steps-file"), PATH,
                           HELP(STEPSIZES, "FILE",
                                "one period of stepsizes: a column or a training log")},
    [OPTION_STEPS_COLUMN] = {NAME("steps-column"), TEXT, .guides = OPTION_STEPS_FILE,
                             HELP(STEPSIZES, "NAME", "which column of that file")},
    [OPTION_COUNT_COLUMN] = {NAME("count-column"), TEXT, .guides = OPTION_STEPS_FILE,
                             HELP(STEPSIZES, "NAME",
                                  "the column of that file that counts the steps, or none")},
    [OPTION_MOMENTUM_COLUMN] = {NAME("momentum-column"), TEXT, .guides = OPTION_STEPS_FILE,
                                HELP(OPTIMIZER, "NAME",
                                     "the column of --steps-file that holds a momentum for each")},
    [OPTION_TRANSITIONS] = {NAME("transitions"),
                            .accepts = "a square matrix of probabilities, with up to 500 states",
                            MATRIX(0, 1, 500, 500, 250000)},
    [OPTION_TRANSITIONS_FILE] = {NAME("transitions"), PATH,
                                 HELP(STEPSIZES, "FILE",
                                      "markov: a transition matrix, a row for each stepsize")},
    [OPTION_NORMALIZE] = {NAME("normalize"), SWITCH, .guides = OPTION_TRANSITIONS_FILE,
                          .may_label = true,
                          HELP(STEPSIZES, NULL, "scale each row of that matrix to sum to 1")},
    [OPTION_CURVATURES] = {NAME("curvatures"),
                           .accepts = "up to 10,000 curvatures from -1e100 to 1e100",
                           LIST(-1e100, 1e100, 10000),
                           HELP(OWN_DATA, "LIST",
                                "d = 1: the samples' curvatures, in place of --d and --sigma")},
    [OPTION_SPECTRUM] = {NAME("spectrum"), .accepts = "up to 10,000 eigenvalues from 0 to 1e100",
                         LIST(0, 1e100, 10000),
                         HELP(OWN_DATA, "LIST",
                              "covariance eigenvalues, in place of --d and --sigma")},
    [OPTION_SPECTRUM_FILE] = {NAME("spectrum-file"), PATH,
                              HELP(OWN_DATA, "FILE", "the same from a file")},
    [OPTION_DATA] = {NAME("data"),
                     .accepts = "up to 1,000 columns and 1e8 cells of numbers below 1e100 in size",
                     MATRIX(-1e100, 1e100, 100000000, 1000, 100000000)},
    [OPTION_DATA_FILE] = {NAME("data"), PATH,
                          HELP(OWN_DATA, "FILE",
                               "draw rows from a CSV file, in place of --d and --sigma")},
    [OPTION_RESPONSE] = {NAME("response"), .accepts = "up to 1e8 numbers below 1e100 in size",
                         LIST(-1e100, 1e100, 100000000)},
    [OPTION_COLUMNS] = {NAME("columns"), TEXT, .guides = OPTION_DATA_FILE,
                        HELP(OWN_DATA, "LIST",
                             "which of its columns: names, positions or 3:6 (default all)")},
    [OPTION_TARGET] = {NAME("target"), TEXT, .guides = OPTION_DATA_FILE, .column = "target-column",
                       HELP(OWN_DATA, "NAME", "the column that is predicted; never a feature")},
    [OPTION_STANDARDIZE] = {NAME("standardize"), SWITCH,
                            HELP(OWN_DATA, NULL, "give each column mean 0 and variance 1")},
    [OPTION_INTERCEPT] = {NAME("intercept"), SWITCH, .may_label = true,
                          HELP(OWN_DATA, NULL, "add a column of ones, after standardizing")},
    [OPTION_SEPARATOR] = {NAME("separator"), TEXT, WORDS(separators), .may_label = true,
                          HELP(FILES, "NAME", "between cells; or any one mark (default: judged)")},
    [OPTION_HEADER] = {NAME("header"), TEXT, WORDS(yes_or_no), .may_label = true,
                       HELP(FILES, "WORD", "whether the first row holds names (default: judged)")},
    [OPTION_MOMENTUM] = {NAME("momentum"), .accepts = "a number from 0 to 0.999", REAL(0, 0.999),
                         HELP(OPTIMIZER, "B", "momentum as in PyTorch, from 0 (default) to 0.999"),
                         .symbol = "β", .label = "momentum β", .moves_eta = true},
    [OPTION_MOMENTA] = {NAME("momenta"), .accepts = "up to 1e6 numbers from 0 to 0.999",
                        LIST(0, 0.999, 1000000),
                        HELP(OPTIMIZER, "LIST", "a momentum for each of --steps")},
    [OPTION_NESTEROV] = {NAME("nesterov"), SWITCH,
                         HELP(OPTIMIZER, NULL, "Nesterov's form of momentum"), .moves_eta = true},
    [OPTION_WEIGHT_DECAY] = {.name = "weight_decay",
                             .shown.name = "weight-decay",
                             .accepts = "a number from 0 to 1e100",
                             REAL(0, 1e100),
                             HELP(OPTIMIZER, "W", "weight decay as in PyTorch (default 0)"),
                             .symbol = "weight decay",
                             .label = "weight decay",
                             .moves_eta = true},
    [OPTION_LOSS] = {NAME("loss"), .accepts = "half_mse or mse", WORD(losses),
                     HELP(OPTIMIZER, "NAME",
                          "the loss that the stepsizes belong to (default half_mse)"),
                     .moves_eta = true, .may_label = true},
    [OPTION_METHOD] = {NAME("method"), .accepts = "quad, cubature or mc", WORD(methods),
                       HELP(ACCURACY, "NAME", "default quad; mc, Monte Carlo, for your own data")},
    [OPTION_TOL] = {NAME("tol"), .accepts = "a relative accuracy above 0 and below 1",
                    REAL(DBL_MIN, 1 - ROUNDOFF),
                    HELP(ACCURACY, "X",
                         "accuracy over max(1, alpha) (1e-10, 1e-7, 0.01 by method)")},
    [OPTION_SAMPLES] = {NAME("samples"), .accepts = "a whole number from 1 to 1e12", WHOLE(1, 1e12),
                        HELP(ACCURACY, "N", "a fixed Monte Carlo effort, in place of --tol")},
    [OPTION_SEED] = {NAME("seed"), .accepts = "a whole number from 0 to 2^64 - 1",
                     .form = FORM_SEED, .whole = true,
                     HELP(ACCURACY, "N", "Monte Carlo seed (default 1)")},
    [OPTION_NOISE] = {NAME("noise"), .accepts = "a standard deviation from 0 to 1e100",
                      REAL(0, 1e100),
                      HELP(QUESTION, "X", "standard deviation of the label noise (default 1)")},
    [OPTION_START] = {NAME("start"), .accepts = "a distance from 0 to 1e100", REAL(0, 1e100),
                      HELP(QUESTION, "X", "first distance to the optimum (default 0)")},
    [OPTION_ITERATIONS] = {NAME("iterations"), .accepts = "a whole number from 0 to 1e15",
                           WHOLE(0, 1e15),
                           HELP(QUESTION, "K", "steps taken (default: the limit, or a list once)")},
    [OPTION_ABOVE] = {NAME("above"), .accepts = "up to 100 distances above 0",
                      LIST(DBL_MIN, 1e300, 100),
                      HELP(QUESTION, "LIST", "levels of the distance to the optimum")},
    [OPTION_SPIKE] = {NAME("spike"), .accepts = "up to 100 multiples above 0",
                      LIST(DBL_MIN, 1e300, 100),
                      HELP(QUESTION, "LIST",
                           "losses, over the best (tail) or the first (forecast)")},
    [OPTION_BUDGET] = {NAME("budget"), .accepts = "a number of seconds above 0, up to 1e9",
                       REAL(DBL_MIN, 1e9),
                       HELP(ACCURACY, "SECONDS",
                            "processor time in all; then what is known, as brackets"),
                       .per_run = true},
    [OPTION_THREADS] = {NAME("threads"), .accepts = "a whole number from 1 to 1024", WHOLE(1, 1024),
                        HELP(ACCURACY, "N", "threads (default: all cores)"), .per_run = true},
    [OPTION_DIGITS] = {NAME("digits"), .accepts = "a whole number from 1 to 100", WHOLE(1, 100),
                       HELP(QUESTION, "N", "up to 100 correct digits, from exact decimal inputs"),
                       .per_run = true},
    [OPTION_S] = {NAME("s"), TEXT,
                  HELP(QUESTION, "LIST", "order of the moment; for h a list, or FROM:TO:COUNT"),
                  .label = "order of the moment s"},
    [OPTION_FACTOR] = {NAME("factor"), .accepts = "a number above 1",
                       REAL(1 + DBL_EPSILON, DBL_MAX),
                       HELP(QUESTION, "X", "count the steps to shrink W_s by this (default 10)")},
    [OPTION_VARY] = {NAME("vary"), TEXT, .shown.repeats = true,
                     HELP(QUESTION, "NAME=VALUES",
                          "FROM:TO:COUNT, FROM:TO:COUNT:log or a,b,c; can repeat"),
                     .per_run = true},
    [OPTION_CASES] = {NAME("cases"), TEXT,
                      HELP(QUESTION, "FILE",
                           "a CSV file with options as columns; - is standard input"),
                      .per_run = true},
    [OPTION_FOR] = {NAME("for"), .accepts = "eta, range, p, b or momentum", WORD(tunable),
                    HELP(QUESTION, "NAME", "the option to tune"), .per_run = true},
    [OPTION_ALPHA] = {NAME("alpha"), .accepts = "a tail index above 0 and up to 1e9",
                      REAL(1e-100, ALPHA_LIMIT), HELP(QUESTION, "A", "the tail index to reach"),
                      .symbol = "α"},
    [OPTION_CLAIM] = {NAME("claim"), TEXT, HELP(QUESTION, "ID", "check this claim alone"),
                      .per_run = true},
    [OPTION_IGNORE_HYPOTHESES] = {NAME("ignore-hypotheses"), SWITCH,
                                  HELP(QUESTION, NULL, "hold each claim to every case"),
                                  .per_run = true},
    [OPTION_RISES] = {NAME("rises"), TEXT,
                      HELP(QUESTION, "NAME",
                           "check that alpha rises along NAME of --vary or --cases"),
                      .per_run = true},
    [OPTION_FALLS] = {NAME("falls"), TEXT, HELP(QUESTION, "NAME", "check that it falls"),
                      .per_run = true},
    [OPTION_PROVE] = {NAME("prove"), SWITCH,
                      HELP(QUESTION, NULL, "prove the answer, in ball arithmetic"),
                      .per_run = true},
    [OPTION_FORMAT] = {NAME("format"), .accepts = "table, csv, json, latex or markdown",
                       WORD(formats),
                       HELP(OUTPUT, "NAME", "how to write the answer (default table)"),
                       .per_run = true},
    [OPTION_PIVOT] = {NAME("pivot"), TEXT,
                      HELP(OUTPUT, "NAME", "a column, or a curve, for each value of NAME"),
                      .per_run = true},
    [OPTION_SHOW] = {NAME("show"), TEXT,
                     HELP(OUTPUT, "LIST", "only these columns, by their names in CSV"),
                     .per_run = true},
    [OPTION_ROUND] = {NAME("round"), .accepts = "a whole number from 1 to 15", WHOLE(1, DBL_DIG),
                      HELP(OUTPUT, "N", "at most N significant digits in a table"),
                      .per_run = true},
    [OPTION_PLOT] = {NAME("plot"), TEXT,
                     HELP(QUESTION, "FILE", "also draw it, as .svg, .png or .pdf (needs gnuplot)"),
                     .per_run = true},
    [OPTION_TITLE] = {NAME("title"), TEXT,
                      HELP(OUTPUT, "TEXT", "of the plot (default: the fixed inputs)"),
                      .per_run = true},
    [OPTION_SIZE] = {NAME("size"), TEXT,
                     HELP(OUTPUT, "WxH", "of the plot, in inches; one column is 3.3x2.5"),
                     .per_run = true},
    [OPTION_HELP] = {NAME("help"), TEXT,
                     HELP(OUTPUT, NULL, "show the options and examples of a command"),
                     .per_run = true},
    [OPTION_VERSION] = {NAME("version"), TEXT, HELP(OUTPUT, NULL, "show the version"),
                        .per_run = true},
};

const char *option_flag(option_id id)
{
    return option_specs[id].shown.name;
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
