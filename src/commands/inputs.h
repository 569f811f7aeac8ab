/* What every answer has: the inputs that it repeats, and the columns around its results. */
#ifndef ALPHACALC_COMMANDS_INPUTS_H
#define ALPHACALC_COMMANDS_INPUTS_H

#include "commands/command.h"

static const alphacalc_estimate no_estimate = {NAN, NAN};

/* With the default of a validated problem. NaN or NULL if there is no such input. */
double input_number(alphacalc_problem *problem, option_id id);
const char *input_word(alphacalc_problem *problem, option_id id);

/* Whether a validated problem has a use for an option that was given. */
bool input_is_used(const request *job, alphacalc_problem *problem, option_id id);

/* BAD_INPUT, in the request's problem, for the first option that is given or an axis but not
 * `used`; or OK. */
alphacalc_status refuse_unused(const request *job, const bool used[OPTION_COUNT]);

/* The mean stepsize of a validated problem over what was asked for: eta, or for a list without it,
 * 1. Where this differs between rows, they are not compared at one mean. */
double mean_ratio(const request *job, const alphacalc_problem *problem);
bool means_differ(interval ratios);

/* Whether any row may come from Monte Carlo. */
bool may_sample(const request *job);

/* The input's value, or else what the row asked for. */
cell input_cell(const question *q, option_id id);

/* Adds the columns before the results: the line of --cases, and the inputs. */
void begin_row(const question *q, record *row);

/* Adds what follows them: any brackets, the mean stepsize, the cause of a failure, and labels. Then
 * makes it a row of the table that `readers` read. */
void end_row(const question *q, record *row, audience readers);

/* Adds the field `input`, with each value that was used. */
void add_inputs(const question *q, record *row);

/* Adds `method`, `input` and `version`. */
void add_provenance(const question *q, record *row);

/* Adds `status`, for an answer that has no other than "ok" or its failure. */
void add_status(const question *q, record *row, alphacalc_status status);

/* Whether it goes without saying. */
bool is_plain_input(option_id id, double value);

/* Such as "d = 20, b = 4, η = 0.288", but for those in `left_out`, which may be NULL. */
const char *spell_inputs(document *doc, alphacalc_problem *problem, const bool *left_out);

/* Those inputs after the name of the features, as TeX for a figure; and the same after the schedule
 * of one problem, in which a list has no name and no one stepsize. */
const char *spell_title(document *doc, alphacalc_problem *problem, const bool *left_out);
const char *spell_own_title(const question *q);

/* Says in words what the data, the optimizer and the stepsizes are. */
void describe_problem(const question *q);

/* The same for a run of so many steps, in which a list need not repeat. */
void describe_run(const question *q, size_t steps);

#endif
