/* The numbers taken from a table, on their way to an option. Zeroed, it is empty. */
#ifndef ALPHACALC_IO_READ_VALUES_H
#define ALPHACALC_IO_READ_VALUES_H

#include "io/read/buffer.h"
#include "io/read/table.h"

typedef struct {
    const char *noun; /* "stepsize" */
    size_t limit;
    bool exact; /* keep the decimals too */
    size_t count, missing;
    buffer numbers, decimals;
} value_list;

static inline double *values_array(const value_list *list)
{
    return list->numbers.bytes;
}

/* Adds a value from table_number(), or counts it as missing. */
bool values_add(value_list *list, const input_table *table, size_t column, double value);

/* Whether the table is a list written across: one row, of several numbers. */
bool values_run_across(const input_table *table);

/* Adds a column, or with NO_COLUMN the cells of each row, but for its label. `take` reads one. */
typedef bool cell_taker(void *context, input_table *table, size_t column);
bool values_walk(input_table *table, size_t column, cell_taker *take, void *context);

/* Sets the option. An empty list is a fault. */
bool values_set(value_list *list, const input_table *table, alphacalc_problem *problem,
                const char *option, size_t columns);

/* Starts the report: how many values came from which column, their range, and how many were
 * missing. */
void values_say(const value_list *list, const input_table *table, size_t column);

void values_free(value_list *list);

#endif
