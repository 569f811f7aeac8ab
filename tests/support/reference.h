/* The rows of a file in tests/reference/. */
#ifndef ALPHACALC_TESTS_REFERENCE_H
#define ALPHACALC_TESTS_REFERENCE_H

#include "alphacalc/alphacalc.h"

enum { MOST_RESULTS = 8 };

typedef struct {
    alphacalc_problem *problem; /* from the columns that are options */
    const char *alpha_text, *tests;
    double alpha, rho, tolerance; /* NaN if empty or absent */
    int line;

    /* The other columns that are no options, and the name of a table. */
    size_t count;
    const char *names[MOST_RESULTS];
    const char *cells[MOST_RESULTS];
} reference_row;

/* One of those; NULL or NaN if it is empty or absent. */
const char *reference_text(const reference_row *row, const char *name);
double reference_number(const reference_row *row, const char *name);

/* Calls `visit` for each row, and returns how many there were. */
int each_reference_row(const char *name, void (*visit)(const reference_row *row));

#endif
