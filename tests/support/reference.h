/* The rows of a file in tests/reference/. */
#ifndef ALPHACALC_TESTS_REFERENCE_H
#define ALPHACALC_TESTS_REFERENCE_H

#include "alphacalc/alphacalc.h"

typedef struct {
    alphacalc_problem *problem; /* from the columns that are options */
    const char *alpha_text, *tests;
    double alpha, rho, tolerance; /* NaN if empty or absent */
    int line;
} reference_row;

/* Calls `visit` for each row, and returns how many there were. */
int each_reference_row(const char *name, void (*visit)(const reference_row *row));

#endif
