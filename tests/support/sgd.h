/* One step of real SGD, row by row. It is inline, so that a benchmark's sizes are constants. */
#ifndef ALPHACALC_TESTS_SUPPORT_SGD_H
#define ALPHACALC_TESTS_SUPPORT_SGD_H

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stddef.h>

enum { SGD_MOST_ENTRIES = 64 };

typedef struct {
    size_t d, b;
    double noise;        /* the standard deviation of a label */
    double sigma;        /* of Gaussian rows, or else: */
    const double *table; /* rows that are drawn with replacement */
    size_t rows;
} sgd_data;

/* Draws a batch, and applies its step to `count` distances from the optimum. They follow each other
 * in `x`, and have at most SGD_MOST_ENTRIES entries in all. */
static inline void sgd_step(const sgd_data *data, gsl_rng *generator, double eta, double *x,
                            size_t count)
{
    size_t d = data->d;
    double gradient[SGD_MOST_ENTRIES] = {0};
    for (size_t k = 0; k < data->b; k++) {
        double drawn[SGD_MOST_ENTRIES];
        const double *row =
            data->table ? data->table + d * gsl_rng_uniform_int(generator, data->rows) : drawn;
        double noise = data->noise > 0 ? gsl_ran_gaussian_ziggurat(generator, data->noise) : 0;
        for (size_t i = 0; !data->table && i < d; i++) {
            drawn[i] = gsl_ran_gaussian_ziggurat(generator, data->sigma);
        }
        for (size_t first = 0; first < count * d; first += d) {
            double residual = -noise;
            for (size_t i = 0; i < d; i++) {
                residual += row[i] * x[first + i];
            }
            for (size_t i = 0; i < d; i++) {
                gradient[first + i] += residual * row[i];
            }
        }
    }
    for (size_t i = 0; i < count * d; i++) {
        x[i] -= eta / (double)data->b * gradient[i];
    }
}

static inline double sgd_length(const double *x, size_t d)
{
    double sum = 0;
    for (size_t i = 0; i < d; i++) {
        sum += x[i] * x[i];
    }
    return sqrt(sum);
}

#endif
