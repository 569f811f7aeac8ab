/* A moment that each state's step multiplies by h and then adds to, in its stationary balance. All
 * arrays have a logarithm for each state. A moment is that before the state's step, times the
 * state's share. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_BALANCE_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_BALANCE_H

#include "models/isotropic/law/graph.h"

/* Each is false if memory runs out. */

/* For an order below the pole. */
bool balance_moments(const step_graph *graph, const double *log_h, const double *log_added,
                     double *log_moments);

/* At the pole s = a: the limit of (a - s) times the moments' sum. `slopes` are those of log h. */
bool balance_residue(const step_graph *graph, const double *log_h, const double *slopes,
                     const double *log_added, double *log_residue);

#endif
