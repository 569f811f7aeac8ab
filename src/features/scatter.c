#include "features/scatter.h"

#include "core/numeric.h"
#include "features/blocks.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* Costs are in multiplications of a matrix product, of which a core does about 2e10 a second. They
 * were measured for d from 4 to 784 on a Xeon with AVX-512. */
#define ROW_COST 150.   /* of a row in a pass, beside its products */
#define CELL_COST 30.   /* the same for each of its cells */
#define CACHED_COST 4.  /* of a tabulated moment, up to CACHED_MOMENTS of them */
#define STREAM_COST 9.  /* and of one that has to come from memory */
#define ENTRY_COST 30.  /* of an entry in a loop of our own */
#define CALL_COST 1000. /* of starting a product */

#define CACHED_MOMENTS 2.5e5

/* Tabulated moments may take half of the table's memory, or this many doubles. */
#define FREE_MOMENTS 4.5e6

static size_t count_entries(const features *rows)
{
    size_t d = rows->dimension;
    return rows->count > 0 ? d * (d + 1) / 2 : d;
}

static double pass_cost(const features *rows)
{
    double d = (double)rows->dimension;
    return (double)rows->count * (ROW_COST + d * (CELL_COST + d));
}

static double tabulated_cost(const features *rows, double uses)
{
    double count = (double)rows->count;
    double entries = (double)count_entries(rows);
    if (square(entries) > larger(count * (double)rows->dimension / 2, FREE_MOMENTS)) {
        return INFINITY;
    }
    double moments = square(entries) / 2;
    return moments * ((moments > CACHED_MOMENTS ? STREAM_COST : CACHED_COST) + count / uses);
}

double scatter_cost(const features *rows, double uses)
{
    double products = rows->count > 0 ? smaller(pass_cost(rows), tabulated_cost(rows, uses)) : 0;
    return CALL_COST + ENTRY_COST * (double)count_entries(rows) + products;
}

/* ---- The fourth moments ---- */

static void add_products(const void *context, matrix block, double *scratch, matrix share)
{
    const scatter *self = context;
    const features *rows = self->rows;
    for (size_t row = 0; row < block.rows; row++) {
        const double *a = block.cells + row * block.stride;
        double *products = scratch + row * self->entries;
        for (size_t e = 0; e < self->entries; e++) {
            products[e] = a[self->pairs[e].left] * a[self->pairs[e].right];
        }
    }
    dense_gram(1 / (double)rows->count, matrix_of(scratch, block.rows, self->entries), 0, share);
}

static matrix table_of(const features *rows)
{
    return matrix_of(rows->table, rows->count, rows->dimension);
}

/* E a_i^4 - l_i^2 would cancel where all rows are nearly alike. */
static void centre_squares(const scatter *self, double *moments)
{
    const features *rows = self->rows;
    for (size_t i = 0; i < rows->dimension; i++) {
        long double sum = 0;
        for (size_t row = 0; row < rows->count; row++) {
            sum += square(square(features_row(rows, row)[i]) - rows->spectrum[i]);
        }
        moments[i * self->entries + i] = (double)(sum / rows->count);
    }
}

/* The mean products of the entries of a a^T, with the variance of each square. */
static double *tabulate(const scatter *self)
{
    features_memo *memo = self->rows->memo;
    if (!memo->fourth_moments) {
        size_t entries = self->entries;
        double *moments = malloc(entries * entries * sizeof *moments);
        row_pass pass = {table_of(self->rows), self->threads, add_products, self, entries, entries};
        double *none = NULL;
        bool is_made = moments && row_pass_run(&pass, moments);
        if (is_made) {
            centre_squares(self, moments);
        }
        if (!is_made || !atomic_compare_exchange_strong(&memo->fourth_moments, &none, moments)) {
            free(moments);
        }
    }
    return memo->fourth_moments;
}

bool scatter_init(scatter *self, const features *rows, double uses, int threads)
{
    size_t d = rows->dimension;
    *self = (scatter){.rows = rows,
                      .threads = threads,
                      .entries = count_entries(rows),
                      .cost = scatter_cost(rows, uses)};
    self->pairs = malloc(self->entries * sizeof *self->pairs);
    self->work = calloc(rows->count > 0 ? (2 * d + 1) * d : 1, sizeof *self->work);
    if (!self->pairs || !self->work) {
        return false;
    }
    for (unsigned offset = 0, e = 0; e < self->entries; offset++) {
        for (unsigned i = 0; i + offset < d; i++) {
            self->pairs[e++] = (axis_pair){i, i + offset};
        }
    }
    /* On a line a pass would lose the scatter to cancellation, where all rows are nearly alike. */
    if (rows->count > 0 && (d == 1 || tabulated_cost(rows, uses) < pass_cost(rows))) {
        self->fourth_moments = tabulate(self);
        return self->fourth_moments;
    }
    return true;
}

void scatter_free(scatter *self)
{
    free(self->pairs);
    free(self->work);
}

/* ---- The three ways to a product ---- */

static void apply_gaussian(const scatter *self, const double *x, double *result, size_t stride)
{
    const double *l = self->rows->spectrum;
    double trace = 0;
    for (size_t i = self->entries; i-- > 0;) {
        trace += l[i] * x[i * stride];
    }
    for (size_t i = 0; i < self->entries; i++) {
        result[i * stride] = l[i] * (trace + l[i] * x[i * stride]);
    }
}

static void apply_tabulated(const scatter *self, const double *x, double *result, size_t stride)
{
    const double *l = self->rows->spectrum;
    size_t d = self->rows->dimension;
    size_t entries = self->entries;
    double *counted = self->work;
    double *image = counted + entries;
    for (size_t e = 0; e < entries; e++) {
        counted[e] = (e < d ? 1 : 2) * x[e * stride];
    }
    dense_apply_symmetric(matrix_of(self->fourth_moments, entries, entries), counted, image);
    for (size_t e = 0; e < entries; e++) {
        axis_pair at = self->pairs[e];
        result[e * stride] = image[e] - (e < d ? 0 : l[at.left] * l[at.right] * x[e * stride]);
    }
}

typedef struct {
    matrix triangle;        /* a^T X a = a^T triangle a */
    const double *diagonal; /* X, if that is all of it, as it is in a first round; or NULL */
} weighting;

/* The sum of (a^T X a) a a^T, in two triangular products. The rows of either sign are gathered at
 * the two ends of the scratch, each times the root of its weight. */
static void add_weighted_rows(const void *context, matrix block, double *scratch, matrix share)
{
    const weighting *form = context;
    size_t d = block.columns;
    double *weights = scratch + block.rows * d;
    if (!form->diagonal) {
        memcpy(scratch, block.cells, block.rows * d * sizeof *scratch);
        dense_multiply_upper(matrix_of(scratch, block.rows, d), form->triangle);
    }
    for (size_t row = 0; row < block.rows; row++) {
        const double *a = block.cells + row * d;
        weights[row] =
            form->diagonal ? weighted_square(form->diagonal, a, d) : dot(scratch + row * d, a, d);
    }
    size_t positive = 0;
    for (size_t row = 0, negative = block.rows; row < block.rows; row++) {
        double *place = scratch + (weights[row] >= 0 ? positive++ : --negative) * d;
        double root = sqrt(fabs(weights[row]));
#pragma omp simd
        for (size_t i = 0; i < d; i++) {
            place[i] = root * block.cells[row * d + i];
        }
    }
    dense_gram(1, matrix_of(scratch, positive, d), 0, share);
    dense_gram(-1, matrix_of(scratch + positive * d, block.rows - positive, d), 1, share);
}

static bool apply_by_rows(const scatter *self, const double *x, double *result, size_t stride)
{
    const double *l = self->rows->spectrum;
    size_t d = self->rows->dimension;
    double *triangle = self->work;
    double *sum = triangle + d * d;
    double *diagonal = sum + d * d;
    weighting form = {matrix_of(triangle, d, d), diagonal};
    for (size_t e = 0; e < self->entries; e++) {
        triangle[self->pairs[e].left * d + self->pairs[e].right] = (e < d ? 1 : 2) * x[e * stride];
        if (e < d) {
            diagonal[e] = x[e * stride];
        } else if (x[e * stride] != 0) {
            form.diagonal = NULL;
        }
    }
    row_pass pass = {table_of(self->rows), self->threads, add_weighted_rows, &form, d + 1, d};
    if (!row_pass_run(&pass, sum)) {
        return false;
    }
    for (size_t e = 0; e < self->entries; e++) {
        axis_pair at = self->pairs[e];
        double mean = sum[at.left * d + at.right] / (double)self->rows->count;
        result[e * stride] = mean - l[at.left] * l[at.right] * x[e * stride];
    }
    return true;
}

bool scatter_apply(const scatter *self, const double *x, double *result, size_t stride)
{
    if (self->rows->count == 0) {
        apply_gaussian(self, x, result, stride);
    } else if (self->fourth_moments) {
        apply_tabulated(self, x, result, stride);
    } else {
        return apply_by_rows(self, x, result, stride);
    }
    return true;
}
