/* Compares what a command answers to two problems, field by field. */
#ifndef ALPHACALC_TESTS_QUESTIONS_SAME_RECORD_H
#define ALPHACALC_TESTS_QUESTIONS_SAME_RECORD_H

#include "support/check.h"

/* Prints the fields that differ by more than their errors, and returns how many. `exempt` lists
 * the keys that may, each between spaces. */
int record_differences(alphacalc_problem *one, alphacalc_problem *other, const char *command,
                       const char *exempt);

#endif
