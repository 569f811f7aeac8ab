/* h(s) as an integral that keeps its digits, for the methods that do not use the tuned kernel.
 *
 * With L the log growth of a step, h = E e^(sL) = e^(s centre) (known + s e^top I). A method
 * supplies I, the mean of a term that is e^(s (L - centre)) / s less what is known exactly. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_CENTRED_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_CENTRED_H

#include "core/growth.h"

#include <stdbool.h>

/* In nats. Beside a term this large, what is known exactly is lost in rounding. */
#define LOG_OVERWHELMING 100.0

/* The means that a method supplies, all divided by e^top. */
enum {
    TERM_VALUE, /* of the term */
    TERM_SLOPE, /* of the derivative by s of s times the term */
    TERM_SCORE, /* of the term times the derivative of the log density by log step */
    TERMS
};

typedef struct {
    double s;
    double centre, centre_rounding;
    double top;
    bool has_known; /* `known` is 1, not 0 */
    double drift;   /* TERM_SCORE of what was taken out, not divided by e^top */
    double noise;   /* the rounding of I */
} centred_form;

/* log h or rho, from the means and their errors. `uncertainty` is that of the step. */
growth centred_growth(const centred_form *form, const double means[TERMS],
                      const double errors[TERMS], double uncertainty);

/* The derivative of that value by I. */
double centred_gain(const centred_form *form, double mean);

#endif
