/* The recursion of factors.h, run from "start" for "iterations" steps or to its limit. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_BOUNDS_RECURSION_H
#define ALPHACALC_MODELS_ISOTROPIC_BOUNDS_RECURSION_H

#include "models/isotropic/bounds/factors.h"

/* Each gives log y at one `side` of the errors. A limit that does not exist is infinite. */

/* A cycle, from its first entry; the limit is taken over whole cycles. Independent draws are a
 * cycle of one state. */
double cycle_recursion(const factors *f, double side);

/* A chain, started from its long-run shares. */
alphacalc_status chain_recursion(const factors *f, double side, double *log_y);

/* After k steps of a chain, E prod h is lambda^k times a factor between the least and the greatest
 * of r_i / r_j, where r is the right Perron vector of diag(h) P and i the first state. */
typedef struct {
    double log_rate;
    double log_from_shares, log_from_anywhere; /* the greatest, by where the chain starts */
} chain_decay;

/* False if memory runs out. */
bool chain_decay_of(const factors *f, chain_decay *decay);

#endif
