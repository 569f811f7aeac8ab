#include "schedule/ring.h"

#include <string.h>

/* The state at a position of the cycle: odd states on the way up, even ones on the way down. */
static size_t ring_state(size_t position, size_t states)
{
    position %= states;
    return position > 0 && 2 * position <= states ? 2 * position - 1
                                                  : 2 * ((states - position) % states);
}

ring_moves ring_moves_from(size_t state, size_t states)
{
    size_t position = state % 2 ? (state + 1) / 2 : states - state / 2;
    return (ring_moves){ring_state(position + 1, states),
                        states > 2 ? ring_state(position - 1, states) : state,
                        states > 2 && (state == 0 || state == states - 1)};
}

bool chain_ring(chain *moves, size_t levels, double p)
{
    size_t states = ring_states(levels);
    if (!chain_reserve(moves, states, 2 * states)) {
        return false;
    }
    for (size_t i = 0; i < states; i++) {
        ring_moves next = ring_moves_from(i, states);
        chain_add_move(moves, i, next.onward, next.is_end ? 1 : p);
        chain_add_move(moves, i, next.otherwise, next.is_end ? 0 : 1 - p);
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
