/* The Perron root of diag(h) P, for an irreducible P and any range of h. */
#ifndef ALPHACALC_LINALG_PERRON_H
#define ALPHACALC_LINALG_PERRON_H

#include "alphacalc/alphacalc.h"
#include "linalg/chain.h"

typedef struct perron perron;

/* Workspace for one chain, which must outlive it. NULL if memory runs out. */
perron *perron_new(const chain *moves);
void perron_free(perron *solver);

/* The log of the root, from log h of each state. Its error is a few roundings of log h, however
 * small log h is and however slowly the chain mixes; it is infinite if the iteration fails.
 * `sensitivity` gets the derivative by each log h. */
alphacalc_estimate perron_log_root(perron *solver, const double *log_h, double *sensitivity);

/* After perron_log_root: the log of the right vector, up to a constant. Owned by the solver. */
const double *perron_log_vector(perron *solver);

/* After perron_log_root: E prod h over one return to a state drawn from `shares`, with `shift`
 * added to every log h. */
double perron_regeneration(perron *solver, const double *shares, double shift);

#endif
