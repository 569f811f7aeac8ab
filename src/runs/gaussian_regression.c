/* Gaussian rows and label noise, with true weights of 0. A batch's errors have the length
 * S sqrt X, where S^2 is the mean square error and X ~ chi^2(b). Given them, the sum of the rows
 * times their errors is normal, with the mean X Sigma x and the covariance X (S^2 Sigma - Sigma x
 * x^T Sigma). So a step costs the same at any batch size. */
#include "runs/regression.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <gsl/gsl_randist.h>

/* In nanoseconds: of a step, and of each of a spectrum's axes. */
#define STEP_COST 70.
#define AXIS_COST 12.

static double normal(gsl_rng *generator)
{
    return gsl_ran_gaussian_ziggurat(generator, 1);
}

static double chi_square(gsl_rng *generator, double degrees)
{
    return degrees == 1  ? square(normal(generator))
           : degrees > 0 ? gsl_ran_gamma(generator, degrees / 2, 2)
                         : 0;
}

/* x is put on the first axis and v in the first two, and the third takes all other directions. */
static void isotropic_gradient(const regression *self, double *x, double *v, double label,
                               gsl_rng *generator, double *result)
{
    double d = self->copies;
    double b = self->run->b;
    double length = sqrt(dot(x, x, 3));
    double weight = chi_square(generator, b);
    double across = sqrt(weight * (square(length) + square(label))) / b;
    if (v) {
        double cross = sqrt(square(x[0] * v[1] - x[1] * v[0]) + square(x[0] * v[2] - x[2] * v[0]) +
                            square(x[1] * v[2] - x[2] * v[1]));
        v[0] = length > 0 ? dot(x, v, 3) / length : sqrt(dot(v, v, 3));
        v[1] = length > 0 ? cross / length : 0;
        v[2] = 0;
    }
    x[0] = length;
    x[1] = x[2] = 0;
    result[0] = (weight * length + sqrt(weight) * label * normal(generator)) / b;
    result[1] = v && d > 1 ? across * normal(generator) : 0;
    result[2] = across * sqrt(chi_square(generator, v ? d - 2 : d - 1));
}

alphacalc_status isotropic_regression(const setting *run, regression *result)
{
    if (!regression_init(result, run, 1, 3, 0)) {
        return context_no_memory(run->caller);
    }
    result->copies = run->d;
    result->label = run->noise;
    result->start[0] = run->start * run->sigma;
    result->is_round = true;
    result->gradient = isotropic_gradient;
    result->cost = STEP_COST + 4 * AXIS_COST;
    return ALPHACALC_OK;
}

static void spectrum_gradient(const regression *self, double *x, double *v, double label,
                              gsl_rng *generator, double *result)
{
    (void)v;
    size_t d = self->dimension;
    const double *variances = self->variances;
    double b = self->run->b;
    double error = sqrt(weighted_square(variances, x, d) + square(label));
    double weight = chi_square(generator, b);
    for (size_t i = 0; i < d; i++) {
        result[i] = sqrt(variances[i]) * normal(generator);
    }
    double along = (weight - sqrt(weight) * dot(x, result, d) / (error + label + DBL_MIN)) / b;
    double across = sqrt(weight) * error / b;
    for (size_t i = 0; i < d; i++) {
        result[i] = across * result[i] + along * variances[i] * x[i];
    }
}

alphacalc_status spectrum_regression(const setting *run, regression *result)
{
    size_t d = run->features->dimension;
    if (!regression_init(result, run, d, d, 0)) {
        return context_no_memory(run->caller);
    }
    double given = (double)run->options[OPTION_SPECTRUM].array->rows;
    for (size_t i = 0; i < d; i++) {
        result->start[i] = run->start * sqrt(run->features->unit / given);
    }
    result->label = run->noise;
    result->gradient = spectrum_gradient;
    result->cost = STEP_COST + AXIS_COST * (double)d;
    return ALPHACALC_OK;
}
