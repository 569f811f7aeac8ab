/* All that the root finder knows of a problem: log lambda(s), with its error. */
#ifndef ALPHACALC_MODEL_RATE_H
#define ALPHACALC_MODEL_RATE_H

#include "core/growth.h"
#include "model/setting.h"

#include <math.h>

/* What is known of log lambda(s) / s, which is rho at s = 0. */
typedef struct {
    double low, high; /* infinite where nothing is known */
    double likely;    /* a guess to steer by, or NaN */
    double noise;     /* its error */
    double slope;     /* roughly d log lambda / ds, or NaN */
} enclosure;

/* A sampled slope leaves out how the law of the directions moves with s. So a tangent is drawn this
 * many times as steep before it is held against a reading of the slope `held`; less so if that is
 * of a falling branch, which says nothing of the rising one. */
static inline double tangent_slack(double held)
{
    return held > 0 ? 2 : 1.2;
}

typedef struct rate rate;
struct rate {
    /* log lambda(s), or rho at s = 0. A failure leaves its message with the caller. */
    alphacalc_status (*evaluate)(rate *self, double s, growth *result);
    /* NULL unless the sign is surer than the value and the slope, so that roots are found from
     * signs. It narrows the limits that `known` holds, and stops early once they agree in sign,
     * unless the value matters. If the caller's time runs out, it gives what it has. */
    alphacalc_status (*enclose)(rate *self, double s, enclosure *known);
    /* Aims to make later errors `factor` > 1 times smaller. False if no more effort is allowed. */
    bool (*refine)(rate *self, double factor);
    /* Where to start the search for alpha; infinite if there is provably no power tail. */
    double (*guess)(rate *self);
    void (*destroy)(rate *self);
    bool sampled; /* errors are half a 99% interval */
    /* Set by a caller that needs more than the sign and the zeros. Otherwise a negative value may
     * be that of the rising branch of log lambda, where a flat one lies between it and 0; and
     * a rate with `enclose` gives only the error towards 0. */
    bool value_matters;
};

static inline enclosure nothing_known(void)
{
    return (enclosure){-INFINITY, INFINITY, NAN, INFINITY, NAN};
}

/* The middle of the limits, and half their width. */
static inline alphacalc_estimate enclosure_estimate(enclosure known)
{
    if (known.high == -INFINITY) {
        return (alphacalc_estimate){-INFINITY, 0};
    }
    double width = known.high - known.low;
    if (isinf(width)) {
        return (alphacalc_estimate){isfinite(known.likely) ? known.likely : 0, INFINITY};
    }
    return (alphacalc_estimate){known.low + width / 2, width / 2};
}

#endif
