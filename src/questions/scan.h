/* Follows log lambda at a fixed s as one option moves. It is zero exactly where alpha = s. */
#ifndef ALPHACALC_QUESTIONS_SCAN_H
#define ALPHACALC_QUESTIONS_SCAN_H

#include "core/numeric.h"
#include "problem/problem.h"

enum { MOST_SCAN_POINTS = 1200 };

typedef struct {
    alphacalc_problem *trial; /* a private copy of the problem, which holds any message */
    option_id option;
    double s;                        /* 0 follows rho */
    alphacalc_status status;         /* the first failure; later readings are NaN */
    bool noisy;                      /* the readings are Monte Carlo estimates */
    bool costly;                     /* they come from the transfer operator */
    double tol;                      /* relative, for the option's value */
    double points[MOST_SCAN_POINTS]; /* rising values of the option, to be read in turn */
    size_t count;
    double floor; /* log lambda is known to be negative up to here; or 0 */
} scan;

typedef struct {
    double x, value;
    double error, rounding; /* `error` includes `rounding` */
} reading;

/* Effort rises until the error is below `goal` or below `share` of the value, if it can. */
reading scan_read(scan *path, double x, double goal, double share);

/* The first zero along the points, or NONE. */
alphacalc_status scan_first_zero(scan *path, alphacalc_estimate *zero);

/* The same for sampled readings. After INACCURATE, the trial's caller has what is known. */
alphacalc_status scan_first_noisy_zero(scan *path, alphacalc_estimate *zero);

/* The nearest value within the points. */
static inline double scan_clamp(const scan *path, double x)
{
    return clamp(x, path->points[0], path->points[path->count - 1]);
}

/* Where `height` is greatest between `low` and `high`, by golden sections. It stops early at a
 * height above `enough`. */
double scan_maximize(scan *path, double (*height)(scan *path, double x), double low, double high,
                     double enough);

/* Sets the option of the trial problem to x. */
alphacalc_status scan_move(scan *path, double x, const setting **run);

#endif
