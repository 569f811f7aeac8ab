/* Small random problems, and their lambda(2) by brute force: the whole Kronecker matrix of the
 * second moment, in the table's own columns, squared 90 times in long double. It shares no formula
 * and no code with the library. */
#ifndef ALPHACALC_TESTS_FEATURES_DENSE_MOMENT_H
#define ALPHACALC_TESTS_FEATURES_DENSE_MOMENT_H

#include "support/check.h"

enum { MOST_COLUMNS = 4, MOST_ROWS = 40, MOST_STEPS = 4 };

typedef enum { CONSTANT, CYCLIC, IID, UNIFORM, MARKOV, LAWS } small_law;

typedef struct {
    size_t count, columns; /* no rows stands for a spectrum, which is then the first */
    double table[MOST_ROWS][MOST_COLUMNS];
    double b;

    small_law law;
    size_t states; /* UNIFORM lies between the first two */
    double steps[MOST_STEPS], weights[MOST_STEPS], momenta[MOST_STEPS];
    double moves[MOST_STEPS][MOST_STEPS];

    bool nesterov, whole_loss;
    double decay;
} small_problem;

/* Its stepsizes are within a factor of 1,000 below or 3 above the end of the variance. */
small_problem draw_small_problem(uint64_t seed);

void scale_steps(small_problem *small, double factor);

/* The caller frees it. */
alphacalc_problem *problem_of(const small_problem *small);

/* The same for a table of any size, stored row by row, and options as for problem_from(). */
alphacalc_problem *problem_on_table(const double *table, size_t count, size_t columns,
                                    const char *options);

/* With a bound on its own rounding. */
alphacalc_estimate dense_log_rate(const small_problem *small);

#endif
