/* A claim's finding, as the overview and `check` show it. */
#ifndef ALPHACALC_COMMANDS_VERDICT_H
#define ALPHACALC_COMMANDS_VERDICT_H

#include "commands/outcome.h"

/* The texts that a finding's record points to. */
typedef struct {
    spelling order, verdict;
} finding_words;

finding_words words_for(const alphacalc_finding *found);

/* Whether the schedule called `name`, which may be NULL, is one of the two compared. */
bool is_a_side(const char *name, const alphacalc_finding *found);

/* Adds the fields that machines get. */
void add_finding(record *row, const alphacalc_finding *found);

#endif
