#include "commands/view.h"

#include "commands/figure.h"
#include "commands/inputs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* In inches. A larger picture would need over 100 MB as a bitmap. */
static const interval sides = {1, 20};

/* In bytes. */
enum { LONGEST_TITLE = 300 };

/* Significant digits: of a table without --round; and of an input that is never cut short. */
enum { TABLE_DIGITS = 10, SHORT_INPUT = 6 };

static alphacalc_status read_size(request *job, document *doc)
{
    const char *text = input_word(job->problem, OPTION_SIZE);
    size_t length = strcspn(text, "xX");
    presentation *view = &job->view;
    bool is_valid = text[length] &&
                    decimal_parse(document_print(doc, "%.*s", (int)length, text), &view->width) &&
                    decimal_parse(text + length + 1, &view->height) &&
                    smaller(view->width, view->height) >= sides.low &&
                    larger(view->width, view->height) <= sides.high;
    return is_valid ? ALPHACALC_OK
                    : problem_say(job->problem, ALPHACALC_BAD_INPUT,
                                  "--size takes a width and a height of 1 to 20 inches, such as "
                                  "3.3x2.5, not '%.60s'",
                                  text);
}

static alphacalc_status check_use(const request *job)
{
    const option_value *format = &job->problem->options[OPTION_FORMAT];
    bool has_table = format->given && format->number != FORMAT_JSON;
    bool has_figure = job->wants_figure && command_takes(job->kind, OPTION_PLOT);
    const char *title = input_word(job->problem, OPTION_TITLE);
    const struct {
        option_id id;
        bool is_faulty;
        const char *fault;
    } rules[] = {
        {OPTION_TITLE, !has_figure, "has no use without --plot"},
        {OPTION_SIZE, !has_figure, "has no use without --plot"},
        {OPTION_TITLE, title && strlen(title) > LONGEST_TITLE, "has a limit of 300 bytes"},
        {OPTION_PIVOT, !job->has_rows, "needs --vary or --cases"},
        {OPTION_PIVOT, !has_table && !has_figure, "shapes a table or a plot, and JSON is neither"},
        {OPTION_SHOW, !has_table && !job->view.draws_rows,
         "shapes a table or a plot, and JSON is neither"},
        {OPTION_ROUND, !has_table, "shapes a table, and JSON is none"},
        {OPTION_ROUND, job->digits > 0, "conflicts with --digits: give one"},
    };
    for (size_t i = 0; i < LENGTH(rules); i++) {
        if (job->given[rules[i].id] && rules[i].is_faulty) {
            return problem_say(job->problem, ALPHACALC_BAD_INPUT, "--%s %s",
                               option_flag(rules[i].id), rules[i].fault);
        }
    }
    return ALPHACALC_OK;
}

alphacalc_status view_open(request *job, document *doc)
{
    presentation *view = &job->view;
    const option_value *options = job->problem->options;
    bool has_table = job->given[OPTION_FORMAT] && options[OPTION_FORMAT].number != FORMAT_JSON;
    view->pivot = input_word(job->problem, OPTION_PIVOT);
    view->digits = job->given[OPTION_ROUND] ? (int)options[OPTION_ROUND].number : 0;
    view->is_csv = has_table && options[OPTION_FORMAT].number == FORMAT_CSV;
    view->pivots_table = view->pivot && has_table;
    view->draws_rows =
        job->wants_figure && job->kind->takes[OPTION_PLOT] && !job->kind->draws_itself;
    view->needs_figure = job->given[OPTION_PLOT] || job->given[OPTION_TITLE] ||
                         job->given[OPTION_SIZE] ||
                         (!has_table && (view->pivot || job->given[OPTION_SHOW]));
    if (job->given[OPTION_SHOW] &&
        !(view->shown =
              split_list(doc, input_word(job->problem, OPTION_SHOW), ",", &view->shown_count))) {
        return problem_no_memory(job->problem);
    }
    alphacalc_status status = check_use(job);
    status = status == ALPHACALC_OK && job->given[OPTION_SIZE] ? read_size(job, doc) : status;
    if (status == ALPHACALC_OK && view->draws_rows && figure_check(job) != ALPHACALC_OK) {
        view->draws_rows = false;
        status = view->needs_figure ? ALPHACALC_BAD_INPUT : ALPHACALC_OK;
    }
    if (status == ALPHACALC_OK && view->pivots_table &&
        (double)job->grid.count * larger((double)job->orders.count, 1) > MOST_KEPT_ROWS) {
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "--pivot has a limit of 250,000 rows");
    }
    return status;
}

size_t column_named(const record *row, const char *key)
{
    size_t found = row->width;
    for (size_t place = row->width; place-- > 0;) {
        const char *own = row->columns[place].key;
        size_t i = 0;
        while (own && own[i] && (own[i] == key[i] || (own[i] == '_' && key[i] == '-'))) {
            i++;
        }
        found = own && !own[i] && !key[i] ? place : found;
    }
    return found;
}

bool starts_with_variable(const char *title)
{
    return isalpha((unsigned char)*title) && (!title[1] || strncmp(title + 1, " = ", 3) == 0);
}

bool column_is_error(const record *row, size_t place)
{
    return place > 0 && place < row->width &&
           (row->columns[place].value.kind == CELL_ERROR ||
            row->columns[place].value.role == ROLE_ERRORS);
}

static size_t status_column(const record *row, size_t place)
{
    const char *key = row->columns[place].key;
    bool is_isotropic = key && strncmp(key, "isotropic_", strlen("isotropic_")) == 0;
    return column_named(row, is_isotropic ? "isotropic_status" : "status");
}

const char *status_of_column(const record *row, size_t place)
{
    size_t at = status_column(row, place);
    const char *status = at < row->width ? row->columns[at].value.text : NULL;
    return status && strcmp(status, alphacalc_status_name(ALPHACALC_OK)) != 0 ? status : NULL;
}

alphacalc_status view_check(const request *job, const record *any_row)
{
    const presentation *view = &job->view;
    for (size_t i = 0; i < view->shown_count; i++) {
        size_t place = column_named(any_row, view->shown[i]);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (column_named(any_row, view->shown[earlier]) == place) {
                return problem_say(job->problem, ALPHACALC_BAD_INPUT, "--show names %.60s twice",
                                   view->shown[i]);
            }
        }
        if (place < any_row->width) {
            continue;
        }
        const char *names = "";
        for (size_t k = 0; k < any_row->width; k++) {
            const table_column *column = &any_row->columns[k];
            if (!column_is_error(any_row, k) && !role_is_end(column->value.role)) {
                names = document_print(any_row->owner, "%s%s%s", names, k ? ", " : "", column->key);
            }
        }
        return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                           "--show takes columns of --format csv, not '%.60s'; here: %s",
                           view->shown[i], names);
    }
    return ALPHACALC_OK;
}

/* What was typed stays whole. A long value that we computed, such as a point of a log range, gets a
 * digit more than the results, or enough to tell it from its neighbours. */
cell view_input(const request *job, const table_column *column)
{
    cell value = column->value;
    if (!job->view.digits || job->view.is_csv || value.kind != CELL_EXACT || !column->key) {
        return value;
    }
    option_id id = option_named(column->key);
    const axis *along = request_axis(job, id);
    double number = value.number.value;
    char digits[DECIMAL_SIZE];
    bool is_typed = along ? along->items != NULL : id < OPTION_COUNT && request_has(job, id);
    if (is_typed || !isfinite(number) || number == floor(number) ||
        strtod(decimal_round(number, SHORT_INPUT, digits), NULL) == number) {
        return value;
    }
    double gap = INFINITY; /* relative */
    if (along && along->points > 1) {
        long double length =
            along->logarithmic ? logl(along->to / along->from) : (along->to - along->from) / number;
        gap = fabs((double)length) / (double)(along->points - 1);
    }
    value.most_digits = (int)clamp(ceil(-log10(gap)) + 2, job->view.digits + 1, DBL_DIG);
    return value;
}

cell view_result(const request *job, cell value, bool has_error)
{
    const presentation *view = &job->view;
    bool is_series = value.kind == CELL_LIST && value.errors;
    if (value.kind < CELL_VALUE && !is_series) {
        value.remark = value.kind == CELL_NUMERAL ? value.remark : NULL;
        value.is_spelled = value.remark && cell_is_empty(value) && view->pivot;
        return value;
    }
    bool is_error = value.kind == CELL_ERROR || value.role == ROLE_ERRORS;
    bool is_plain_csv = view->is_csv && !view->pivot;
    value.is_spelled = !view->is_csv || view->digits ||
                       (view->pivot && (cell_is_empty(value) || (!has_error && !is_error)));
    value.is_alone = !has_error && !is_error;
    value.remark = is_error || is_plain_csv ? NULL : value.remark;
    value.is_bracket &= !is_plain_csv || !cell_is_empty(value);
    /* A program reads CSV, and wants a number where people get "< 2e-9". */
    value.kind = view->is_csv && value.kind == CELL_INDEX ? CELL_VALUE : value.kind;
    value.most_digits = view->digits        ? view->digits
                        : view->is_csv      ? DBL_DIG
                        : value.most_digits ? value.most_digits
                                            : TABLE_DIGITS;
    return value;
}

/* The places of the columns to write. A sampled error is too large to leave out. Returns their
 * count. */
static size_t choose_columns(const request *job, const record *row, size_t *places)
{
    const presentation *view = &job->view;
    size_t count = 0;
    for (; count < view->shown_count; count++) {
        places[count] = column_named(row, view->shown[count]);
    }
    for (size_t place = 0; view->shown_count == 0 && place < row->width; place++) {
        places[count] = place;
        count += view->is_csv || may_sample(job) || !column_is_error(row, place);
    }
    return count;
}

static bool is_among(size_t place, const size_t *places, size_t count)
{
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        found |= places[i] == place;
    }
    return found;
}

static record *view_row(const request *job, const record *row)
{
    document *doc = row->owner;
    record *shown = record_new(doc);
    size_t *places = document_alloc(doc, (row->width + 1) * sizeof *places);
    table_column *columns = document_alloc(doc, (row->width + 1) * sizeof *columns);
    if (!places || !columns) {
        return shown;
    }
    size_t count = choose_columns(job, row, places);
    for (size_t i = 0; i < count; i++) {
        size_t place = places[i];
        table_column *column = &columns[i];
        *column = row->columns[place];
        if (column_is_error(row, place) && (i == 0 || places[i - 1] + 1 != place)) {
            column->title = document_print(doc, "± of %s", column_title(&row->columns[place - 1]));
        }
        column->has_variable =
            column->value.role != ROLE_LABEL && starts_with_variable(column_title(column));
        /* Where the status is not shown, a result that is missing says why. */
        if (!is_among(status_column(row, place), places, count)) {
            column->value.remark = status_of_column(row, place);
        }
        column->value =
            view_result(job, view_input(job, column),
                        column_is_error(row, place + 1) && is_among(place + 1, places, count));
    }
    *shown = (record){.owner = doc, .columns = columns, .width = count, .lines = row->lines};
    return shown;
}

text_block *view_blocks(const request *job, document *doc)
{
    if (job->view.shown_count == 0 && !job->view.digits) {
        return doc->blocks;
    }
    text_block *first = NULL;
    text_block **link = &first;
    for (const text_block *block = doc->blocks; block; block = block->next) {
        text_block *copy = *link = document_alloc(doc, sizeof *copy);
        if (!copy) {
            return NULL;
        }
        *copy = (text_block){.sentence = block->sentence};
        record **next = &copy->first_row;
        for (const record *row = block->first_row; row; row = row->next_row) {
            *next = copy->last_row = view_row(job, row);
            next = &copy->last_row->next_row;
        }
        link = &copy->next;
    }
    return doc->out_of_memory ? NULL : first;
}
