#ifndef ALPHACALC_CORE_GROWTH_H
#define ALPHACALC_CORE_GROWTH_H

/* How fast the moment of order s grows: log h(s) for one step, log lambda(s) for a schedule.
 * Asked for s = 0, where both vanish, every producer gives their slope rho as `value` instead,
 * and no slope. */
typedef struct {
    double value;
    double error;    /* what more effort would reduce: a bound, or half a 99% interval */
    double rounding; /* what it would not: rounding of the inputs and of the arithmetic */
    double slope;    /* d value / ds */
    double slope_error;
} growth;

static inline double total_error(const growth *result)
{
    return result->error + result->rounding;
}

#endif
