#include "commands/pivot.h"

#include "commands/arrangement.h"
#include "commands/view.h"

#include <string.h>

/* Rows that share no line leave most cells empty, so there can be far more cells than rows. */
enum { MOST_CELLS = 1000000 };

static bool is_beside(const arrangement *plan, size_t input)
{
    const sheet *rows = plan->rows;
    return (plan->uses[input] == USE_LINES || plan->uses[input] == USE_OF_LINE) &&
           (!rows->shows_inputs || rows->inputs[input].is_shown);
}

static bool follows_its_value(const sheet *rows, size_t result)
{
    const sheet_result *before = result > 0 ? &rows->results[result - 1] : NULL;
    return before && before->has_error && before->place + 1 == rows->results[result].place;
}

/* In CSV a group is known by the pivot's value alone, and its other results by their keys. */
static table_column head_of(const arrangement *plan, const char *name, size_t row, size_t result)
{
    const sheet *rows = plan->rows;
    document *doc = plan->doc;
    size_t values = 0;
    for (size_t i = 0; i < rows->result_count; i++) {
        values += !follows_its_value(rows, i);
    }
    const sheet_value *pivot = sheet_value_at(rows, row, 0);
    char digits[DECIMAL_SIZE];
    const char *key = pivot && pivot->value.kind == CELL_EXACT && !cell_is_empty(pivot->value)
                          ? document_keep(doc, decimal_format(pivot->value.number.value, digits))
                          : spell_setting(plan, row, 0, false);
    const sheet_result *about = &rows->results[result];
    bool is_error = follows_its_value(rows, result);
    if (values > 1) {
        return (table_column){
            .key = document_print(doc, "%s_%s", key, about->key),
            .title = is_error ? "±" : document_print(doc, "%s: %s", name, about->title)};
    }
    return (table_column){.key = is_error ? document_print(doc, "%s_error", key) : key,
                          .title = is_error ? "±" : name};
}

/* The table itself does not say what its cells are, nor what all of them share. */
static void say_what_it_holds(const arrangement *plan)
{
    const sheet *rows = plan->rows;
    document *doc = plan->doc;
    const char *note = "the cells hold";
    for (size_t i = 0; i < rows->result_count; i++) {
        note = document_print(doc, "%s%s %s", note, i ? "," : "", rows->results[i].key);
    }
    const char *shared = spell_shared(plan, NULL, false);
    bool is_evident = rows->job->view.shown_count > 0 || rows->job->kind == &sweep_command ||
                      rows->job->kind == &solve_command;
    if (*shared || !is_evident) {
        document_add_note(doc, ALPHACALC_OK,
                          document_print(doc, "%s%s%s", note, *shared ? ", at " : "", shared));
    }
    for (size_t i = 0; i < rows->input_count; i++) {
        if (plan->uses[i] == USE_NONE) {
            document_add_note(doc, ALPHACALC_OK,
                              document_print(doc,
                                             "warning: the cells of a row differ in %s, which "
                                             "--show leaves out",
                                             rows->inputs[i].key));
        }
    }
}

/* `found` has the row in each cell, counted from 1; or 0. */
static void add_lines(const arrangement *plan, const size_t *found, const char **names)
{
    const sheet *rows = plan->rows;
    document *doc = plan->doc;
    size_t groups = plan->groups.count;
    size_t beside = 0;
    for (size_t i = 0; i < rows->input_count; i++) {
        beside += is_beside(plan, i);
    }
    size_t width = beside + groups * rows->result_count;
    table_column *table = document_alloc(doc, plan->lines.count * width * sizeof *table);
    table_column *column = table;
    for (size_t i = 0; table && i < rows->input_count; i++) {
        const size_t *witness = is_beside(plan, i) ? witnesses(plan, plan->lines, i) : NULL;
        for (size_t line = 0; witness && line < plan->lines.count; line++) {
            const sheet_value *own = sheet_value_at(rows, witness[line], i);
            const sheet_input *input = &rows->inputs[i];
            column[line * width] =
                (table_column){input->key, input->title, own ? own->value : exact_cell(NAN),
                               !input->is_label && starts_with_variable(input->title)};
        }
        column += witness != NULL;
    }
    const size_t *witness = table ? witnesses(plan, plan->groups, 0) : NULL;
    for (size_t k = 0; witness && k < groups * rows->result_count; k++, column++) {
        size_t group = k / rows->result_count;
        size_t result = k % rows->result_count;
        table_column entry = head_of(plan, names[group], witness[group], result);
        entry.has_variable = !rows->inputs[0].is_label && starts_with_variable(entry.title);
        for (size_t line = 0; line < plan->lines.count; line++) {
            size_t row = found[line * groups + group];
            entry.value = row ? view_result(rows->job, sheet_cell_at(rows, row - 1, result),
                                            rows->results[result].has_error)
                              : exact_cell(NAN);
            column[line * width] = entry;
        }
    }
    for (size_t line = 0; witness && line < plan->lines.count; line++) {
        record *row = record_new(doc);
        *row = (record){.owner = doc, .columns = table + line * width, .width = width};
        document_add_row(doc, FOR_TABLES, row);
    }
}

alphacalc_status add_pivoted_table(document *doc, const sheet *rows)
{
    alphacalc_problem *problem = rows->job->problem;
    arrangement plan;
    if (!arrange(&plan, rows, doc, false)) {
        return problem_no_memory(problem);
    }
    size_t groups = plan.groups.count;
    size_t count = plan.lines.count * groups;
    if (rows->has_overflowed || count * rows->result_count > MOST_CELLS) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "--pivot has a limit of %s",
                           rows->has_overflowed ? "250,000 rows" : "1e6 cells");
    }
    size_t *found = document_alloc(doc, count * sizeof *found);
    const char **names = name_groups(&plan, false);
    if (!found || !names) {
        return problem_no_memory(problem);
    }
    memset(found, 0, count * sizeof *found);
    for (size_t row = 0; row < rows->count; row++) {
        size_t *place = &found[plan.lines.of_row[row] * groups + plan.groups.of_row[row]];
        if (*place) {
            return refuse_collision(&plan, *place - 1, row, false);
        }
        *place = row + 1;
    }
    add_lines(&plan, found, names);
    say_what_it_holds(&plan);
    return ALPHACALC_OK;
}
