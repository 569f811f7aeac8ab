/* The paper's ring: a chain on the positions of a cycle that goes up a grid and down again. It
 * moves on with probability p, and else back; at the two ends of the grid it always moves on. With
 * two levels it is the two-state chain, which stays where the ring would move back. */
#ifndef ALPHACALC_SCHEDULE_RING_H
#define ALPHACALC_SCHEDULE_RING_H

#include "linalg/chain.h"

static inline size_t ring_states(size_t levels)
{
    return 2 * levels - 2;
}

/* The states alternate between the way up and the way down, which makes the bandwidth 2. */
static inline size_t ring_level(size_t state)
{
    return (state + 1) / 2;
}

typedef struct {
    size_t onward, otherwise;
    bool is_end;
} ring_moves;

ring_moves ring_moves_from(size_t state, size_t states);

/* False if memory runs out. The chain is then still safe to free. */
bool chain_ring(chain *moves, size_t levels, double p);

/* The long-run share of each state. */
void ring_shares(size_t levels, double p, double *shares);

#endif
