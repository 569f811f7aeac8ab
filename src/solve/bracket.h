/* The tail index of a rate whose signs are surer than its values. */
#ifndef ALPHACALC_SOLVE_BRACKET_H
#define ALPHACALC_SOLVE_BRACKET_H

#include "model/rate.h"

/* As find_alpha(), for a rate with `enclose`. */
alphacalc_status bracket_alpha(const setting *run, rate *source, alphacalc_estimate *alpha,
                               alphacalc_estimate *rho);

#endif
