/* A claim's finding and its proof, as the overview and `check` show them. */
#ifndef ALPHACALC_COMMANDS_VERDICT_H
#define ALPHACALC_COMMANDS_VERDICT_H

#include "commands/outcome.h"
#include "questions/claims/claims.h"

/* The texts that a finding's record points to. */
typedef struct {
    spelling order, verdict;
} finding_words;

finding_words words_for(const judgement *ruling);

/* `fewest`, or enough to show the two indices apart. */
int digits_apart(const alphacalc_finding *found, int fewest);

/* With a word for an index that is 0, infinite or unknown. */
spelling spell_index(alphacalc_estimate alpha, int digits);

/* Whether the schedule called `name`, which may be NULL, is one of the two compared. */
bool is_a_side(const char *name, const alphacalc_finding *found);

/* Adds the fields that machines get. */
void add_finding(record *row, const judgement *ruling);

/* Says where each side's lambda(s), or rho, was proved to lie; nothing without a proof. */
void say_certificate(document *doc, const char *title, const judgement *ruling);

/* Such as "in [1.00021, 1.00023]", rounded outwards: where lambda lies, or with s = 0 rho. */
spelling spell_enclosure(interval log_rate, double s);

#endif
