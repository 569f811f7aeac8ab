/* A problem whose options have been checked against each other, with the defaults filled in. */
#ifndef ALPHACALC_PROBLEM_SETTING_H
#define ALPHACALC_PROBLEM_SETTING_H

#include "alphacalc/alphacalc.h"
#include "problem/options.h"
#include "schedule/schedule.h"

#include <stdint.h>

typedef struct features features;

/* The default eta is this share of the constant stepsize with alpha = 2, and the default range is
 * this share of eta. Exact arithmetic needs them as fractions. */
enum { DEFAULT_ETA_TENTHS = 9, DEFAULT_RANGE_DIVISOR = 4 };

typedef struct {
    alphacalc_problem *problem; /* for messages, progress and exact inputs */
    schedule_kind kind;
    method_kind method;
    double d, b, sigma;       /* d and sigma only for isotropic data */
    const features *features; /* a spectrum or data; NULL for isotropic data */
    double eta;               /* the centre of the grid, or the mean of a list */
    double range, p;          /* 0 if unused */
    size_t levels;            /* K, or the length of the list */
    schedule plan;
    double noise, start;
    double iterations; /* infinite for the limit */
    double tol;
    double samples; /* 0 unless the Monte Carlo effort is fixed */
    uint64_t seed;
    int threads; /* at least 1 */
} setting;

/* The problem's setting, which it owns and keeps until an option changes. */
alphacalc_status setting_of(alphacalc_problem *problem, const setting **result);

/* The same, but data that is not isotropic is bad input for the named purpose. */
alphacalc_status isotropic_setting_of(alphacalc_problem *problem, const char *purpose,
                                      const setting **result);

/* What scales a stepsize: sigma^2, or the total variance of a spectrum or data. */
double setting_variance(const setting *run);

/* Builds `plan` from the members above it, and a list's `eta`. */
alphacalc_status setting_build_schedule(setting *run);

#endif
