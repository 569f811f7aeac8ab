/* A stochastic matrix in compressed sparse rows: the possible moves of a Markov chain. */
#ifndef ALPHACALC_LINALG_CHAIN_H
#define ALPHACALC_LINALG_CHAIN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t states;
    size_t bandwidth;    /* the largest |from - to| of a move */
    size_t *first;       /* moves first[i] ... first[i + 1] - 1 leave state i */
    size_t *target;      /* of each move */
    double *probability; /* of each move; positive, and summing to 1 for each state */
} chain;

/* Each returns false if memory runs out. The chain is then still safe to free. */

/* Room for `count` moves, for chain_add_move(). */
bool chain_reserve(chain *moves, size_t states, size_t count);

/* From a square matrix, whose rows are scaled to sum to 1. */
bool chain_from_matrix(chain *moves, const double *matrix, size_t states);

/* The same moves run backwards, with their weights unchanged: the transposed matrix. */
bool chain_transpose(chain *reversed, const chain *moves);

/* States get their moves in turn, from state 0 up. A probability of 0 adds nothing. */
void chain_add_move(chain *moves, size_t from, size_t to, double probability);

void chain_free(chain *moves);

/* The first state that cannot be reached from state 0, or `states` if all can. `seen` and
 * `pending` are scratch, with an entry for each state. */
size_t chain_first_unreachable(const chain *moves, bool *seen, size_t *pending);

#endif
