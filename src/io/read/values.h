/* The numbers taken from a table, on their way to an option. */
#ifndef ALPHACALC_IO_READ_VALUES_H
#define ALPHACALC_IO_READ_VALUES_H

#include "io/read/buffer.h"
#include "io/read/table.h"
#include "model/given.h"

/* With only the first three members set, it is empty. */
typedef struct {
    option_id option; /* which gives the limits */
    const char *noun; /* "stepsize" */
    bool exact;       /* keep the decimals too */
    size_t count, missing;
    byte_buffer numbers; /* a number_array, which the problem takes over without a copy */
    byte_buffer decimals;
} value_list;

static inline double *values_array(const value_list *list)
{
    return ((number_array *)list->numbers.bytes)->values;
}

/* Adds a value from table_number(), or counts it as missing. */
bool values_add(value_list *list, const input_table *table, size_t column, double value);
void values_drop_last(value_list *list);

/* Whether the table is a list written across: one row, of several numbers. */
bool values_run_across(const input_table *table);

/* Hands `take` each cell of a column; with NO_COLUMN, those of the only row, but for its label. */
typedef bool cell_taker(void *context, input_table *table, size_t column);
bool values_walk(input_table *table, size_t column, cell_taker *take, void *context);

/* Starts the report: how many values came from which column, their range, and how many were
 * missing. An empty list is a fault. */
bool values_say(const value_list *list, const input_table *table, size_t column);

/* Moves the numbers to the option, or unsets it if there are none. */
bool values_set(value_list *list, const input_table *table, alphacalc_problem *problem,
                size_t columns);

void values_free(value_list *list);

#endif
