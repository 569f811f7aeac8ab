/* All that the root finder knows of a problem: log lambda(s), with its error. */
#ifndef ALPHACALC_SOLVE_RATE_H
#define ALPHACALC_SOLVE_RATE_H

#include "core/growth.h"
#include "problem/setting.h"

typedef struct rate rate;
struct rate {
    /* log lambda(s), or rho at s = 0. A failure leaves its message in the problem. */
    alphacalc_status (*evaluate)(rate *self, double s, growth *result);
    /* Aims to make later errors `factor` > 1 times smaller. False if no more effort is allowed. */
    bool (*refine)(rate *self, double factor);
    /* Where to start the search for alpha; infinite if there is provably no power tail. */
    double (*guess)(rate *self);
    void (*destroy)(rate *self);
    bool sampled; /* errors are half a 99% interval */
    /* Set by a caller that needs more than the sign and the zeros. Otherwise a negative value may
     * be that of the rising branch of log lambda, where a flat one lies between it and 0. */
    bool value_matters;
};

/* The rate that the setting's data and method call for. `run` must outlive it. */
alphacalc_status rate_open(const setting *run, rate **result);

/* Calls `refine` with a margin, and in steps small enough to check on the way. */
bool rate_refine(rate *source, double factor);

/* rho, refined until its sign is sure. Returns OK if it is negative, UNSTABLE or BORDERLINE. */
alphacalc_status find_rho(const setting *run, rate *source, alphacalc_estimate *rho);

/* rho and the root of log lambda, refined until they meet `run->tol`. With a fixed number of
 * samples, whatever error results is accepted. Statuses are those of alphacalc_solve. */
alphacalc_status find_alpha(const setting *run, rate *source, alphacalc_estimate *alpha,
                            alphacalc_estimate *rho);

#endif
