/* The rows of a table, with their target. */
#include "runs/regression.h"

#include "core/numeric.h"
#include "core/random.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* In nanoseconds: of a step, of a row and of each of its cells, and of a row's binomial count. */
#define STEP_COST 30.
#define ROW_COST 12.
#define CELL_COST 0.35
#define COUNT_COST 80.

/* The axes are orthogonal only to a rounding of the largest, so the residuals are fitted again. */
enum { FITS = 3 };

/* Residuals below this share of the target are the rounding of an exact fit. */
#define EXACT_FIT 1e-13

/* Rows that are drawn before any is read, so that their loads overlap. */
enum { DRAWN_AHEAD = 16 };

static double row_cost(const regression *self)
{
    return ROW_COST + CELL_COST * (double)self->axes;
}

/* A batch that is far larger than the table is drawn as a count for each row. */
static bool is_counted(const regression *self)
{
    return self->run->b * row_cost(self) >
           (double)self->rows->count * (row_cost(self) + COUNT_COST);
}

VECTORIZED static void add_gradients(const features *rows, const size_t *drawn, size_t count,
                                     double weight, const double *x, double label, double *result)
{
    size_t d = rows->dimension - 1;
    double errors[DRAWN_AHEAD];
    for (size_t k = 0; k < count; k++) {
        const double *a = features_row(rows, drawn[k]);
        errors[k] = weight * (dot(a, x, d) + a[d] * label);
    }
    for (size_t k = 0; k < count; k++) {
        add_multiple(result, errors[k], features_row(rows, drawn[k]), d);
    }
}

static void gradient(const regression *self, double *x, double *v, double label, gsl_rng *generator,
                     double *result)
{
    (void)v;
    const features *rows = self->rows;
    double b = self->run->b;
    size_t left = (size_t)b;
    memset(result, 0, self->axes * sizeof *result);
    for (size_t row = 0; is_counted(self) && left > 0; row++) {
        unsigned count =
            random_binomial(generator, 1 / (double)(rows->count - row), (unsigned)left);
        add_gradients(rows, &row, 1, count / b, x, label, result);
        left -= count;
    }
    while (left > 0) {
        size_t drawn[DRAWN_AHEAD];
        size_t count = left < DRAWN_AHEAD ? left : DRAWN_AHEAD;
        for (size_t k = 0; k < count; k++) {
            drawn[k] = gsl_rng_uniform_int(generator, rows->count);
        }
        add_gradients(rows, drawn, count, 1 / b, x, label, result);
        left -= count;
    }
}

static double last_mean_square(const features *rows)
{
    long double sum = 0;
    for (size_t row = 0; row < rows->count; row++) {
        sum += square(features_row(rows, row)[rows->dimension - 1]);
    }
    return (double)(sum / rows->count);
}

/* The last entry of a row is its prediction less its target, and stays so. */
static void fit(const regression *self, long double *sums)
{
    features *rows = self->rows;
    size_t d = self->axes;
    double *change = self->ridge;
    memset(sums, 0, d * sizeof *sums);
    for (size_t row = 0; row < rows->count; row++) {
        const double *a = features_row(rows, row);
        for (size_t i = 0; i < d; i++) {
            sums[i] += a[i] * a[d];
        }
    }
    for (size_t i = 0; i < d; i++) {
        self->weights[i] += change[i] = -(double)(sums[i] / rows->count) / self->variances[i];
    }
    for (size_t row = 0; row < rows->count; row++) {
        rows->table[row * (d + 1) + d] += dot(features_row(rows, row), change, d);
    }
}

static void weigh_noise(const regression *self)
{
    const features *rows = self->rows;
    size_t d = self->axes;
    double total = square(self->label) + weighted_square(self->variances, self->ridge, d);
    for (size_t row = 0; total > 0 && row < rows->count; row++) {
        const double *a = features_row(rows, row);
        double share =
            square(dot(a, self->ridge, d) + a[d] * self->label) / total / (double)rows->count;
        for (size_t i = 0; i < d; i++) {
            self->noisiness[i] += share * square(a[i]) / self->variances[i];
        }
    }
}

static alphacalc_status refuse_options(const setting *run)
{
    const option_value *options = run->options;
    if (!options[OPTION_RESPONSE].given) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT,
                           "--data needs --target here: the loss, and the noise of a step, come "
                           "from the column that is predicted");
    }
    if (options[OPTION_NOISE].given || options[OPTION_START].given) {
        return context_say(run->caller, ALPHACALC_BAD_INPUT, "--%s has no use with --data: %s",
                           options[OPTION_NOISE].given ? "noise" : "start",
                           options[OPTION_NOISE].given
                               ? "the noise is that of its --target"
                               : "a forecast starts at zero weights, and tail at the optimum");
    }
    return ALPHACALC_OK;
}

alphacalc_status table_regression(const setting *run, regression *result)
{
    const features *given = run->features;
    size_t d = given->dimension;
    *result = (regression){0};
    alphacalc_status status = refuse_options(run);
    long double *sums = status == ALPHACALC_OK ? malloc(d * sizeof *sums) : NULL;
    if (!sums || !regression_init(result, run, d, d, given->count)) {
        free(sums);
        return status == ALPHACALC_OK ? context_no_memory(run->caller) : status;
    }
    features *rows = result->rows;
    const double *target = run->options[OPTION_RESPONSE].array->values;
    double size = DBL_MIN;
    for (size_t row = 0; row < rows->count; row++) {
        size = larger(size, fabs(target[row]));
    }
    for (size_t row = 0; row < rows->count; row++) {
        memcpy(rows->table + row * (d + 1), features_row(given, row), d * sizeof(double));
        rows->table[row * (d + 1) + d] = -target[row] / size;
    }
    double first = last_mean_square(rows);
    for (int round = 0; round < FITS; round++) {
        fit(result, sums);
    }
    free(sums);
    double residual = sqrt(last_mean_square(rows));
    residual = residual > EXACT_FIT * sqrt(first) ? residual : 0;
    for (size_t row = 0; row < rows->count; row++) {
        rows->table[row * (d + 1) + d] *= residual > 0 ? 1 / residual : 0;
    }
    double decay = run->sgd.decay / regression_gain(result);
    for (size_t i = 0; i < d; i++) {
        result->weights[i] *= size;
        result->start[i] = -result->weights[i];
        result->ridge[i] =
            result->start[i] * (decay > 0 ? 1 / (1 + result->variances[i] / decay) : 0);
        result->rounding = larger(result->rounding, given->rounding[i]);
    }
    result->label = residual * size;
    weigh_noise(result);
    result->starts_at_ridge = true;
    result->gradient = gradient;
    result->cost =
        STEP_COST + (is_counted(result) ? (double)rows->count * (row_cost(result) + COUNT_COST)
                                        : run->b * row_cost(result));
    return ALPHACALC_OK;
}
