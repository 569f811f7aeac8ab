#include "commands/sheet.h"

#include "commands/inputs.h"
#include "commands/view.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_ROOM = 64 };

static void add_input(sheet *rows, const record *row, size_t place, bool is_shown)
{
    for (size_t i = 0; i < rows->input_count; i++) {
        if (rows->inputs[i].place == place) {
            rows->inputs[i].is_shown |= is_shown;
            return;
        }
    }
    const table_column *column = &row->columns[place];
    bool is_label = column->value.role == ROLE_LABEL;
    rows->inputs[rows->input_count++] =
        (sheet_input){.key = document_keep(rows->memory, column->key),
                      .title = document_keep(rows->memory, column_title(column)),
                      .place = place,
                      .id = is_label ? OPTION_COUNT : option_named(column->key),
                      .is_label = is_label,
                      .is_shown = is_shown,
                      .is_numeric = true};
}

static void add_result(sheet *rows, const record *row, size_t place)
{
    const table_column *column = &row->columns[place];
    sheet_result *earlier = rows->results;
    for (; earlier < rows->results + rows->result_count; earlier++) {
        earlier->has_error |= earlier->place + 1 == place && column_is_error(row, place);
    }
    *earlier = (sheet_result){document_keep(rows->memory, column->key),
                              document_keep(rows->memory, column_title(column)), place, false};
    rows->result_count++;
}

static alphacalc_status add_pivot(sheet *rows, const record *row)
{
    const request *job = rows->job;
    size_t place = column_named(row, job->view.pivot);
    cell_role role = place < row->width ? row->columns[place].value.role : ROLE_RESULT;
    if (role == ROLE_SETTING || role == ROLE_LABEL) {
        add_input(rows, row, place, false);
        rows->inputs[0].is_pivot = true;
        return ALPHACALC_OK;
    }
    const char *names = "";
    for (const table_column *column = row->columns; column < row->columns + row->width; column++) {
        if (column->value.role == ROLE_SETTING || column->value.role == ROLE_LABEL) {
            names = document_join(rows->memory, names, column->key);
        }
    }
    return problem_say(job->problem, ALPHACALC_BAD_INPUT,
                       "--pivot takes what is varied or a column of --cases, not '%.60s'; here: %s",
                       job->view.pivot, names);
}

static void add_headline(sheet *rows, const record *row)
{
    const request *job = rows->job;
    for (const char *const *key = job->headline; *key; key++) {
        size_t place = column_named(row, *key);
        add_result(rows, row, place);
        if (job->view.pivots_table && may_sample(job) && column_is_error(row, place + 1)) {
            add_result(rows, row, place + 1);
        }
        if (job->view.pivot) {
            return;
        }
    }
}

/* What would be refused after the work, and can be told before it. */
static alphacalc_status check_axes_are_shown(const sheet *rows)
{
    const request *job = rows->job;
    for (const sheet_input *input = rows->inputs; input < rows->inputs + rows->input_count;
         input++) {
        const axis *along = request_axis(job, input->id);
        if (job->view.pivots_table && rows->shows_inputs && !input->is_shown && !input->is_pivot &&
            along && axis_varies(along)) {
            return problem_say(
                job->problem, ALPHACALC_BAD_INPUT,
                "--pivot: rows that differ only in %s would fall in one cell; add it "
                "to --show",
                input->key);
        }
    }
    return ALPHACALC_OK;
}

alphacalc_status sheet_open(sheet *rows, const request *job, document *memory,
                            const record *any_row)
{
    *rows = (sheet){.job = job, .memory = memory};
    sheet_input *inputs = document_alloc(memory, any_row->width * sizeof *inputs);
    sheet_result *results = document_alloc(memory, any_row->width * sizeof *results);
    if (!inputs || !results) {
        return problem_no_memory(job->problem);
    }
    rows->inputs = inputs;
    rows->results = results;
    alphacalc_status status = job->view.pivot ? add_pivot(rows, any_row) : ALPHACALC_OK;
    for (size_t i = 0; status == ALPHACALC_OK && i < job->view.shown_count; i++) {
        size_t place = column_named(any_row, job->view.shown[i]);
        if (role_is_input(any_row->columns[place].value.role)) {
            rows->shows_inputs |= !job->view.pivot || place != inputs[0].place;
            add_input(rows, any_row, place, true);
        } else {
            add_result(rows, any_row, place);
        }
    }
    for (size_t place = 0; place < any_row->width; place++) {
        if (any_row->columns[place].value.role == ROLE_SETTING) {
            add_input(rows, any_row, place, false);
        }
    }
    if (rows->result_count == 0) {
        add_headline(rows, any_row);
    }
    status = status == ALPHACALC_OK ? check_axes_are_shown(rows) : status;
    return memory->out_of_memory ? problem_no_memory(job->problem) : status;
}

/* The values are in the sheet's memory. */
static void leave(void *value)
{
    (void)value;
}

void sheet_close(sheet *rows)
{
    for (size_t i = 0; i < rows->input_count; i++) {
        tdestroy(rows->inputs[i].tree, leave);
    }
    free(rows->places);
    free((void *)rows->values);
    free(rows->cells);
}

static int compare_values(const void *first, const void *second)
{
    const cell *a = &((const sheet_value *)first)->value;
    const cell *b = &((const sheet_value *)second)->value;
    if (cell_is_empty(*a) || cell_is_empty(*b)) {
        return cell_is_empty(*b) - cell_is_empty(*a);
    }
    if (a->kind != b->kind || a->count != b->count) {
        return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->count < b->count ? -1 : 1;
    }
    return a->text     ? strcmp(a->text, b->text)
           : a->values ? memcmp(a->values, b->values, a->count * sizeof(double))
                       : (a->number.value > b->number.value) - (a->number.value < b->number.value);
}

static const sheet_value *share(sheet *rows, sheet_input *input, cell value)
{
    sheet_value **found = tfind(&(sheet_value){value, 0}, &input->tree, compare_values);
    sheet_value *made = found ? NULL : document_alloc(rows->memory, sizeof *made);
    if (made) {
        *made = (sheet_value){document_keep_cell(rows->memory, value), ++input->count};
        rows->memory->out_of_memory |= !tsearch(made, &input->tree, compare_values);
        /* A seed is a numeral. */
        bool is_numeral = value.kind == CELL_NUMERAL && value.text;
        made->value.number.value = is_numeral ? strtod(value.text, NULL) : value.number.value;
        input->is_numeric &= is_numeral || (value.kind == CELL_EXACT && !cell_is_empty(value));
    }
    return found ? *found : made;
}

/* Elsewhere a blank is a value like any other: a row without momentum is not one with some. */
static bool may_be_unused(option_id id)
{
    return (id >= OPTION_RANGE && id <= OPTION_STRIDE) || id == OPTION_SEED || id == OPTION_SAMPLES;
}

static bool make_room(sheet *rows)
{
    size_t room = rows->room ? 2 * rows->room : FIRST_ROOM;
    size_t *places = realloc(rows->places, room * sizeof *places);
    rows->places = places ? places : rows->places;
    void *values = realloc((void *)rows->values, (room * rows->input_count + 1) * sizeof(void *));
    rows->values = values ? values : (void *)rows->values;
    cell *cells = realloc(rows->cells, room * rows->result_count * sizeof *cells);
    rows->cells = cells ? cells : rows->cells;
    rows->room = places && values && cells ? room : rows->room;
    rows->memory->out_of_memory |= rows->room != room;
    return rows->room == room;
}

static void add_row(sheet *rows, const question *q, const record *row)
{
    for (size_t i = 0; i < rows->input_count; i++) {
        sheet_input *input = &rows->inputs[i];
        cell value = view_input(rows->job, &row->columns[input->place]);
        /* A row that was refused has no defaults. */
        bool is_gap = cell_is_empty(value) && !input->is_label &&
                      (may_be_unused(input->id) || q->status == ALPHACALC_BAD_INPUT);
        input->has_gaps |= is_gap;
        rows->values[rows->count * rows->input_count + i] =
            is_gap ? NULL : share(rows, input, value);
    }
    for (size_t i = 0; i < rows->result_count; i++) {
        cell value = row->columns[rows->results[i].place].value;
        value.remark = status_of_column(row, rows->results[i].place);
        rows->cells[rows->count * rows->result_count + i] = document_keep_cell(rows->memory, value);
    }
    rows->places[rows->count++] = q->line ? q->line : q->index + 1;
}

void sheet_add(sheet *rows, const question *q)
{
    const text_block *table = q->doc->out_of_memory ? NULL : document_table(q->doc);
    for (const record *row = table ? table->first_row : NULL; row; row = row->next_row) {
        rows->has_overflowed |= rows->count == MOST_KEPT_ROWS;
        if (!rows->has_overflowed && (rows->count < rows->room || make_room(rows))) {
            add_row(rows, q, row);
        }
    }
}
