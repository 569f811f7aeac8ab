#include "runs/confidence.h"

#include "core/numeric.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#define TAIL 0.005

/* From this shape, Wilson and Hilferty's cube is good to 1e-4 of the interval. Below LEAST_SHAPE a
 * lower end is 0 in effect. Between them GSL's inverse converges. */
#define NORMAL_SHAPE 100.
#define LEAST_SHAPE 0.5

enum { BISECTIONS = 60 };

static double gamma_quantile(double mean, double variance, bool is_upper)
{
    double shape = square(mean) / variance;
    if (!(shape < NORMAL_SHAPE)) {
        double spread = mean > 0 ? sqrt(variance) / mean / 3 : 0;
        return mean * pow(1 - square(spread) + (is_upper ? DEVIATE_99 : -DEVIATE_99) * spread, 3);
    }
    if (shape < LEAST_SHAPE && !is_upper) {
        return 0;
    }
    double quantile = gsl_cdf_gamma_Pinv(is_upper ? 1 - TAIL : TAIL, larger(shape, LEAST_SHAPE), 1);
    return quantile * variance / mean;
}

interval cluster_interval(double sum, double variance, double largest)
{
    return (interval){gamma_quantile(sum, variance, false),
                      gamma_quantile(sum + largest, variance + square(largest), true)};
}

/* P(Binomial(trials, p) <= count), summed down from `count`, for a mean above it. */
static double binomial_lower_tail(double count, double trials, double p)
{
    double term = gsl_ran_binomial_pdf((unsigned)count, p, (unsigned)trials);
    double sum = term;
    for (size_t k = (size_t)count; k > 0 && term > ROUNDOFF * sum; k--) {
        sum += term *= (double)k * (1 - p) / ((trials - (double)k + 1) * p);
    }
    return sum;
}

static double binomial_upper_end(double count, double trials)
{
    interval within = {count / trials, smaller((count + 6 * sqrt(count) + 10) / trials, 1)};
    for (int step = 0; count < trials && step < BISECTIONS; step++) {
        double p = (within.low + within.high) / 2;
        *(p < 1 && binomial_lower_tail(count, trials, p) > TAIL ? &within.low : &within.high) = p;
    }
    return within.high;
}

interval binomial_interval(double count, double trials)
{
    return (interval){1 - binomial_upper_end(trials - count, trials),
                      binomial_upper_end(count, trials)};
}

/* The last rank whose order statistic is above the quantile with a chance of at most TAIL. */
static double lowest_rank(double share, size_t size)
{
    size_t rank = (size_t)(share * (double)size);
    while (rank-- > 0) {
        if (binomial_lower_tail((double)rank, (double)size, share) <= TAIL) {
            return (double)rank;
        }
    }
    return -INFINITY;
}

interval quantile_ranks(double share, size_t size)
{
    return (interval){lowest_rank(share, size), (double)size - 1 - lowest_rank(1 - share, size)};
}
