#include "support/reference.h"

#include "model/options.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void take_cell(reference_row *row, const char *name, const char *cell)
{
    if (strcmp(name, "alpha") == 0) {
        row->alpha_text = cell;
        row->alpha = strtod(cell, NULL);
    } else if (strcmp(name, "rho") == 0) {
        row->rho = strtod(cell, NULL);
    } else if (strcmp(name, "tolerance") == 0) {
        row->tolerance = strtod(cell, NULL);
    } else if (strcmp(name, "tests") == 0) {
        row->tests = cell;
    } else if (option_named(name) == OPTION_COUNT || strcmp(name, "data") == 0) {
        assert_in_range(row->count, 0, MOST_RESULTS - 1);
        row->names[row->count] = name;
        row->cells[row->count++] = cell;
    } else {
        assert_int_equal(alphacalc_set(row->problem, name, cell), ALPHACALC_OK);
    }
}

const char *reference_text(const reference_row *row, const char *name)
{
    for (size_t i = 0; i < row->count; i++) {
        if (strcmp(row->names[i], name) == 0) {
            return row->cells[i];
        }
    }
    return NULL;
}

double reference_number(const reference_row *row, const char *name)
{
    const char *text = reference_text(row, name);
    return text ? strtod(text, NULL) : NAN;
}

int each_reference_row(const char *name, void (*visit)(const reference_row *row))
{
    char header[1024];
    char line[1024];
    snprintf(line, sizeof line, "%s/%s", REFERENCE_FOLDER, name);
    FILE *file = fopen(line, "r");
    assert_non_null(file);
    assert_non_null(fgets(header, sizeof header, file));
    int count = 0;
    while (fgets(line, sizeof line, file)) {
        reference_row row = {alphacalc_new(), "", "", NAN, NAN, NAN, .line = ++count + 1};
        char names[sizeof header];
        char *next_name = memcpy(names, header, sizeof header);
        char *next_cell = line;
        while (next_name && next_cell) {
            const char *column = strsep(&next_name, ",\r\n");
            const char *cell = strsep(&next_cell, ",\r\n");
            if (*cell) {
                take_cell(&row, column, cell);
            }
        }
        visit(&row);
        alphacalc_free(row.problem);
    }
    fclose(file);
    return count;
}
