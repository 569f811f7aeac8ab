/* Small numerical tools that several parts of the library share. */
#ifndef ALPHACALC_CORE_NUMERIC_H
#define ALPHACALC_CORE_NUMERIC_H

#include <float.h>
#include <math.h>
#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The largest relative error of one rounding. */
#define ROUNDOFF (DBL_EPSILON / 2)

/* Tail indices past this are reported as above the limit. */
#define ALPHA_LIMIT 1e9

/* The least positive order of a moment. Times the least step, it is still a normal number. */
#define LEAST_ORDER 1e-100

static inline double square(double x)
{
    return x * x;
}

/* fmin and fmax without the call that their treatment of NaN costs. */
static inline double smaller(double x, double y)
{
    return x < y ? x : y;
}

static inline double larger(double x, double y)
{
    return x > y ? x : y;
}

static inline double clamp(double x, double low, double high)
{
    return smaller(larger(x, low), high);
}

/* log(e^x + e^y) */
static inline double log_add(double x, double y)
{
    double top = larger(x, y);
    return isinf(top) ? top : top + log1p(exp(-fabs(x - y)));
}

/* Up to this |x|, the series below is exact to a rounding, and `log1p_x` is not read. */
#define LOG_SERIES_REACH 0.125

/* log(1 + x) - x, to full relative accuracy. `log1p_x` is log(1 + x). */
static inline double log1p_minus_x(double x, double log1p_x)
{
    if (fabs(x) > LOG_SERIES_REACH) {
        return log1p_x - x;
    }
    /* log(1 + x) = 2 atanh(r) and x - 2r = xr */
    double r = x / (2 + x);
    double q = r * r;
    double tail = 1. / 9 + q * (1. / 11 + q * (1. / 13));
    return r * (2 * q * (1. / 3 + q * (1. / 5 + q * (1. / 7 + q * tail))) - x);
}

/* log Gamma(x) for x > 0. Unlike lgamma it writes no global. */
static inline double log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign);
}

#endif
