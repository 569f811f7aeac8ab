#include "io/read/values.h"

#include "io/read/cell.h"

#include <math.h>

bool values_add(value_list *list, const input_table *table, size_t column, double value)
{
    if (isnan(value)) {
        list->missing++;
        return true;
    }
    if (list->count++ == list->limit) {
        return table_cell_fault(table, column, "past the limit of %zu %ss", list->limit,
                                list->noun);
    }
    bool stored = buffer_add(&list->numbers, &value, sizeof value);
    if (list->exact) {
        const char *text = table->row->cells[column];
        stored = stored && buffer_add(&list->decimals, text, strlen(text)) &&
                 buffer_add(&list->decimals, " ", 1);
    }
    return stored || table_no_memory(table);
}

bool values_run_across(const input_table *table)
{
    size_t first;
    return table->layout.rows == 1U + table->layout.has_header &&
           table_count_columns(table, table_is_numeric, &first) > 1;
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
        bool has_label = table_is_index(table, 0) || cell_is_label(table->row->cells[0]);
        for (size_t i = has_label; i < table->width; i++) {
            if (!take(context, table, i)) {
                return false;
            }
        }
    }
    return table_ended(table);
}

bool values_set(value_list *list, const input_table *table, alphacalc_problem *problem,
                const char *option, size_t columns)
{
    if (list->count == 0) {
        return table_fault(table, "there are no %ss in it", list->noun);
    }
    if (list->exact) {
        char *text = list->decimals.bytes;
        text[list->decimals.size - 1] = '\0';
        return table_accepted(table, problem, alphacalc_set(problem, option, text));
    }
    alphacalc_status status =
        alphacalc_set_array(problem, option, values_array(list), list->count / columns, columns);
    return table_accepted(table, problem, status);
}

void values_say(const value_list *list, const input_table *table, size_t column)
{
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < list->count; i++) {
        lowest = fmin(lowest, values_array(list)[i]);
        highest = fmax(highest, values_array(list)[i]);
    }
    table_say(table, "read %zu %s%s between %g and %g", list->count, list->noun,
              plural(list->count), lowest, highest);
    if (column != NO_COLUMN && (table->width > 1 || table->layout.has_header)) {
        report_add(table->report, " from column ");
        table_say_column(table, column);
    }
    if (list->missing) {
        report_add(table->report, "; dropped %zu missing value%s", list->missing,
                   plural(list->missing));
    }
    table_say_layout(table);
}

void values_free(value_list *list)
{
    free(list->numbers.bytes);
    free(list->decimals.bytes);
}
