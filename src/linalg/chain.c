#include "linalg/chain.h"

#include <stdlib.h>
#include <string.h>

static bool chain_reserve(chain *moves, size_t states, size_t count)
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

static void open_state(chain *moves, size_t state)
{
    moves->first[state + 1] = moves->first[state];
}

static void add_move(chain *moves, size_t from, size_t to, double probability)
{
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
        open_state(moves, i);
        for (size_t j = 0; j < states; j++) {
            add_move(moves, i, j, (double)(row[j] / sum));
        }
    }
    return true;
}

/* The state at a position of the cycle: odd states on the way up, even ones on the way down. */
static size_t ring_state(size_t position, size_t states)
{
    position %= states;
    return position > 0 && 2 * position <= states ? 2 * position - 1
                                                  : 2 * ((states - position) % states);
}

bool chain_ring(chain *moves, size_t levels, double p)
{
    size_t states = 2 * levels - 2;
    if (!chain_reserve(moves, states, 2 * states)) {
        return false;
    }
    for (size_t i = 0; i < states; i++) {
        size_t position = i % 2 ? (i + 1) / 2 : states - i / 2;
        bool at_end = levels > 2 && (i == 0 || i == states - 1);
        size_t otherwise = levels > 2 ? ring_state(position - 1, states) : i;
        open_state(moves, i);
        add_move(moves, i, ring_state(position + 1, states), at_end ? 1 : p);
        add_move(moves, i, otherwise, at_end ? 0 : 1 - p);
    }
    return true;
}

/* The two halves of the ring are alike, and the net flow around it is the same at every position:
 * p pi_i - (1 - p) pi_(i+1) = flow, where nothing flows back out of an end. */
void ring_shares(size_t levels, double p, double *shares)
{
    size_t half = levels - 1;
    size_t states = 2 * half;
    double flow = 1;
    double back = 0;
    double total = 0;
    memset(shares, 0, states * sizeof *shares);
    for (size_t position = half; position-- > 0;) {
        double leaving = position > 0 ? p : 1;
        /* Scaling all else by `leaving`, rather than dividing by it, keeps everything finite. */
        double share = flow + back;
        double scale = 1 / (share + total * leaving);
        for (size_t later = position + 1; later < half; later++) {
            shares[ring_state(later, states)] *= leaving * scale;
        }
        shares[ring_state(position, states)] = share * scale;
        flow *= leaving * scale;
        back = (1 - p) * share * scale;
        total = 1;
    }
    for (size_t position = 0; position < half; position++) {
        double *share = &shares[ring_state(position, states)];
        *share /= 2;
        shares[ring_state(position + half, states)] = *share;
    }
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
