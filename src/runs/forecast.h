/* The loss after each step of a run that ends. */
#ifndef ALPHACALC_RUNS_FORECAST_H
#define ALPHACALC_RUNS_FORECAST_H

#include "core/quantity.h"
#include "runs/regression.h"

/* A value for each step, with its error. Both are NaN where the work stopped, and infinite past the
 * range of a double. */
typedef struct {
    double *values, *errors;
    double *lows; /* of a sampled one, whose interval is lopsided; else NULL */
} loss_series;

typedef enum { SERIES_MEAN, SERIES_MEDIAN, SERIES_LOW, SERIES_HIGH, SERIES_COUNT } series_id;

/* The band holds this share of the runs. */
#define BAND_SHARE 0.99

typedef struct {
    double loss_ratio; /* to the first loss */
    quantity risk;
} spike_level;

typedef struct {
    size_t steps, runs;
    size_t level_count;
    spike_level *levels;

    loss_series series[SERIES_COUNT];
    double *stepsizes; /* their mean, at each step */
    quantity first_loss, optimal_loss, log_final_loss, log_peak_loss;
    size_t peak_step; /* from 1; 0 if it is not known */
} loss_forecast;

/* Each fills its part, and returns INACCURATE, with no message, if the time ran out first. */

/* The mean and what follows from it, from the exact recursion of the second moment. */
alphacalc_status forecast_mean(const regression *problem, loss_forecast *result);

/* The median, the band and the risks, from simulated runs. */
alphacalc_status forecast_runs(const regression *problem, loss_forecast *result);

#endif
