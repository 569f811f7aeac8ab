#include "cli/inputs.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A list that came from a file is repeated in JSON only up to this length. */
enum { LONGEST_ECHO = 1000 };

arg_set given_args(const char *const values[ARG_COUNT])
{
    arg_set given = 0;
    for (arg_id id = 0; id < ARG_COUNT; id++) {
        given |= values[id] ? ARG_BIT(id) : 0;
    }
    return given;
}

static bool files_fit(const char *const values[ARG_COUNT], read_report *report)
{
    static const struct {
        arg_id first, second;
        bool conflict; /* or else the first needs the second */
    } pairs[] = {
        {ARG_STEPS, ARG_STEPS_FILE, true},       {ARG_DURATIONS, ARG_STEPS_FILE, true},
        {ARG_RANGE, ARG_STEPS_FILE, true},       {ARG_LEVELS, ARG_STEPS_FILE, true},
        {ARG_SPECTRUM, ARG_SPECTRUM_FILE, true}, {ARG_STEPS_COLUMN, ARG_STEPS_FILE, false},
        {ARG_COLUMNS, ARG_DATA, false},
    };
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        if (values[pairs[i].first] && (values[pairs[i].second] != NULL) == pairs[i].conflict) {
            snprintf(report->text, sizeof report->text, "--%s %s --%s",
                     arg_specs[pairs[i].first].name, pairs[i].conflict ? "conflicts with" : "needs",
                     arg_specs[pairs[i].second].name);
            return false;
        }
    }
    return true;
}

static alphacalc_status read_file(alphacalc_problem *problem, const char *const values[ARG_COUNT],
                                  arg_id id, read_report *report)
{
    read_options options = {.steps_column = values[ARG_STEPS_COLUMN],
                            .count_column = values[ARG_COUNT_COLUMN],
                            .momentum_column = values[ARG_MOMENTUM_COLUMN],
                            .separator = values[ARG_SEPARATOR],
                            .header = values[ARG_HEADER],
                            .target = values[ARG_TARGET],
                            .normalize = values[ARG_NORMALIZE] != NULL,
                            .columns = values[ARG_COLUMNS],
                            .exact = values[ARG_DIGITS] != NULL};
    switch (id) {
    case ARG_STEPS_FILE:
        return read_steps(problem, values[id], &options, report);
    case ARG_TRANSITIONS:
        return read_transitions(problem, values[id], &options, report);
    case ARG_SPECTRUM_FILE:
        return read_spectrum(problem, values[id], &options, report);
    case ARG_DATA:
        return read_data(problem, values[id], &options, report);
    default:
        return ALPHACALC_OK;
    }
}

alphacalc_status apply_args(alphacalc_problem *problem, const char *const values[ARG_COUNT],
                            arg_set which, bool tell, read_report *report)
{
    which |= which & ARG_BIT(ARG_STEPS_COLUMN) ? ARG_BIT(ARG_STEPS_FILE) : 0;
    which |= which & ARG_BIT(ARG_COLUMNS) ? ARG_BIT(ARG_DATA) : 0;
    /* With --cases, a file and its column may be named in different places. */
    if (!(tell && values[ARG_CASES]) && !files_fit(values, report)) {
        return ALPHACALC_BAD_INPUT;
    }
    for (arg_id id = 0; id < ARG_COUNT; id++) {
        if (which & ARG_BIT(id) && values[id] && arg_specs[id].kind != TAKES_TEXT) {
            alphacalc_status status = alphacalc_set(problem, arg_specs[id].name, values[id]);
            if (status != ALPHACALC_OK) {
                snprintf(report->text, sizeof report->text, "%s", alphacalc_message(problem));
                return status;
            }
        }
    }
    for (arg_id id = 0; id < ARG_CASE_COUNT; id++) {
        report->text[0] = '\0';
        if (which & ARG_BIT(id) && values[id] &&
            read_file(problem, values, id, report) != ALPHACALC_OK) {
            return report->status;
        }
        const char *schedule = values[ARG_SCHEDULE];
        if (id == ARG_STEPS_FILE && schedule && strcasecmp(schedule, "markov") == 0 && values[id] &&
            has_input(problem, ARG_DURATIONS)) {
            snprintf(report->text, sizeof report->text,
                     "--schedule markov takes a stepsize for each state, but %.200s is a log with "
                     "gaps between its steps",
                     values[id]);
            return ALPHACALC_BAD_INPUT;
        }
        if (tell && report->text[0]) {
            complain(EXIT_ANSWERED, "%s", report->text);
        }
    }
    return ALPHACALC_OK;
}

bool has_input(alphacalc_problem *problem, arg_id id)
{
    return alphacalc_get(problem, arg_specs[id].name) != NULL;
}

double input_number(alphacalc_problem *problem, arg_id id)
{
    const alphacalc_input *input = alphacalc_get(problem, arg_specs[id].name);
    return input ? input->number : NAN;
}

const char *input_word(alphacalc_problem *problem, arg_id id)
{
    const alphacalc_input *input = alphacalc_get(problem, arg_specs[id].name);
    return input ? input->text : NULL;
}

bool is_isotropic(alphacalc_problem *problem)
{
    return has_input(problem, ARG_D);
}

#define SAMPLING_ARGS (ARG_BIT(ARG_SEED) | ARG_BIT(ARG_SAMPLES))

bool is_sampled(alphacalc_problem *problem)
{
    const char *method = input_word(problem, ARG_METHOD);
    return method && strcmp(method, "mc") == 0;
}

arg_set unused_args(alphacalc_problem *problem, arg_set wanted)
{
    arg_set unused = wanted & SAMPLING_ARGS && !is_sampled(problem) ? wanted & SAMPLING_ARGS : 0;
    for (arg_id id = 0; id < ARG_CASE_COUNT; id++) {
        bool is_option = arg_specs[id].kind != TAKES_TEXT || id == ARG_TRANSITIONS;
        unused |= wanted & ARG_BIT(id) && is_option && !has_input(problem, id) ? ARG_BIT(id) : 0;
    }
    return unused;
}

exit_code refuse_unused(arg_set unused)
{
    for (arg_id id = 0; id < ARG_COUNT; id++) {
        if (unused & ARG_BIT(id)) {
            return complain(EXIT_BAD_INPUT, "--%s has no use %s", arg_specs[id].name,
                            ARG_BIT(id) & SAMPLING_ARGS ? "without --method mc"
                            : id == ARG_STANDARDIZE     ? "without --data"
                                                        : "with the chosen --schedule");
        }
    }
    return EXIT_ANSWERED;
}

static cell input_cell(alphacalc_problem *problem, const char *const values[ARG_COUNT], arg_id id)
{
    if (arg_specs[id].kind == TAKES_TEXT) {
        return text_cell(values[id]);
    }
    const alphacalc_input *input = alphacalc_get(problem, arg_specs[id].name);
    if (!input) {
        return text_cell(NULL);
    }
    if (input->values) {
        bool echoed = values[id] || input->rows <= LONGEST_ECHO;
        return (cell){
            .kind = echoed ? CELL_LIST : CELL_NONE, .values = input->values, .count = input->rows};
    }
    if (!arg_specs[id].value_name) {
        return truth_cell(strcmp(input->text, "true") == 0);
    }
    if (id == ARG_SEED) {
        return numeral_cell(input->text);
    }
    return input->text ? text_cell(input->text) : exact_cell(input->number);
}

static const char *symbol_of(arg_id id)
{
    static const char *const symbols[ARG_COUNT] = {
        [ARG_SIGMA] = "σ", [ARG_ETA] = "η", [ARG_RANGE] = "R", [ARG_LEVELS] = "K"};
    return symbols[id] ? symbols[id] : arg_specs[id].name;
}

arg_set input_columns(arg_set given)
{
    return (given & (ARG_BIT(ARG_THREADS) - 1)) | (ARG_BIT(ARG_STEPS) - 1) | ARG_BIT(ARG_METHOD);
}

void add_inputs(record *row, alphacalc_problem *problem, const char *const values[ARG_COUNT],
                arg_set columns, arg_set shown)
{
    for (arg_id id = 0; id < ARG_COUNT; id++) {
        if ((columns | shown) & ARG_BIT(id)) {
            record_add(row, arg_specs[id].name, symbol_of(id),
                       shown & ARG_BIT(id) ? FOR_TABLES : FOR_CSV, input_cell(problem, values, id));
        }
    }
}

static json_t *matrix_to_json(const alphacalc_input *matrix)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < matrix->rows; i++) {
        cell row = {.kind = CELL_LIST,
                    .values = matrix->values + i * matrix->columns,
                    .count = matrix->columns};
        json_array_append_new(rows, cell_to_json(row));
    }
    return rows;
}

json_t *inputs_to_json(alphacalc_problem *problem, const char *const values[ARG_COUNT],
                       arg_set also)
{
    arg_set which =
        ((ARG_BIT(ARG_CASE_COUNT) - 1) & ~(is_sampled(problem) ? 0 : SAMPLING_ARGS)) | also;
    json_t *object = must_have(json_object());
    for (arg_id id = 0; id < ARG_COUNT; id++) {
        cell value = which & ARG_BIT(id) ? input_cell(problem, values, id) : text_cell(NULL);
        if (value.kind == CELL_NONE || (id == ARG_TOL && values[ARG_DIGITS])) {
            continue;
        }
        /* Jansson's integers are signed, so the upper half of the seeds stays text. */
        errno = 0;
        json_int_t seed = id == ARG_SEED ? strtoll(value.text, NULL, 10) : 0;
        json_object_set_new_nocheck(object, arg_specs[id].name,
                                    id == ARG_SEED && errno == 0 ? json_integer(seed)
                                                                 : cell_to_json(value));
    }
    const alphacalc_input *matrix = alphacalc_get(problem, "transitions");
    if (matrix && matrix->rows * matrix->columns <= LONGEST_ECHO) {
        json_object_set_new(object, "transition-matrix", matrix_to_json(matrix));
    }
    if (values[ARG_DIGITS]) {
        json_object_set_new(object, "digits",
                            json_integer((json_int_t)strtod(values[ARG_DIGITS], NULL)));
    }
    return object;
}

spelling spell_inputs(alphacalc_problem *problem, arg_set which)
{
    spelling out = {""};
    for (arg_id id = ARG_D; id <= ARG_P; id++) {
        double value = input_number(problem, id);
        size_t used = strlen(out.text);
        bool is_plain = (id == ARG_SIGMA && value == 1) || (id == ARG_LEVELS && value == 2);
        if (which & ARG_BIT(id) && !isnan(value) && !is_plain) {
            snprintf(out.text + used, sizeof out.text - used, "%s%s = %.10g", used ? ", " : "",
                     symbol_of(id), value);
        }
    }
    return out;
}
