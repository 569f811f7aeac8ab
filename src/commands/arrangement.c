#include "commands/arrangement.h"

#include "commands/inputs.h"
#include "commands/typeset.h"

#include <gsl/gsl_sort_ulong.h>
#include <string.h>

static size_t number_at(const sheet *rows, size_t row, size_t input)
{
    const sheet_value *value = sheet_value_at(rows, row, input);
    return value ? value->number : 0;
}

static size_t *new_numbers(document *doc, size_t count)
{
    size_t *numbers = document_alloc(doc, (count + 1) * sizeof *numbers);
    return numbers ? memset(numbers, 0, (count + 1) * sizeof *numbers) : NULL;
}

/* Splits each part by the input's values. */
static void refine(const arrangement *plan, partition *parts, size_t input)
{
    const sheet *rows = plan->rows;
    unsigned long *keys = document_alloc(plan->doc, rows->count * sizeof *keys);
    size_t *order = new_numbers(plan->doc, rows->count);
    size_t *numbers = new_numbers(plan->doc, rows->count);
    if (!keys || !order || !numbers) {
        return;
    }
    for (size_t row = 0; row < rows->count; row++) {
        keys[row] =
            parts->of_row[row] * (rows->inputs[input].count + 1) + number_at(rows, row, input);
    }
    gsl_sort_ulong_index(order, keys, 1, rows->count);
    for (size_t i = 0, rank = 0; i < rows->count; i++) {
        rank += i > 0 && keys[order[i]] != keys[order[i - 1]];
        parts->of_row[order[i]] = rank;
    }
    parts->count = 0;
    for (size_t row = 0; row < rows->count; row++) {
        size_t *number = &numbers[parts->of_row[row]];
        *number = *number ? *number : ++parts->count;
        parts->of_row[row] = *number - 1;
    }
}

size_t *witnesses(const arrangement *plan, partition parts, size_t input)
{
    size_t *found = new_numbers(plan->doc, parts.count);
    for (int needs_value = 0; found && needs_value < 2; needs_value++) {
        for (size_t row = 0; row < plan->rows->count; row++) {
            if (!needs_value || sheet_value_at(plan->rows, row, input)) {
                found[parts.of_row[row]] = row;
            }
        }
    }
    return found;
}

/* Whether the rows of each part that use the input agree on it. */
static bool decides(const arrangement *plan, partition parts, size_t input)
{
    const sheet *rows = plan->rows;
    const size_t *witness = witnesses(plan, parts, input);
    bool agree = true;
    for (size_t row = 0; witness && row < rows->count; row++) {
        size_t number = number_at(rows, row, input);
        agree &= number == 0 || number == number_at(rows, witness[parts.of_row[row]], input);
    }
    return agree;
}

static bool is_order(const sheet_input *input)
{
    return input->id == OPTION_S && !input->is_pivot && input->count > 1;
}

static bool makes_curves(const sheet *rows, const sheet_input *input)
{
    /* lambda is drawn against s, whatever else moves. */
    bool has_orders = false;
    for (size_t i = 0; i < rows->input_count; i++) {
        has_orders |= is_order(&rows->inputs[i]);
    }
    return !input->is_numeric || (has_orders && !rows->shows_inputs && !is_order(input));
}

static input_use use_of(arrangement *plan, size_t i, bool is_figure, bool makes_groups)
{
    const sheet *rows = plan->rows;
    const sheet_input *input = &rows->inputs[i];
    bool is_asked_for = input->is_shown && !is_figure;
    if (!is_asked_for && input->count <= 1) {
        return USE_FIXED;
    }
    if (!is_asked_for && decides(plan, plan->groups, i)) {
        return USE_OF_GROUP;
    }
    if (makes_groups) {
        refine(plan, &plan->groups, i);
        return USE_GROUPS;
    }
    if (decides(plan, plan->lines, i)) {
        return USE_OF_LINE;
    }
    if (rows->shows_inputs && !input->is_shown) {
        return USE_NONE;
    }
    refine(plan, &plan->lines, i);
    return USE_LINES;
}

bool arrange(arrangement *plan, const sheet *rows, document *doc, bool is_figure)
{
    *plan = (arrangement){rows,
                          doc,
                          {new_numbers(doc, rows->count), 1},
                          {new_numbers(doc, rows->count), 1},
                          document_alloc(doc, (rows->input_count + 1) * sizeof *plan->uses)};
    /* Groups come before lines. Within each, inputs with gaps come last, since those without may
     * settle them: R = eta/4 needs no lines of its own, where a constant schedule would be alone.
     */
    for (int pass = 0; pass < 4; pass++) {
        for (size_t i = 0; i < rows->input_count && !doc->out_of_memory; i++) {
            const sheet_input *input = &rows->inputs[i];
            bool makes_groups = is_figure && makes_curves(rows, input);
            if (input->is_pivot && pass == 0) {
                refine(plan, &plan->groups, i);
                plan->uses[i] = USE_GROUPS;
            } else if (!input->is_pivot && pass == 2 * !makes_groups + input->has_gaps) {
                plan->uses[i] = use_of(plan, i, is_figure, makes_groups);
            }
        }
    }
    return !doc->out_of_memory;
}

const char *spell_setting(const arrangement *plan, size_t row, size_t input, bool as_tex)
{
    document *doc = plan->doc;
    const sheet_input *about = &plan->rows->inputs[input];
    const sheet_value *found = sheet_value_at(plan->rows, row, input);
    const char *title = !as_tex           ? about->title
                        : about->is_label ? typeset_text(doc, about->title)
                                          : typeset_math(doc, about->title);
    if (!found || cell_is_empty(found->value) || (found->value.text && !*found->value.text)) {
        return document_print(doc, "no %s", title);
    }
    cell value = found->value;
    if (value.kind == CELL_TRUTH) {
        return document_print(doc, "%s%s", value.number.value != 0 ? "" : "no ", title);
    }
    const char *text = value.text ? value.text : document_keep(doc, spell(value).text);
    text = as_tex ? typeset_text(doc, text) : text;
    return value.kind == CELL_TEXT ? text : document_print(doc, "%s = %s", title, text);
}

const char *spell_shared(const arrangement *plan, const bool *left_out, bool as_tex)
{
    const sheet *rows = plan->rows;
    const char *list = "";
    for (size_t i = 0; i < rows->input_count; i++) {
        option_id id = rows->inputs[i].id;
        size_t row = 0;
        while (row < rows->count && !sheet_value_at(rows, row, i)) {
            row++;
        }
        if (plan->uses[i] != USE_FIXED || row == rows->count ||
            (left_out && id < OPTION_COUNT && left_out[id])) {
            continue;
        }
        cell value = sheet_value_at(rows, row, i)->value;
        if (!cell_is_empty(value) && id != OPTION_METHOD &&
            !is_plain_input(id, value.number.value)) {
            list = document_join(plan->doc, list, spell_setting(plan, row, i, as_tex));
        }
    }
    return list;
}

const char **name_groups(const arrangement *plan, bool as_tex)
{
    const sheet *rows = plan->rows;
    const char **names = document_alloc(plan->doc, plan->groups.count * sizeof *names);
    for (size_t group = 0; names && group < plan->groups.count; group++) {
        names[group] = "";
    }
    /* A label says all that its author wants said. */
    bool has_label = false;
    for (size_t i = 0; i < rows->input_count; i++) {
        has_label |= rows->inputs[i].is_label && plan->uses[i] == USE_GROUPS;
    }
    for (size_t i = 0; names && i < rows->input_count; i++) {
        bool is_named =
            plan->uses[i] == USE_GROUPS || (plan->uses[i] == USE_OF_GROUP && !has_label);
        const size_t *witness = is_named ? witnesses(plan, plan->groups, i) : NULL;
        for (size_t group = 0; witness && group < plan->groups.count; group++) {
            if (rows->inputs[i].is_pivot || sheet_value_at(rows, witness[group], i)) {
                names[group] = document_join(plan->doc, names[group],
                                             spell_setting(plan, witness[group], i, as_tex));
            }
        }
    }
    return names;
}

alphacalc_status refuse_collision(const arrangement *plan, size_t first, size_t second,
                                  bool is_figure)
{
    const sheet *rows = plan->rows;
    const request *job = rows->job;
    const char *shared = "";
    const char *different = "";
    for (size_t i = 0; i < rows->input_count; i++) {
        if (plan->uses[i] == USE_GROUPS || plan->uses[i] == USE_LINES) {
            shared = document_join(plan->doc, shared, spell_setting(plan, first, i, false));
        } else if (number_at(rows, first, i) != number_at(rows, second, i)) {
            different = document_join(plan->doc, different, rows->inputs[i].key);
        }
    }
    const char *unit = job->given[OPTION_CASES] ? "line" : "row";
    const char *both =
        rows->places[first] == rows->places[second]
            ? document_print(plan->doc, "two results of %s %zu", unit, rows->places[first])
            : document_print(plan->doc, "%ss %zu and %zu", unit, rows->places[first],
                             rows->places[second]);
    const char *remedy =
        *different
            ? document_print(plan->doc, "they differ in %.80s, which --show leaves out", different)
        : job->given[OPTION_CASES] ? "drop one, or name a column that tells them apart in --show"
                                   : "a value is given twice";
    return problem_say(job->problem, ALPHACALC_BAD_INPUT, "%s: %s fall %s (%.120s); %s",
                       is_figure ? "--plot" : "--pivot", both,
                       is_figure ? "on one point" : "in one cell", shared, remedy);
}
