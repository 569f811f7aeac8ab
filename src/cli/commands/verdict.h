/* A claim's finding, as the overview and `check` show it. */
#ifndef ALPHACALC_CLI_COMMANDS_VERDICT_H
#define ALPHACALC_CLI_COMMANDS_VERDICT_H

#include "cli/outcome.h"

/* The texts that a finding's record points to. */
typedef struct {
    spelling order, verdict;
} finding_words;

finding_words words_for(const alphacalc_finding *found);

/* Adds the fields that machines get. */
void add_finding(record *row, const alphacalc_finding *found);

#endif
