/* The counts of one claim or conjecture over many cases, and its simplest counterexample. */
#ifndef ALPHACALC_COMMANDS_TALLY_H
#define ALPHACALC_COMMANDS_TALLY_H

#include "commands/verdict.h"

enum { VERDICTS = ALPHACALC_NOT_APPLICABLE + 1 };

/* Proofs are counted apart where the smaller index is above this. */
#define LIGHT_INDEX 200.0

typedef struct {
    const alphacalc_claim *claim;
    size_t verdicts[VERDICTS];
    size_t outside[VERDICTS]; /* what was observed where the hypothesis is not met */
    size_t ties, proved;
    size_t without_index;          /* cases with both sides, but no index to order */
    size_t strict[2], unproved[2]; /* orders, up to LIGHT_INDEX and above it */

    /* The simplest case in which the claim failed; one under its hypothesis comes first. */
    alphacalc_problem *example, *other; /* as for judgement_prove() */
    judgement ruling;
    double complexity;
    size_t index;
} tally;

/* Under --prove: whether the problem can have a proof. If not, that is the question's failure. */
bool accept_for_proof(question *q, alphacalc_problem *problem);

/* One thread at a time. Returns whether the case is now the example. */
bool tally_count(tally *sum, question *q, const judgement *ruling, alphacalc_problem *problem,
                 alphacalc_problem *other);

/* Tries a proof of the example, and fills in the row of the claim. Returns the record of
 * the example, or NULL if there is none. */
record *tally_add_row(tally *sum, question *q, record *row);

/* Says what the columns are, and under --prove shows how many orders were proved. */
void explain_tallies(const question *q, const tally *tallies, size_t count);

void tally_free(tally *sum);

#endif
