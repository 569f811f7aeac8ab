/* All that the root finder knows of a problem: log lambda(s), with its error. */
#ifndef ALPHACALC_MODEL_RATE_H
#define ALPHACALC_MODEL_RATE_H

#include "core/growth.h"
#include "model/setting.h"

typedef struct rate rate;
struct rate {
    /* log lambda(s), or rho at s = 0. A failure leaves its message with the caller. */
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

#endif
