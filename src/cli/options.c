#include "cli/options.h"

#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALL (~0U)
#define IN(command) (1U << COMMAND_##command)
#define OWN_DATA (~(IN(CHECK) | IN(BOUNDS)))

const arg_spec arg_specs[ARG_COUNT] = {
    {"schedule", "NAME", TAKES_WORD, ALL,
     "constant (default), cyclic, iid, uniform, markov or cosine"},
    {"d", "N", TAKES_WHOLE, ALL, "dimension (required)"},
    {"b", "N", TAKES_WHOLE, ALL, "batch size (required)"},
    {"sigma", "X", TAKES_REAL, ALL, "standard deviation of a feature (default 1)"},
    {"eta", "X", TAKES_REAL, ALL, "mean stepsize (default 0.9 of the one with alpha = 2)"},
    {"range", "R", TAKES_REAL, ALL, "stepsizes run from eta - R to eta + R (default eta/4)"},
    {"levels", "K", TAKES_WHOLE, ALL, "stepsizes in that range (default 2)"},
    {"p", "P", TAKES_REAL, ALL, "markov: chance to switch (K = 2) or to move on (ring)"},
    {"steps", "LIST", TAKES_LIST, ALL, "your own stepsizes, such as 0.1,0.2,0.4"},
    {"weights", "LIST", TAKES_LIST, ALL, "iid: a weight for each of the steps"},
    {"durations", "LIST", TAKES_LIST, ALL, "cyclic: how many steps each of them lasts"},
    {"steps-file", "FILE", TAKES_TEXT, ALL, "one period of stepsizes: a column or a training log"},
    {"steps-column", "NAME", TAKES_TEXT, ALL, "which column of that file"},
    {"transitions", "FILE", TAKES_TEXT, ALL,
     "markov: a transition matrix, a row for each stepsize"},
    {"spectrum", "LIST", TAKES_LIST, OWN_DATA,
     "covariance eigenvalues, in place of --d and --sigma"},
    {"spectrum-file", "FILE", TAKES_TEXT, OWN_DATA, "the same from a file"},
    {"data", "FILE", TAKES_TEXT, OWN_DATA,
     "draw rows from a CSV file, in place of --d and --sigma"},
    {"columns", "LIST", TAKES_TEXT, OWN_DATA,
     "which of its columns: names, positions or 3:6 (default all)"},
    {"standardize", NULL, TAKES_WORD, OWN_DATA, "give each column mean 0 and variance 1"},
    {"intercept", NULL, TAKES_WORD, OWN_DATA, "add a column of ones, after standardizing"},
    {"momentum", "B", TAKES_REAL, ALL, "momentum, from 0 (default) to 0.999"},
    {"momenta", "LIST", TAKES_LIST, ALL, "a momentum for each of the steps"},
    {"nesterov", NULL, TAKES_WORD, ALL, "Nesterov's momentum, as in PyTorch"},
    {"weight-decay", "W", TAKES_REAL, ALL, "weight decay, as in PyTorch (default 0)"},
    {"loss", "NAME", TAKES_WORD, ALL, "half_mse (default) or mse"},
    {"method", "NAME", TAKES_WORD, ALL, "quad (default), cubature or mc (default for own data)"},
    {"tol", "X", TAKES_REAL, ALL, "accuracy over max(1, alpha) (1e-10, 1e-7, 0.01 by method)"},
    {"samples", "N", TAKES_WHOLE, ALL, "a fixed Monte Carlo effort, in place of --tol"},
    {"seed", "N", TAKES_WHOLE, ALL, "Monte Carlo seed (default 1)"},
    {"noise", "X", TAKES_REAL, IN(BOUNDS), "standard deviation of the label noise (default 1)"},
    {"start", "X", TAKES_REAL, IN(BOUNDS), "first distance to the optimum (default 0)"},
    {"iterations", "K", TAKES_WHOLE, IN(BOUNDS), "steps taken (default: the limit)"},
    {"threads", "N", TAKES_WHOLE, ALL, "threads (default: all cores)"},
    {"budget", "SECONDS", TAKES_REAL, ALL, "processor time after which to print what is known"},
    {"target", "NAME", TAKES_TEXT, OWN_DATA, "the column that is predicted; never a feature"},
    {"separator", "NAME", TAKES_TEXT, ALL, "comma, semicolon, tab, space or a mark"},
    {"header", "yes|no", TAKES_TEXT, ALL, "whether the first row holds names"},
    {"count-column", "NAME", TAKES_TEXT, ALL, "the column of a log that counts the steps"},
    {"momentum-column", "NAME", TAKES_TEXT, ALL, "the column of a log with each momentum"},
    {"normalize", NULL, TAKES_TEXT, ALL, "scale each row of the transitions to sum to 1"},
    {"digits", "N", TAKES_TEXT, IN(OVERVIEW) | IN(SOLVE) | IN(H) | IN(REGIMES),
     "up to 100 correct digits, from exact decimal inputs"},
    {"s", "LIST", TAKES_TEXT, IN(H) | IN(BOUNDS),
     "order of the moment; for h a list, or FROM:TO:COUNT"},
    {"factor", "X", TAKES_TEXT, IN(BOUNDS), "count the steps to shrink W_s by this (default 10)"},
    {"vary", "NAME=VALUES", TAKES_TEXT, IN(SWEEP),
     "FROM:TO:COUNT, FROM:TO:COUNT:log or a,b,c; can repeat"},
    {"cases", "FILE", TAKES_TEXT, IN(SWEEP) | IN(CHECK),
     "a CSV file with options as columns; - is standard input"},
    {"for", "NAME", TAKES_TEXT, IN(TUNE), "eta, range, p or b"},
    {"alpha", "A", TAKES_TEXT, IN(TUNE), "the tail index to reach"},
    {"claim", "ID", TAKES_TEXT, IN(CHECK), "check this claim alone"},
    {"ignore-hypotheses", NULL, TAKES_TEXT, IN(CHECK), "hold each claim to every case"},
    {"format", "NAME", TAKES_TEXT, ALL, "table (default), csv, json, latex or markdown"},
    {"plot", "FILE", TAKES_TEXT, IN(SWEEP) | IN(H),
     "also draw it, as .svg, .png or .pdf (needs gnuplot)"},
    {"help", NULL, TAKES_TEXT, ALL, "show this help"},
    {"version", NULL, TAKES_TEXT, ALL, "show the version"},
};

const command_spec command_specs[COMMAND_COUNT] = {
    {"", "alpha explained, beside the other schedules on the same stepsizes",
     "  alphacalc --schedule markov --p 0.3 --d 20 --b 4\n"
     "  alphacalc --steps-file lr.csv --d 100 --b 32\n"
     "  alphacalc sweep --vary eta=0.1:0.3:21 --d 20 --b 4 --format csv\n"
     "  alphacalc tune --for eta --alpha 3 --d 20 --b 4\n"},
    {"solve", "alpha and rho alone",
     "  alphacalc solve --schedule cyclic --eta 0.3 --range 0.05 --d 20 --b 4 --format json\n"
     "  alphacalc solve --d 1 --b 1 --eta 1 --digits 40\n"
     "  alphacalc solve --data features.csv --standardize --b 8\n"},
    {"h", "lambda(s), the growth per step of the moment of order s; 1 at s = alpha",
     "  alphacalc h --s 1,2,4 --schedule cyclic --d 20 --b 4\n"
     "  alphacalc h --s 0:9:91 --d 20 --b 4 --plot rate.svg\n"},
    {"sweep", "alpha over a grid of options, or for each row of a file",
     "  alphacalc sweep --vary schedule=constant,cyclic,iid --vary eta=0.2:0.3:11 --d 20 --b 4\n"
     "  alphacalc sweep --vary b=1:64:7:log --d 20 --eta 0.05 --plot batch.pdf\n"
     "  alphacalc sweep --cases settings.csv --format csv\n"},
    {"tune", "the smallest eta, range, p or b that gives a chosen alpha",
     "  alphacalc tune --for eta --alpha 3 --d 20 --b 4\n"
     "  alphacalc tune --for p --alpha 2 --schedule markov --d 20 --b 4\n"},
    {"regimes", "the stepsizes at which variance, mean and stationarity first end",
     "  alphacalc regimes --d 1 --b 1\n"
     "  alphacalc regimes --schedule cyclic --eta 0.31 --d 20 --b 4\n"},
    {"check", "the paper's claims, on a built-in grid, one setting or a file of them",
     "  alphacalc check\n"
     "  alphacalc check --claim cyclic_vs_constant --d 15 --b 12 --eta 0.509 --range 0.024\n"},
    {"bounds", "the norm bound on alpha, moment bounds and the rate of convergence",
     "  alphacalc bounds --s 2 --d 4 --b 16 --eta 0.5\n"
     "  alphacalc bounds --s 1.5 --d 20 --b 4 --start 10 --iterations 100\n"},
};

__attribute__((format(printf, 2, 3))) static bool refuse(arguments *args, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    vsnprintf(args->error, sizeof args->error, format, list);
    va_end(list);
    return false;
}

static bool take_command(arguments *args, const char *word)
{
    if (args->command != COMMAND_OVERVIEW) {
        return refuse(args, "unexpected argument '%.60s'; write a list with commas and no spaces",
                      word);
    }
    for (command_id id = COMMAND_SOLVE; id < COMMAND_COUNT; id++) {
        if (strcmp(word, command_specs[id].name) == 0) {
            args->command = id;
            return true;
        }
    }
    return refuse(args,
                  "unknown command '%.60s'; the commands are solve, h, sweep, tune, regimes, check "
                  "and bounds",
                  word);
}

static bool take_option(arguments *args, arg_id id, const char *typed, const char *value)
{
    const char *name = arg_specs[id].name;
    /* An abbreviation that works today would break when an option is added. */
    if (typed[1] == '-' && strcspn(typed + 2, "=") != strlen(name)) {
        return refuse(args, "unknown option '%.60s'; did you mean --%s?", typed, name);
    }
    if (value && strncmp(value, "--", 2) == 0) {
        return refuse(args, "--%s needs a value: %s", name, arg_specs[id].help);
    }
    if (id == ARG_VARY) {
        if (args->axis_count == MOST_AXES) {
            return refuse(args, "--vary can be given at most %d times", MOST_AXES);
        }
        args->axes[args->axis_count++] = value;
    } else if (args->values[id]) {
        return refuse(args, "--%s is given twice", name);
    }
    args->values[id] = value ? value : "true";
    return true;
}

static bool check_command_takes(arguments *args)
{
    for (arg_id id = 0; id < ARG_COUNT; id++) {
        if (args->values[id] && !(arg_specs[id].commands >> args->command & 1)) {
            char takers[80] = "";
            for (command_id command = COMMAND_SOLVE; command < COMMAND_COUNT; command++) {
                size_t used = strlen(takers);
                if (arg_specs[id].commands >> command & 1) {
                    snprintf(takers + used, sizeof takers - used, "%s%s", used ? ", " : "",
                             command_specs[command].name);
                }
            }
            return refuse(args, "--%s has no use here; it belongs to: %s", arg_specs[id].name,
                          takers);
        }
    }
    return true;
}

bool parse_arguments(int argc, char **argv, arguments *args)
{
    enum { FIRST_CODE = 256 };
    struct option table[ARG_COUNT + 1] = {{0}};
    for (int id = 0; id < ARG_COUNT; id++) {
        table[id] = (struct option){arg_specs[id].name, arg_specs[id].value_name != NULL, NULL,
                                    FIRST_CODE + id};
    }
    *args = (arguments){.command = COMMAND_OVERVIEW};
    optind = 0;
    bool valid = true;
    for (int at = 1, code; valid && (code = getopt_long(argc, argv, "-:h", table, NULL)) != -1;
         at = optind) {
        if (code == 1) {
            valid = take_command(args, optarg);
        } else if (code == ':') {
            const arg_spec *spec = &arg_specs[optopt - FIRST_CODE];
            valid = refuse(args, "--%s needs a value: %s", spec->name, spec->help);
        } else if (code == '?' && optopt >= FIRST_CODE) {
            valid = refuse(args, "--%s takes no value", arg_specs[optopt - FIRST_CODE].name);
        } else if (code == '?') {
            valid = refuse(args, "unknown option '%.60s'; --help lists the options", argv[at]);
        } else {
            arg_id id = code == 'h' ? ARG_HELP : (arg_id)(code - FIRST_CODE);
            valid = take_option(args, id, argv[at], arg_specs[id].value_name ? optarg : NULL);
        }
    }
    for (; valid && optind < argc; optind++) {
        valid = take_command(args, argv[optind]);
    }
    return valid && (args->values[ARG_HELP] || check_command_takes(args));
}

void print_help(command_id command)
{
    if (command == COMMAND_OVERVIEW) {
        puts(
            "Usage: alphacalc [COMMAND] OPTIONS\n\n"
            "How heavy are the tails of SGD on least squares? The distance to the optimum settles\n"
            "into a law with P(|x| > u) ~ u^-alpha. This computes alpha; smaller is heavier.\n\n"
            "Commands (alphacalc COMMAND --help shows the options of each):");
        for (command_id id = 0; id < COMMAND_COUNT; id++) {
            printf("  %-9s %s\n", id ? command_specs[id].name : "(none)",
                   command_specs[id].summary);
        }
    } else {
        printf("Usage: alphacalc %s OPTIONS\n\nGives %s.\n", command_specs[command].name,
               command_specs[command].summary);
    }
    puts("\nOptions:");
    for (const arg_spec *spec = arg_specs; spec < arg_specs + ARG_COUNT; spec++) {
        if (spec->commands >> command & 1) {
            printf("  --%s %-*s %s\n", spec->name, 18 - (int)strlen(spec->name),
                   spec->value_name ? spec->value_name : "", spec->help);
        }
    }
    printf("\nExamples:\n%s\n"
           "Exit status: 0 answered, 1 a claim is violated, 2 bad input, 3 accuracy not reached,\n"
           "4 output not written.\n",
           command_specs[command].examples);
}

bool parse_number(const char *text, long double *value)
{
    char *end = NULL;
    *value = strtold(text, &end);
    return end != text && text[strspn(text, "0123456789+-.eE")] == '\0' && *end == '\0' &&
           isfinite((double)*value) && ((double)*value != 0 || *value == 0);
}
