/* A result that is a value with its error, or else lies within bounds, or does not exist. */
#ifndef ALPHACALC_CORE_QUANTITY_H
#define ALPHACALC_CORE_QUANTITY_H

#include "core/context.h"

#include <math.h>

typedef struct {
    alphacalc_estimate at; /* NaN if only `known` is */
    interval known;        /* NaN if it does not exist */
} quantity;

static const quantity no_quantity = {{NAN, NAN}, {NAN, NAN}};

static inline quantity quantity_between(double low, double high)
{
    return (quantity){{NAN, NAN}, {low, high}};
}

static inline quantity quantity_near(double value, double error)
{
    return (quantity){{value, error}, {value - error, value + error}};
}

/* The error reaches the farther end. With an infinite end there is no value. */
static inline quantity quantity_within(double value, interval known)
{
    double error = fmax(value - known.low, known.high - value);
    return isfinite(error) && isfinite(value) ? (quantity){{value, error}, known}
                                              : quantity_between(known.low, known.high);
}

/* From a quantity of its logarithm. What is beyond the range of a double only has bounds. */
static inline quantity quantity_exp(quantity of_log)
{
    if (isnan(of_log.known.low)) {
        return no_quantity;
    }
    double value = exp(of_log.at.value);
    interval known = {fmin(exp(of_log.known.low) * (1 - 0x1p-51), 0x1p1023),
                      fmax(exp(of_log.known.high) * (1 + 0x1p-51), 0x1p-1022)};
    return quantity_within(isnormal(value) ? value : NAN, known);
}

static inline bool quantity_has_value(quantity result)
{
    return !isnan(result.at.value);
}

#endif
