/* Problems with a spectrum or a table whose tail index is known by other means. */
#ifndef ALPHACALC_TESTS_POPULATION_CASES_H
#define ALPHACALC_TESTS_POPULATION_CASES_H

#include "alphacalc/alphacalc.h"

/* A table of `count` rows whose columns shrink by `decay` and have tails of index 1 / `tail`.
 * With no rows, the spectrum k^-decay; with no columns, nothing. */
typedef struct {
    size_t count, columns;
    double decay, tail;
} recipe;

typedef struct {
    const char *name, *options;
    recipe rows;
    double alpha, slack;
} known_case;

extern const known_case known_cases[];
extern const size_t known_case_count;

/* The table, row by row, or the spectrum. The caller frees it. */
double *make_rows(recipe rows);

/* The caller frees each of these. */
alphacalc_problem *problem_with(recipe rows, const char *options);
alphacalc_problem *problem_with_table(const double *table, size_t count, size_t columns,
                                      const char *options);

#endif
