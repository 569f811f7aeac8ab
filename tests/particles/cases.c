#include "particles/cases.h"

#include "support/check.h"

#include <stdlib.h>

const known_case known_cases[] = {
#include "particles/truths.inc"
};
const size_t known_case_count = LENGTH(known_cases);

/* The generator is Park and Miller's, which truths.py can repeat. */
double *make_rows(recipe rows)
{
    double *values = calloc((rows.count + 1) * rows.columns, sizeof *values);
    assert_non_null(values);
    for (size_t j = 0; rows.count == 0 && j < rows.columns; j++) {
        values[j] = pow((double)j + 1, -rows.decay);
    }
    uint64_t state = 123456789;
    for (size_t i = 0; i < rows.count; i++) {
        double previous = 0;
        for (size_t j = 0; j < rows.columns; j++) {
            state = state * 48271 % 2147483647;
            double u = (double)state / 2147483647;
            double own = (pow(u, -rows.tail) - pow(1 - u, -rows.tail)) / rows.tail *
                         pow(rows.decay, (double)j);
            values[i * rows.columns + j] = own + rows.decay / 2 * previous;
            previous = own;
        }
    }
    return values;
}

alphacalc_problem *problem_with_table(const double *table, size_t count, size_t columns,
                                      const char *options)
{
    alphacalc_problem *problem = problem_from("%s", options);
    assert_int_equal(alphacalc_set_array(problem, "data", table, count, columns), ALPHACALC_OK);
    return problem;
}

alphacalc_problem *problem_with(recipe rows, const char *options)
{
    if (rows.columns == 0) {
        return problem_from("%s", options);
    }
    double *values = make_rows(rows);
    alphacalc_problem *problem = NULL;
    if (rows.count > 0) {
        problem = problem_with_table(values, rows.count, rows.columns, options);
    } else {
        problem = problem_from("%s", options);
        assert_int_equal(alphacalc_set_array(problem, "spectrum", values, rows.columns, 1),
                         ALPHACALC_OK);
    }
    free(values);
    return problem;
}
