#include "features/rows.h"

#include "core/numeric.h"
#include "model/setting.h"
#include "particles/vector.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_sort.h>
#include <stdlib.h>
#include <string.h>

/* Below this share of the largest, an eigenvalue of a table cannot be told from rounding. */
#define RANK_THRESHOLD 1e-14
/* And below this a given eigenvalue would underflow when cubed. */
#define SPECTRUM_THRESHOLD 1e-90

/* Rows are summed in blocks, so that rounding does not grow with their number. */
enum { BLOCK = 4096 };

typedef void row_map(const double *row, size_t columns, double *image);

static void copy_row(const double *row, size_t columns, double *image)
{
    memcpy(image, row, columns * sizeof *image);
}

/* a a^T, stored by diagonals. */
static inline void outer_product(const double *row, size_t columns, double *image)
{
    for (size_t offset = 0; offset < columns; image += columns - offset++) {
        double factor = offset ? M_SQRT2 : 1;
#pragma omp simd
        for (size_t i = 0; i < columns - offset; i++) {
            image[i] = factor * row[i] * row[i + offset];
        }
    }
}

/* The mean of u u^T over the images u of the rows, or NULL if memory runs out. */
VECTORIZED static double *mean_square(const features *rows, row_map *map, size_t width)
{
    double *mean = calloc(width * width, sizeof *mean);
    double *block = calloc(width * (width + 1), sizeof *block);
    if (!mean || !block) {
        free(mean);
        free(block);
        return NULL;
    }
    double *image = block + width * width;
    for (size_t row = 0; row < rows->count; row++) {
        map(features_row(rows, row), rows->dimension, image);
        for (size_t i = 0; i < width; i++) {
            add_multiple(block + i * width, image[i], image, i + 1);
        }
        if ((row + 1) % BLOCK == 0 || row + 1 == rows->count) {
            add_multiple(mean, 1 / (double)rows->count, block, width * width);
            memset(block, 0, width * width * sizeof *block);
        }
    }
    for (size_t i = 0; i < width; i++) {
        for (size_t j = 0; j < i; j++) {
            mean[j * width + i] = mean[i * width + j];
        }
    }
    free(block);
    return mean;
}

/* Divides by a power of two, which is exact, to bring the largest entry near 1. Returns it. */
static double normalize(double *values, size_t count, size_t stride)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = larger(largest, fabs(values[i * stride]));
    }
    double power = largest > 0 ? ldexp(1, ilogb(largest)) : 0;
    for (size_t i = 0; i < count && power > 0; i++) {
        values[i * stride] /= power;
    }
    return power;
}

/* A constant column becomes exactly zero, because its first entry is subtracted first. */
static void standardize(double *column, size_t count, size_t stride)
{
    normalize(column, count, stride);
    double origin = column[0];
    long double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += column[i * stride] -= origin;
    }
    double mean = (double)(sum / count);
    long double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += square(column[i * stride] -= mean);
    }
    double deviation = sqrt((double)(squares / count));
    for (size_t i = 0; i < count && deviation > 0; i++) {
        column[i * stride] /= deviation;
    }
}

/* Eigenvalues by falling size, and eigenvectors as the rows of `axes`. Destroys `matrix`. */
static void diagonalize(double *matrix, size_t size, double *values, double *axes, double *scratch)
{
    gsl_eigen_symmv_workspace workspace = {size, scratch, scratch + size, scratch + 2 * size,
                                           scratch + 3 * size};
    gsl_matrix_view input = gsl_matrix_view_array(matrix, size, size);
    gsl_matrix_view vectors = gsl_matrix_view_array(axes, size, size);
    gsl_vector_view spectrum = gsl_vector_view_array(values, size);
    gsl_eigen_symmv(&input.matrix, &spectrum.vector, &vectors.matrix, &workspace);
    gsl_eigen_symmv_sort(&spectrum.vector, &vectors.matrix, GSL_EIGEN_SORT_VAL_DESC);
    gsl_matrix_transpose(&vectors.matrix);
}

/* Keeps the eigenvalues above `threshold` times the first, in units of it. */
static void keep_span(features *rows, double threshold)
{
    double top = rows->spectrum[0];
    size_t rank = 0;
    while (rank < rows->dimension && (rows->spectrum[rank] /= top) > threshold) {
        rank++;
    }
    rows->dimension = rank;
    rows->unit *= top;
    double left = total_variance(rows) / rows->unit / 2;
    while ((left -= rows->spectrum[rows->middle]) > 0) {
        rows->middle++;
    }
}

/* Rewrites the table, in place, in the coordinates of its span. */
VECTORIZED static void rotate(features *rows, const double *axes, double *row)
{
    size_t columns = rows->dimension;
    double top = rows->spectrum[0];
    double factor = 1 / sqrt(top);
    keep_span(rows, RANK_THRESHOLD);
    rows->shortest = INFINITY;
    for (size_t i = 0; i < rows->count; i++) {
        copy_row(rows->table + i * columns, columns, row);
        for (size_t j = 0; j < rows->dimension; j++) {
            rows->table[i * rows->dimension + j] = factor * dot(axes + j * columns, row, columns);
        }
        rows->lengths[i] = dot(row, row, columns) / top;
        rows->shortest = smaller(rows->shortest, rows->lengths[i]);
        rows->longest = larger(rows->longest, rows->lengths[i]);
    }
}

static bool find_axes(features *rows)
{
    size_t columns = rows->dimension;
    double *covariance = mean_square(rows, copy_row, columns);
    double *axes = malloc((columns + 4) * columns * sizeof *axes);
    bool found = covariance && axes;
    if (found) {
        diagonalize(covariance, columns, rows->spectrum, axes, axes + columns * columns);
        rotate(rows, axes, covariance);
    }
    free(covariance);
    free(axes);
    return found;
}

/* A few power iterations on c_i = (E a_i^2 (sum of c a^2) - 2 c_i l_i^2) / (l_i sum of c l), which
 * Gaussian rows solve with c = 1. An axis that outliers lie along gets a large c. */
VECTORIZED static void find_coupling(features *rows)
{
    size_t d = rows->dimension;
    const double *l = rows->spectrum;
    double *c = rows->coupling;
    double *squares = c + d;
    double *sums = c + 2 * d;
    for (size_t i = 0; i < d; i++) {
        c[i] = 1;
    }
    for (int round = 0; round < 4; round++) {
        memset(sums, 0, d * sizeof *sums);
        for (size_t row = 0; row < rows->count; row++) {
            for (size_t i = 0; i < d; i++) {
                squares[i] = square(features_row(rows, row)[i]);
            }
            add_multiple(sums, dot(c, squares, d) / (double)rows->count, squares, d);
        }
        double trace = dot(c, l, d);
        for (size_t i = 0; i < d; i++) {
            c[i] = larger((sums[i] / l[i] - 2 * c[i] * l[i]) / trace, 0.5);
        }
    }
}

/* Tabulating costs as much as entries / 6 passes over the rows, and one lambda(2) takes dozens. */
static bool worth_tabulating(const features *rows)
{
    double cost = (double)rows->count * square((double)rows->entries);
    return rows->entries <= rows->count && (rows->entries <= 300 || cost <= 4e9);
}

static alphacalc_status prepare_table(call_context *caller, const option_value *options,
                                      features *rows)
{
    const number_array *data = options[OPTION_DATA].array;
    bool standardized = options[OPTION_STANDARDIZE].given && options[OPTION_STANDARDIZE].number > 0;
    size_t cells = data->rows * data->columns;
    rows->count = data->rows;
    rows->dimension = data->columns;
    rows->spectrum = malloc(data->columns * sizeof *rows->spectrum);
    rows->table = malloc(cells * sizeof *rows->table);
    rows->lengths = malloc(data->rows * sizeof *rows->lengths);
    rows->coupling = malloc(3 * data->columns * sizeof *rows->coupling);
    if (!rows->spectrum || !rows->table || !rows->lengths || !rows->coupling) {
        return context_no_memory(caller);
    }
    memcpy(rows->table, data->values, cells * sizeof *rows->table);
    for (size_t j = 0; standardized && j < data->columns; j++) {
        standardize(rows->table + j, data->rows, data->columns);
    }
    double power = normalize(rows->table, cells, 1);
    if (power == 0) {
        return context_say(caller, ALPHACALC_BAD_INPUT, "%s, so SGD never moves",
                           standardized ? "every column of --data is constant, and --standardize "
                                          "makes it zero"
                                        : "--data holds nothing but zeros");
    }
    rows->unit = square(power);
    if (!find_axes(rows)) {
        return context_no_memory(caller);
    }
    find_coupling(rows);
    rows->entries = rows->dimension * (rows->dimension + 1) / 2;
    if (worth_tabulating(rows)) {
        rows->fourth_moments = mean_square(rows, outer_product, rows->entries);
        if (!rows->fourth_moments) {
            return context_no_memory(caller);
        }
    }
    return ALPHACALC_OK;
}

static alphacalc_status prepare_spectrum(call_context *caller, const option_value *options,
                                         features *rows)
{
    const number_array *given = options[OPTION_SPECTRUM].array;
    rows->dimension = given->rows * given->columns;
    rows->spectrum = malloc(rows->dimension * sizeof *rows->spectrum);
    if (!rows->spectrum) {
        return context_no_memory(caller);
    }
    copy_row(given->values, rows->dimension, rows->spectrum);
    gsl_sort(rows->spectrum, 1, rows->dimension);
    gsl_vector_view spectrum = gsl_vector_view_array(rows->spectrum, rows->dimension);
    gsl_vector_reverse(&spectrum.vector);
    if (rows->spectrum[0] == 0) {
        return context_say(caller, ALPHACALC_BAD_INPUT,
                           "--spectrum holds nothing but zeros, so SGD never moves");
    }
    rows->unit = 1;
    keep_span(rows, SPECTRUM_THRESHOLD);
    rows->entries = rows->dimension;
    return ALPHACALC_OK;
}

alphacalc_status features_prepare(call_context *caller, const option_value *options,
                                  features **result)
{
    *result = NULL;
    features *rows = calloc(1, sizeof *rows);
    if (!rows) {
        return context_no_memory(caller);
    }
    atomic_init(&rows->owners, 1);
    bool table = options[OPTION_DATA].given;
    alphacalc_status status =
        table ? prepare_table(caller, options, rows) : prepare_spectrum(caller, options, rows);
    if (status == ALPHACALC_OK && !(rows->unit >= 1e-200 && rows->unit <= 1e200)) {
        status = context_say(caller, ALPHACALC_BAD_INPUT,
                             "the largest variance of --%s must lie between 1e-200 and 1e200",
                             table ? "data" : "spectrum");
    }
    if (status == ALPHACALC_OK) {
        *result = rows;
    } else {
        features_release(rows);
    }
    return status;
}

features *features_share(features *rows)
{
    if (rows) {
        atomic_fetch_add(&rows->owners, 1);
    }
    return rows;
}

void features_release(features *rows)
{
    if (rows && atomic_fetch_sub(&rows->owners, 1) == 1) {
        free(rows->spectrum);
        free(rows->table);
        free(rows->coupling);
        free(rows->lengths);
        free(rows->fourth_moments);
        free(rows);
    }
}

size_t features_dimension(const features *rows)
{
    return rows->dimension;
}

double features_variance(const setting *run)
{
    return total_variance(run->features);
}

double total_variance(const features *rows)
{
    double sum = 0;
    for (size_t i = rows->dimension; i-- > 0;) {
        sum += rows->spectrum[i];
    }
    return sum * rows->unit;
}

/* E (a^T Q a) a a^T over the table. */
VECTORIZED static void apply_fourth_moments(const features *rows, const double *q, double *result,
                                            double *outer)
{
    size_t entries = rows->entries;
    if (rows->fourth_moments) {
        for (size_t e = 0; e < entries; e++) {
            result[e] = dot(rows->fourth_moments + e * entries, q, entries);
        }
        return;
    }
    memset(result, 0, entries * sizeof *result);
    for (size_t i = 0; i < rows->count; i++) {
        outer_product(features_row(rows, i), rows->dimension, outer);
        add_multiple(result, dot(outer, q, entries) / (double)rows->count, outer, entries);
    }
}

void features_scatter(const features *rows, const double *q, double *result, double *scratch)
{
    const double *l = rows->spectrum;
    size_t d = rows->dimension;
    if (rows->count == 0) {
        double trace = dot(l, q, d);
#pragma omp simd
        for (size_t i = 0; i < d; i++) {
            result[i] = l[i] * (trace + l[i] * q[i]);
        }
        return;
    }
    apply_fourth_moments(rows, q, result, scratch);
    for (size_t offset = 0, e = 0; offset < d; offset++) {
        for (size_t i = 0; i + offset < d; i++, e++) {
            result[e] -= l[i] * l[i + offset] * q[e];
        }
    }
}

double features_scatter_cost(const features *rows)
{
    size_t passes = rows->fourth_moments ? rows->entries : 3 * rows->count;
    return (double)rows->entries * (double)(passes + 3);
}
