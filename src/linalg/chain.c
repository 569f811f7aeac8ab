#include "linalg/chain.h"

#include <stdlib.h>
#include <string.h>

bool chain_reserve(chain *moves, size_t states, size_t count)
{
    *moves = (chain){.states = states};
    moves->probability = calloc(1, count * sizeof(double) + (states + 1 + count) * sizeof(size_t));
    if (!moves->probability) {
        return false;
    }
    moves->target = (size_t *)(void *)(moves->probability + count);
    moves->first = moves->target + count;
    return true;
}

void chain_free(chain *moves)
{
    free(moves->probability);
    *moves = (chain){0};
}

void chain_add_move(chain *moves, size_t from, size_t to, double probability)
{
    if (moves->first[from + 1] < moves->first[from]) {
        moves->first[from + 1] = moves->first[from];
    }
    if (probability > 0) {
        size_t move = moves->first[from + 1]++;
        size_t distance = from > to ? from - to : to - from;
        moves->target[move] = to;
        moves->probability[move] = probability;
        moves->bandwidth = distance > moves->bandwidth ? distance : moves->bandwidth;
    }
}

bool chain_from_matrix(chain *moves, const double *matrix, size_t states)
{
    if (!chain_reserve(moves, states, states * states)) {
        return false;
    }
    for (size_t i = 0; i < states; i++) {
        const double *row = matrix + i * states;
        long double sum = 0;
        for (size_t j = 0; j < states; j++) {
            sum += row[j];
        }
        for (size_t j = 0; j < states; j++) {
            chain_add_move(moves, i, j, (double)(row[j] / sum));
        }
    }
    return true;
}

bool chain_transpose(chain *reversed, const chain *moves)
{
    size_t states = moves->states;
    if (!chain_reserve(reversed, states, moves->first[states])) {
        return false;
    }
    reversed->bandwidth = moves->bandwidth;
    /* A counting sort: first[j] runs down from the end of j's moves to their start. */
    for (size_t move = 0; move < moves->first[states]; move++) {
        reversed->first[moves->target[move]]++;
    }
    for (size_t j = 1; j <= states; j++) {
        reversed->first[j] += reversed->first[j - 1];
    }
    for (size_t i = 0; i < states; i++) {
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            size_t place = --reversed->first[moves->target[move]];
            reversed->target[place] = i;
            reversed->probability[place] = moves->probability[move];
        }
    }
    return true;
}

size_t chain_first_unreachable(const chain *moves, bool *seen, size_t *pending)
{
    memset(seen, 0, moves->states * sizeof *seen);
    size_t waiting = 1;
    pending[0] = 0;
    seen[0] = true;
    while (waiting > 0) {
        size_t state = pending[--waiting];
        for (size_t move = moves->first[state]; move < moves->first[state + 1]; move++) {
            if (!seen[moves->target[move]]) {
                seen[moves->target[move]] = true;
                pending[waiting++] = moves->target[move];
            }
        }
    }
    size_t state = 0;
    while (state < moves->states && seen[state]) {
        state++;
    }
    return state;
}
