/* Finding the columns of a table, and naming them in a report. */
#include "io/read/cell.h"
#include "io/read/table.h"

#include <stdlib.h>
#include <string.h>

static size_t count_named(const input_table *table, const char *name, bool exactly, size_t *column)
{
    size_t count = 0;
    for (size_t i = 0; *name && i < table->width; i++) {
        if (exactly ? strcmp(table->names[i], name) == 0 : names_match(table->names[i], name)) {
            *column = i;
            count++;
        }
    }
    return count;
}

size_t table_find(const input_table *table, const char *name, const char *option)
{
    size_t column = NO_COLUMN;
    size_t count = count_named(table, name, true, &column);
    count = count ? count : count_named(table, name, false, &column);
    if (count > 1) {
        table_fault(table, "%zu columns are called \"%.80s\"; give %s a position, such as %zu",
                    count, name, option, column + 1);
        return NO_COLUMN;
    }
    if (count == 0 && cell_is_count(name) && !table->layout.header_is_numbers) {
        column = strtoul(name, NULL, 10) - 1;
    }
    if (column >= table->width) {
        table_fault(table, "%s asks for \"%.80s\", but the columns are ", option, name);
        column_set all = table_columns(table, NULL);
        table_say_names(table, &all);
        return NO_COLUMN;
    }
    return column;
}

bool table_is_index(const input_table *table, size_t column)
{
    static const char *const labels[] = {"",      "index",    "level_0", "id",   "row",
                                         "rowid", "rownames", "rowname", "...1", NULL};
    const char *name = table->names[column];
    return table->layout.has_header && table->width > 1 &&
           (name_rank(name, labels) != SIZE_MAX || name_mentions(name, "Unnamed:"));
}

bool table_is_numeric(const input_table *table, size_t column)
{
    return column < table->layout.width && table->layout.numeric[column] &&
           !table_is_index(table, column);
}

void column_set_add(column_set *set, size_t column)
{
    if (set->count < MOST_NAMED) {
        set->first[set->count] = column;
    }
    set->count++;
}

column_set table_columns(const input_table *table, column_test *test)
{
    column_set set = {0};
    for (size_t i = 0; i < table->width; i++) {
        if (!test || test(table, i)) {
            column_set_add(&set, i);
        }
    }
    return set;
}

void table_say_column(const input_table *table, const char *before, size_t column,
                      const char *after)
{
    if (*table->names[column]) {
        report_add(table->report, "%s\"%.80s\"%s", before, table->names[column], after);
    } else {
        report_add(table->report, "%s%zu%s", before, column + 1, after);
    }
}

void table_say_names(const input_table *table, const column_set *set)
{
    for (size_t i = 0; i < set->count && i < MOST_NAMED; i++) {
        table_say_column(table, i ? ", " : "", set->first[i], "");
    }
    if (set->count > MOST_NAMED) {
        report_add(table->report, " and %zu more", set->count - MOST_NAMED);
    }
}

void table_say_set(const input_table *table, const char *before, const column_set *set,
                   const char *after)
{
    if (set->count > 0) {
        report_add(table->report, "%s%s ", before, plural(set->count));
        table_say_names(table, set);
        report_add(table->report, "%s", after);
    }
}
