#ifndef ALPHACALC_CLI_COMMANDS_COMMANDS_H
#define ALPHACALC_CLI_COMMANDS_COMMANDS_H

#include "cli/outcome.h"

typedef struct {
    const arguments *args;
    const char *const *values; /* of `args` */
    arg_set given;
    alphacalc_problem *problem; /* holds the options given, which may not yet fit together */
    int digits;                 /* 0 without --digits */
    document doc;
} request;

typedef exit_code command(request *job);
command run_overview, run_solve, run_h, run_sweep, run_tune, run_regimes, run_check, run_bounds;

/* Validates the problem, and refuses options that it has no use for, except those in `allowed`. */
exit_code settle_problem(request *job, arg_set allowed);

/* Reads an option that is a number and that the command requires. */
exit_code require_number(const request *job, arg_id id, double *value);

/* Adds the growth within a cycle and the paper's own rho. Returns the growth, as a log, or NaN. */
double add_schedule_facts(record *row, alphacalc_problem *problem, const outcome *found);

/* Says how much a cycle grows midway, and warns on standard error if that is large. */
void explain_cycle_growth(document *doc, double log_growth);

#endif
