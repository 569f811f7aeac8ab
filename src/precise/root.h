/* Correctly rounded digits of the root of a rising function. */
#ifndef ALPHACALC_PRECISE_ROOT_H
#define ALPHACALC_PRECISE_ROOT_H

#include "alphacalc/alphacalc.h"
#include "precise/real.h"

typedef struct {
    /* f(x) within 2^-bits. `value` comes with enough precision. */
    alphacalc_status (*evaluate)(void *context, mpfr_ptr value, mpfr_srcptr x, long bits);
    /* Whether f(x) is provably 0. It settles a root that lies just between two roundings. */
    bool (*vanishes)(void *context, mpq_srcptr x);
    void *context;
    mpfr_srcptr floor, ceiling; /* f is only evaluated between these; floor > 0 */
    double start;               /* best if good to a double's precision */
    long scale;                 /* x f'(x) is guessed to be 2^scale */
} root_search;

/* The digits are confirmed by the signs of f at two points that both round to them. Returns OK,
 * NONE if the root is below the floor, ABOVE_LIMIT if it is above the ceiling, or a failure. */
alphacalc_status root_digits(const root_search *search, int digits, char *text);

#endif
