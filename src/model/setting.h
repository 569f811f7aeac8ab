/* A problem whose options have been checked against each other, with the defaults filled in. */
#ifndef ALPHACALC_MODEL_SETTING_H
#define ALPHACALC_MODEL_SETTING_H

#include "core/context.h"
#include "model/given.h"
#include "model/optimizer.h"
#include "schedule/schedule.h"

#include <stdint.h>

typedef struct features features;
typedef struct model model;

/* The default eta is this share of the constant stepsize with alpha = 2, and the default range is
 * this share of eta. Exact arithmetic needs them as fractions. */
enum { DEFAULT_ETA_TENTHS = 9, DEFAULT_RANGE_DIVISOR = 4 };

typedef struct {
    call_context *caller;
    const model *model;
    const option_value *options; /* one for each option_id, for what reads them exactly */
    schedule_kind kind;
    method_kind method;
    double d, b, sigma;       /* d and sigma only for isotropic data */
    const features *features; /* a spectrum or a table; else NULL */
    double eta;               /* the centre of the grid, or the mean of a list */
    double range, p;          /* 0 if unused */
    size_t levels;            /* K, or the length of the list */
    schedule plan;
    optimizer sgd;
    double noise, start;
    double iterations; /* infinite for the limit */
    double tol;
    double samples; /* 0 unless the Monte Carlo effort is fixed */
    double budget;  /* seconds of processor time for a question; infinite for no limit */
    uint64_t seed;
    int threads; /* at least 1 */
} setting;

#endif
