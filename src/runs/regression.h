/* A least-squares problem with its labels, which is what a run of SGD needs beyond the rows.
 *
 * Coordinates are the principal axes, scaled as in features/rows.h, and x is measured from the
 * least-squares weights in the units of a label. A row gets one more entry, its residual at those
 * weights, which is uncorrelated with the others. So a row's error is its product with (x, label),
 * where `label` is the root mean square of the residuals. */
#ifndef ALPHACALC_RUNS_REGRESSION_H
#define ALPHACALC_RUNS_REGRESSION_H

#include "features/rows.h"
#include "model/model.h"

#include <gsl/gsl_rng.h>

struct regression {
    const setting *run;
    features *rows; /* with the residual as a last axis of variance 1 */
    size_t axes;    /* without it */
    double copies;  /* each axis stands for this many; only isotropic data has more than 1 */
    double label;

    /* A number for each coordinate of a run. */
    size_t dimension;
    double *variances;
    double *ridge;     /* where the mean iterate settles */
    double *weights;   /* the least-squares weights themselves, on which the decay pulls */
    double *noisiness; /* E[a^2 error^2] / (E a^2 E error^2) there, for a table; else 0 */
    double *start;     /* the first x of a forecast */

    bool starts_at_ridge; /* in its stationary regime; else there too at `start` */
    bool is_round;        /* the loss is a function of the distance */
    double rounding;      /* of the labels, relative to the first loss */

    /* Writes the batch's mean of a (a . (x, label)). It may first turn x and v together. */
    void (*gradient)(const regression *self, double *x, double *v, double label, gsl_rng *generator,
                     double *result);
    double cost; /* of one step, in nanoseconds on a 3 GHz core */
};

/* The `open_regression` of each model. The result is always safe to free. */
alphacalc_status isotropic_regression(const setting *run, regression *result);
alphacalc_status spectrum_regression(const setting *run, regression *result);
alphacalc_status table_regression(const setting *run, regression *result);
void regression_free(regression *self);

/* For those: makes the arrays, as zeros, and `rows` for `count` rows. False if memory runs out. */
bool regression_init(regression *self, const setting *run, size_t axes, size_t dimension,
                     size_t count);

/* What turns a stepsize, and the weight decay, into these units. */
static inline double regression_gain(const regression *self)
{
    return self->run->sgd.loss_scale * self->rows->unit;
}

/* The loss is this times label^2 + the sum of variance x^2. */
static inline double regression_loss_unit(const regression *self)
{
    return self->run->sgd.loss_scale / 2;
}

#endif
