#include "io/read/values.h"

#include "io/read/cell.h"
#include "problem/problem.h"

#include <math.h>

bool values_add(value_list *list, const input_table *table, size_t column, double value)
{
    const option_spec *spec = &option_specs[list->option];
    if (isnan(value)) {
        list->missing++;
        return true;
    }
    if (list->count == spec->most_entries) {
        return table_cell_fault(table, column, "past the limit of %zu %ss", list->count,
                                list->noun);
    }
    if (value < spec->low || value > spec->high) {
        return table_cell_fault(table, column, "the %s %g is not between %g and %g", list->noun,
                                value, spec->low, spec->high);
    }
    bool stored = (list->numbers.bytes || buffer_add(&list->numbers, &(number_array){0},
                                                     offsetof(number_array, values))) &&
                  buffer_add(&list->numbers, &value, sizeof value);
    if (list->exact) {
        const char *text = table->row->cells[column];
        stored = stored && buffer_add(&list->decimals, " ", 1) &&
                 buffer_add(&list->decimals, text, strlen(text));
    }
    list->count++;
    return stored || table_no_memory(table);
}

void values_drop_last(value_list *list)
{
    if (list->count == 0) {
        return;
    }
    list->count--;
    list->numbers.size -= sizeof(double);
    if (list->exact) {
        const char *text = list->decimals.bytes;
        list->decimals.size =
            (size_t)((const char *)memrchr(text, ' ', list->decimals.size) - text);
    }
}

bool values_run_across(const input_table *table)
{
    const layout *found = &table->layout;
    return found->rows == 1U + found->has_header &&
           (found->has_header ? table_columns(table, table_is_numeric).count : table->width) > 1;
}

/* Whether the cell names the list itself, or only opens it. */
static bool introduces_list(const char *cell, const char *sign)
{
    static const char *const names[] = {
        "lr",         "lrs",      "eta",       "\u03b7", "learning rate", "learning rates",
        "step size",  "stepsize", "step",      "steps",  "spectrum",      "eigenvalues",
        "eigenvalue", "eigs",     "stepsizes", "rate",   "values",        "value",
        NULL};
    const char *bracket = strpbrk(sign, "([");
    bool introduces = sign == cell || (bracket && !strpbrk(bracket, ")]"));
    for (const char *const *name = names; *name; name++) {
        introduces |= name_mentions(cell, *name);
    }
    return introduces;
}

/* "lr=0.4" and "(0.4" are no labels: they would take a value with them. "lr[0]" and "run:1" are. */
static bool starts_with_label(const input_table *table)
{
    const char *cell = table->row->cells[0];
    const char *sign = strpbrk(cell, "=:([");
    bool is_subscript =
        sign && strspn(sign + 1, "0123456789") == strcspn(sign + 1, ")]") && strpbrk(sign, ")]");
    bool hides_value =
        sign && strpbrk(sign, "0123456789") && !is_subscript && introduces_list(cell, sign);
    return table_is_index(table, 0) || (cell_is_label(cell) && !hides_value);
}

bool values_walk(input_table *table, size_t column, cell_taker *take, void *context)
{
    for (size_t rows = 0; table_next(table); rows++) {
        if (column != NO_COLUMN) {
            if (!table_row_fits(table) || !take(context, table, column)) {
                return false;
            }
            continue;
        }
        if (rows > 0) {
            return table_cell_fault(table, 0, "a list is one row or one column, not several");
        }
        if (!table_row_fits(table)) {
            return false;
        }
        table->has_label = starts_with_label(table);
        for (size_t i = table->has_label; i < table->width; i++) {
            if (!take(context, table, i)) {
                return false;
            }
        }
    }
    return table_ended(table);
}

bool values_say(const value_list *list, const input_table *table, size_t column)
{
    if (list->count == 0) {
        return table_fault(table, "there are no %ss in it", list->noun);
    }
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < list->count; i++) {
        lowest = fmin(lowest, values_array(list)[i]);
        highest = fmax(highest, values_array(list)[i]);
    }
    table_say(table, "read %zu %s%s between %g and %g", list->count, list->noun,
              plural(list->count), lowest, highest);
    if (column != NO_COLUMN && (table->width > 1 || table->layout.has_header)) {
        table_say_column(table, " from column ", column, "");
    }
    report_count(table->report, "; dropped ", list->missing, "missing value", "");
    table_say_layout(table);
    return true;
}

bool values_set(value_list *list, const input_table *table, alphacalc_problem *problem,
                size_t columns)
{
    if (list->count == 0) {
        problem_unset(problem, list->option);
        return true;
    }
    if (list->exact) {
        alphacalc_status status =
            buffer_add(&list->decimals, "", 1)
                ? alphacalc_set(problem, option_specs[list->option].name, list->decimals.bytes)
                : ALPHACALC_NO_MEMORY;
        return status == ALPHACALC_NO_MEMORY
                   ? table_no_memory(table)
                   : status == ALPHACALC_OK || table_fault(table, "%s", alphacalc_message(problem));
    }
    number_array *array = realloc(list->numbers.bytes, list->numbers.size);
    if (!array) {
        return table_no_memory(table);
    }
    list->numbers = (byte_buffer){0};
    atomic_init(&array->owners, 1);
    array->rows = list->count / columns;
    array->columns = columns;
    problem_store(problem, list->option,
                  (option_value){.given = true, .number = NAN, .array = array});
    return true;
}

void values_free(value_list *list)
{
    free(list->numbers.bytes);
    free(list->decimals.bytes);
}
