#include "schedule/combine.h"

#include "core/numeric.h"

alphacalc_estimate mean_of_logs(size_t count, const double *log_h, const double *shares,
                                double *sensitivity)
{
    long double sum = 0;
    double magnitude = 0;
    for (size_t j = 0; j < count; j++) {
        sum += shares[j] * log_h[j];
        magnitude += fabs(shares[j] * log_h[j]);
        sensitivity[j] = shares[j];
    }
    return (alphacalc_estimate){(double)sum, 4 * ROUNDOFF * magnitude};
}

alphacalc_estimate log_of_mean(size_t count, const double *log_h, const double *shares,
                               double *sensitivity)
{
    double top = -INFINITY;
    for (size_t j = 0; j < count; j++) {
        top = shares[j] != 0 ? larger(top, log_h[j]) : top;
    }
    double sum = 0;
    for (size_t j = 0; j < count; j++) {
        sum += sensitivity[j] = shares[j] != 0 ? shares[j] * exp(log_h[j] - top) : 0;
    }
    double spread = 0;
    for (size_t j = 0; j < count; j++) {
        sensitivity[j] /= sum;
        spread += fabs(sensitivity[j]);
    }
    double value = top + log(sum);
    if (fabs(value) > 0.5 || top > 700) {
        return (alphacalc_estimate){value, 4 * ROUNDOFF * (spread + fabs(top) + fabs(value))};
    }
    /* Near 1, sum h - 1. */
    long double excess = 0;
    double magnitude = 0;
    for (size_t j = 0; j < count; j++) {
        double term = shares[j] != 0 ? shares[j] * expm1(log_h[j]) : 0;
        excess += term;
        magnitude += fabs(term);
    }
    return (alphacalc_estimate){log1p((double)excess), 8 * ROUNDOFF * magnitude};
}

/* With q = 1 - p and log h = mean -+ half, lambda = e^mean (q cosh(half) + root), where
 * root^2 = (q sinh(half))^2 + p^2. */
alphacalc_estimate two_state_log_root(const double log_h[2], double p, double sensitivity[2])
{
    double q = 1 - p;
    double half = fabs(log_h[1] - log_h[0]) / 2;
    double base = (log_h[0] + log_h[1]) / 2;
    double added = 0;
    double lean = 0; /* the derivative by `half` */
    if (q > 0 && half < 1) {
        double quarter = sinh(half / 2);
        double swing = q * 2 * quarter * sqrt(1 + square(quarter));
        double root = hypot(swing, p);
        added = log1p(2 * q * square(quarter) + swing * (swing / (root + p)));
        lean = swing / root;
    } else if (q > 0) {
        double fall = exp(-half);
        double swing = q * (1 - square(fall)) / 2;
        double root = hypot(swing, p * fall);
        base = larger(log_h[0], log_h[1]);
        added = log(q * (1 + square(fall)) / 2 + root);
        lean = swing / root;
    }
    int upper = log_h[1] > log_h[0];
    sensitivity[upper] = (1 + lean) / 2;
    sensitivity[!upper] = (1 - lean) / 2;
    /* Rounding p moves q by ROUNDOFF p, and d log lambda / d log q is at most `lean` squared. */
    double from_p = q > 0 ? square(lean) * p / q : 0;
    double magnitude = sensitivity[0] * fabs(log_h[0]) + sensitivity[1] * fabs(log_h[1]);
    return (alphacalc_estimate){base + added,
                                ROUNDOFF * (4 * (magnitude + fabs(added) + (half >= 1)) + from_p)};
}

double two_state_regeneration(const double log_h[2], double p)
{
    if (p == 1) {
        return exp(log_h[0] + log_h[1]);
    }
    /* From state i: stay, or leave and linger in the other state until the switch back. */
    double mean = 0;
    for (int i = 0; i < 2; i++) {
        double escape = p - (1 - p) * expm1(log_h[!i]); /* 1 - (1 - p) h */
        if (!(escape > 0)) {
            return INFINITY;
        }
        mean += exp(log_h[i]) * (1 - p + p * exp(log_h[!i]) * (p / escape)) / 2;
    }
    return mean;
}
