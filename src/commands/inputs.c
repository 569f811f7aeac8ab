#include "commands/inputs.h"

#include "commands/typeset.h"

#include <inttypes.h>
#include <string.h>

/* A list that came from a file is repeated in JSON only up to this length. */
enum { LONGEST_ECHO = 1000 };

/* Significant digits of an input in words, and of a default in the title of a figure. */
enum { INPUT_DIGITS = 10, TITLE_DIGITS = 4 };

/* More would not fit in a line of a title. */
enum { TITLE_NUMBERS = 4 };

/* Mean stepsizes that are nearer than this, relative, differ only by rounding. */
#define SAME_MEAN 1e-9

double input_number(alphacalc_problem *problem, option_id id)
{
    const alphacalc_input *input = problem_input(problem, id);
    return input ? input->number : NAN;
}

const char *input_word(alphacalc_problem *problem, option_id id)
{
    const alphacalc_input *input = problem_input(problem, id);
    return input ? input->text : NULL;
}

static bool is_for_sampling(option_id id)
{
    return id == OPTION_SEED || id == OPTION_SAMPLES;
}

bool input_is_used(const request *job, alphacalc_problem *problem, option_id id)
{
    if (is_for_sampling(id)) {
        return job->kind->always_samples ||
               (problem->resolved && problem->setting.method == METHOD_MC);
    }
    return problem_input(problem, id == OPTION_TRANSITIONS_FILE ? OPTION_TRANSITIONS : id) != NULL;
}

alphacalc_status refuse_unused(const request *job, const bool used[OPTION_COUNT])
{
    for (option_id id = 0; id < OPTION_INPUT_COUNT; id++) {
        if (!used[id] && (job->given[id] || (job->varied[id] && job->grid.axis_count > 0))) {
            return problem_say(
                job->problem, ALPHACALC_BAD_INPUT, "--%s has no use %s", option_flag(id),
                is_for_sampling(id)                        ? "without --method mc"
                : option_specs[id].group == GROUP_OWN_DATA ? "without --data"
                                                           : "with the chosen --schedule");
        }
    }
    return ALPHACALC_OK;
}

double mean_ratio(const request *job, const alphacalc_problem *problem)
{
    const setting *run = &problem->setting;
    return run->plan.mean / (request_has_list(job) && !request_has(job, OPTION_ETA) ? 1 : run->eta);
}

bool means_differ(interval ratios)
{
    return ratios.high > ratios.low * (1 + SAME_MEAN);
}

cell input_cell(const question *q, option_id id)
{
    const assignment *asked = q->job->varied[id] ? question_change(q, id) : NULL;
    const alphacalc_input *input = problem_input(q->problem, id);
    option_form form = option_specs[id].form;
    double number = asked ? asked->number : NAN;
    bool is_refused = asked && q->status == ALPHACALC_BAD_INPUT && form == FORM_NUMBER;
    /* Some defaults play no part: a table has its own noise and start. */
    bool is_moot =
        (id == OPTION_TOL && q->job->kind->has_own_accuracy) ||
        ((id == OPTION_NOISE || id == OPTION_START) && problem_has(q->problem, OPTION_DATA));
    input = is_moot && input && input->is_default ? NULL : input;
    if (!input || is_refused || (asked && asked->is_label)) {
        /* A value that was refused, or has no use, still names its row. */
        const char *text = asked ? asked->text : NULL;
        bool is_number = form == FORM_NUMBER || form == FORM_SEED;
        return is_number && (!text || decimal_parse(text, &number)) ? exact_cell(number)
                                                                    : text_cell(text);
    }
    if (input->values) {
        bool echoed = q->job->given[id] || asked || input->rows <= LONGEST_ECHO;
        return list_cell(echoed ? input->values : NULL, input->rows);
    }
    if (option_is_switch(id)) {
        return truth_cell(strcmp(input->text, "true") == 0);
    }
    if (form == FORM_SEED) {
        return numeral_cell(input->text);
    }
    return input->text ? text_cell(input->text) : exact_cell(input->number);
}

static const char *symbol_of(option_id id)
{
    return option_specs[id].symbol ? option_specs[id].symbol : option_specs[id].name;
}

static bool is_repeated(const request *job, option_id id)
{
    return option_specs[id].shown.help && (id != job->sought) && command_takes(job->kind, id);
}

/* People must see the stepsize that was assumed. */
static bool is_assumed(const request *job, option_id id)
{
    return id == OPTION_ETA && job->has_rows && !job->given[id] && !request_has_list(job);
}

/* Who sees an input as a column. */
static audience readers_of(const request *job, option_id id)
{
    if (job->varied[id] || is_assumed(job, id)) {
        return FOR_TABLES;
    }
    bool is_always =
        id <= OPTION_P || id == OPTION_METHOD ||
        (option_specs[id].group == GROUP_QUESTION && option_specs[id].form != FORM_LIST) ||
        (is_for_sampling(id) && job->kind->always_samples);
    return is_always || job->given[id] ? FOR_CSV : 0;
}

/* The rows within one answer leave to its own record what JSON would repeat in each. */
static audience shared_readers(const question *q, const record *row)
{
    return row == &q->doc->root ? FOR_ALL : FOR_TABLES;
}

void begin_row(const question *q, record *row)
{
    const request *job = q->job;
    if (job->given[OPTION_CASES]) {
        record_add(row, "line", "line", shared_readers(q, row),
                   in_role(ROLE_INPUT, exact_cell(q->line ? (double)q->line : NAN)));
    }
    for (option_id id = 0; q->doc->readers & FOR_TABLES && id < OPTION_INPUT_COUNT; id++) {
        const option_spec *spec = &option_specs[id];
        audience readers = readers_of(job, id) & q->doc->readers;
        if (readers && is_repeated(job, id)) {
            bool is_setting = job->varied[id] || (is_assumed(job, id) && !job->finds_eta);
            record_add(row, spec->column ? spec->column : spec->name, symbol_of(id), readers,
                       in_role(is_setting ? ROLE_SETTING : ROLE_INPUT, input_cell(q, id)));
        }
    }
}

bool may_sample(const request *job)
{
    const option_value *method = &job->problem->options[OPTION_METHOD];
    return request_has_own_data(job) || request_has(job, OPTION_CURVATURES) ||
           (job->varied[OPTION_METHOD] && !job->repeats_plain_output) ||
           (method->given && method->number == METHOD_MC) || job->kind->always_samples;
}

/* Whether any row may end in brackets, so that CSV needs their columns from the start. */
static bool may_bracket(const request *job)
{
    return may_sample(job) || job->given[OPTION_BUDGET] || request_has(job, OPTION_MOMENTUM) ||
           request_has(job, OPTION_MOMENTA) || request_has(job, OPTION_MOMENTUM_COLUMN);
}

static void add_labels(const question *q, record *row)
{
    const request *job = q->job;
    record *labels = NULL;
    for (size_t i = 0; i < job->label_count + q->change_count; i++) {
        const assignment *namesake =
            i < job->label_count ? NULL : &q->changes[i - job->label_count];
        const char *key = !namesake            ? job->label_keys[i]
                          : namesake->is_label ? option_specs[namesake->id].name
                                               : NULL;
        if (key) {
            cell value = text_cell(namesake ? namesake->text : q->labels ? q->labels[i] : NULL);
            labels = labels                 ? labels
                     : row == &q->doc->root ? record_nest(row, "labels")
                                            : record_new(q->doc);
            record_add(row, key, key, namesake ? 0 : FOR_TABLES, in_role(ROLE_LABEL, value));
            record_put(labels, key, value);
        }
    }
}

void end_row(const question *q, record *row, audience readers)
{
    const request *job = q->job;
    bool is_inaccurate = q->status == ALPHACALC_INACCURATE;
    bool in_csv = may_bracket(job) || (is_inaccurate && !job->has_rows);
    audience of_brackets = (is_inaccurate ? FOR_JSON : 0) | (in_csv ? FOR_CSV : 0);
    if (of_brackets & q->doc->readers) {
        record_add_brackets(row, of_brackets);
    }
    /* Where eta is sought, or ends a regime, the mean at some other eta would mislead. */
    if (job->has_rows && !job->finds_eta) {
        record_add(row, "mean_eta", "mean η",
                   shared_readers(q, row) & (job->shows_means ? FOR_ALL : FOR_MACHINES),
                   exact_cell(q->problem->resolved ? q->problem->setting.plan.mean : NAN));
    }
    if (q->message && !alphacalc_field_named(row, "message")) {
        record_put(row, "message", text_cell(q->message));
    }
    add_labels(q, row);
    document_add_row(q->doc, readers, row);
}

void add_inputs(const question *q, record *row)
{
    const request *job = q->job;
    alphacalc_problem *problem = q->problem;
    record *inputs = record_nest(row, "input");
    for (option_id id = 0; id < OPTION_INPUT_COUNT; id++) {
        const assignment *asked = job->varied[id] ? question_change(q, id) : NULL;
        bool is_left_out = (is_for_sampling(id) && !asked && !input_is_used(job, problem, id)) ||
                           (id == OPTION_TOL && job->digits) || (asked && asked->is_label);
        if (is_left_out || !option_specs[id].shown.help ||
            (!asked && !problem_input(problem, id)) || !command_takes(job->kind, id)) {
            continue;
        }
        cell value = input_cell(q, id);
        /* Most readers of JSON have signed integers, so the upper half of the seeds stays text. */
        if (value.kind == CELL_NUMERAL && strtoumax(value.text, NULL, 10) <= INT64_MAX) {
            record_put_integer(inputs, option_specs[id].name, value.text);
        } else if (!cell_is_empty(value) && (id != job->sought || q->has_found)) {
            record_put(inputs, option_specs[id].name, value);
        }
    }
    const number_array *matrix = problem->options[OPTION_TRANSITIONS].array;
    if (matrix && matrix->rows * matrix->columns <= LONGEST_ECHO) {
        record *rows = record_list(inputs, "transition-matrix");
        for (size_t i = 0; i < matrix->rows; i++) {
            record_put(rows, NULL,
                       list_cell(matrix->values + i * matrix->columns, matrix->columns));
        }
    }
    static const option_id of_the_run[] = {OPTION_BUDGET, OPTION_DIGITS};
    for (size_t i = 0; i < LENGTH(of_the_run); i++) {
        if (job->given[of_the_run[i]]) {
            record_put(inputs, option_specs[of_the_run[i]].name, input_cell(q, of_the_run[i]));
        }
    }
}

void add_provenance(const question *q, record *row)
{
    if (q->doc->readers & FOR_JSON) {
        record_put(row, "method", text_cell(input_word(q->problem, OPTION_METHOD)));
        add_inputs(q, row);
        record_put(row, "version", text_cell(alphacalc_version()));
    }
}

void add_status(const question *q, record *row, alphacalc_status status)
{
    record_add(row, "status", "status", q->job->has_rows ? FOR_ALL : FOR_MACHINES,
               text_cell(alphacalc_status_name(status < ALPHACALC_OK ? status : ALPHACALC_OK)));
}

bool is_plain_input(option_id id, double value)
{
    return (id == OPTION_SIGMA && value == 1) || (id == OPTION_LEVELS && value == 2);
}

static const char *list_inputs(document *doc, alphacalc_problem *problem, const bool *left_out,
                               int default_digits)
{
    const char *words = "";
    for (option_id id = OPTION_D; id < OPTION_METHOD; id++) {
        double value = input_number(problem, id);
        if (!(left_out && left_out[id]) && !isnan(value) && !is_plain_input(id, value)) {
            int digits = problem_input(problem, id)->is_default ? default_digits : INPUT_DIGITS;
            words = document_print(doc, "%s%s%s = %.*g", words, *words ? ", " : "", symbol_of(id),
                                   digits, value);
        }
    }
    return words;
}

const char *spell_inputs(document *doc, alphacalc_problem *problem, const bool *left_out)
{
    return list_inputs(doc, problem, left_out, INPUT_DIGITS);
}

/* A file's name, or a list that was typed. */
static const char *name_features(document *doc, alphacalc_problem *problem, const bool *left_out)
{
    static const option_id files[] = {OPTION_DATA_FILE, OPTION_SPECTRUM_FILE};
    for (size_t i = 0; i < LENGTH(files); i++) {
        const char *path = option_text(&problem->options[files[i]]);
        if (path) {
            const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
            return left_out[files[i]] ? "" : typeset_text(doc, name);
        }
    }
    option_id id = problem_has(problem, OPTION_CURVATURES) ? OPTION_CURVATURES : OPTION_SPECTRUM;
    const alphacalc_input *typed = problem_input(problem, id);
    if (!typed || left_out[id] || left_out[OPTION_SPECTRUM_FILE]) {
        return "";
    }
    if (typed->rows > TITLE_NUMBERS) {
        return document_print(doc, "%zu %s", typed->rows,
                              id == OPTION_SPECTRUM ? "eigenvalues" : "curvatures");
    }
    const char *list = "";
    for (size_t i = 0; i < typed->rows; i++) {
        list = document_join(doc, list, spell(exact_cell(typed->values[i])).text);
    }
    return document_print(doc, "%s (%s)", option_flag(id), list);
}

const char *spell_title(document *doc, alphacalc_problem *problem, const bool *left_out)
{
    /* Words that change the answer as much as a number does. */
    static const struct {
        option_id id;
        const char *value, *name;
    } words[] = {{OPTION_NESTEROV, "true", "Nesterov"}, {OPTION_LOSS, "mse", "MSE"}};
    const char *title =
        document_join(doc, name_features(doc, problem, left_out),
                      typeset_math(doc, list_inputs(doc, problem, left_out, TITLE_DIGITS)));
    for (size_t i = 0; i < LENGTH(words); i++) {
        const char *value = left_out[words[i].id] ? NULL : input_word(problem, words[i].id);
        title = document_join(doc, title,
                              value && strcmp(value, words[i].value) == 0 ? words[i].name : "");
    }
    return title;
}

const char *spell_own_title(const question *q)
{
    bool left_out[OPTION_COUNT] = {[OPTION_ETA] = request_has_list(q->job)};
    const char *word = request_has_list(q->job) ? NULL : input_word(q->problem, OPTION_SCHEDULE);
    return document_join(q->doc, word ? word : "", spell_title(q->doc, q->problem, left_out));
}
