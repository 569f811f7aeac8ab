/* From options to a problem, and from a problem back to the inputs that the output shows. */
#ifndef ALPHACALC_CLI_INPUTS_H
#define ALPHACALC_CLI_INPUTS_H

#include "cli/console.h"
#include "cli/options.h"
#include "cli/write/writer.h"
#include "io/read/files.h"

#include <stdint.h>

/* A bit for each arg_id. */
typedef uint64_t arg_set;
#define ARG_BIT(id) ((arg_set)1 << (id))

arg_set given_args(const char *const values[ARG_COUNT]);

/* Sets the options in `which` from `values`, reading the files they name. On failure the report
 * gives the cause. With `tell`, what was read is said on standard error. */
alphacalc_status apply_args(alphacalc_problem *problem, const char *const values[ARG_COUNT],
                            arg_set which, bool tell, read_report *report);

/* Those of `wanted` that a validated problem has no use for. */
arg_set unused_args(alphacalc_problem *problem, arg_set wanted);

/* Bad input that names the first of `unused`, if there is one. */
exit_code refuse_unused(arg_set unused);

/* NaN or NULL if the problem has no such input. */
double input_number(alphacalc_problem *problem, arg_id id);
const char *input_word(alphacalc_problem *problem, arg_id id);
bool has_input(alphacalc_problem *problem, arg_id id);
bool is_isotropic(alphacalc_problem *problem);
bool is_sampled(alphacalc_problem *problem);

/* Adds a field for each of `columns`; people see those in `shown`. */
void add_inputs(record *row, alphacalc_problem *problem, const char *const values[ARG_COUNT],
                arg_set columns, arg_set shown);

/* The columns that CSV gives for any problem, and those that `given` adds. */
arg_set input_columns(arg_set given);

/* Every input that was used, for JSON. Those in `also` count as used. */
json_t *inputs_to_json(alphacalc_problem *problem, const char *const values[ARG_COUNT],
                       arg_set also);

/* Such as "d = 20, b = 4, η = 0.288", for the numeric inputs in `which`. */
spelling spell_inputs(alphacalc_problem *problem, arg_set which);

/* Says in words what the data and the stepsizes are. */
void describe_problem(document *doc, alphacalc_problem *problem,
                      const char *const values[ARG_COUNT]);

#endif
