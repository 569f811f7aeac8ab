/* Seeded isotropic settings, their stationary law, and how two answers for it compare. */
#ifndef ALPHACALC_TESTS_LAW_SETTINGS_H
#define ALPHACALC_TESTS_LAW_SETTINGS_H

#include "questions/law.h"
#include "support/check.h"

/* Every kind of schedule, with d and b up to `size`, scaled so that alpha is as given. NULL if no
 * stepsize gives that. It writes its options as a command line would have them. */
alphacalc_problem *draw_setting(unsigned long seed, double size, double alpha, char words[256]);

typedef struct {
    alphacalc_status status;
    stationary_law law;
    law_level levels[4];
} found_law;

/* At up to four distances. A spectrum or a table is taken to be stable, and gets no alpha. */
void find_law(alphacalc_problem *problem, const double *distances, size_t count, found_law *result);

typedef enum {
    OF_QUANTILE,
    OF_PROBABILITY,
    OF_WAIT,
    OF_RISK,
    OF_CONSTANT,
    OF_ONSET,
    RESULT_KINDS
} result_kind;

typedef struct {
    size_t values[RESULT_KINDS], bounds[RESULT_KINDS], misses[RESULT_KINDS];
    size_t extrapolated, extrapolated_misses;
} coverage;

/* Solves a random setting at random levels, samples it with so many steps, and counts the sampled
 * intervals that miss. Returns whether any did. */
bool compare_sampled(unsigned long seed, double samples, coverage *tally);

#endif
