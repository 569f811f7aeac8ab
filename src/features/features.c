#include "features/rows.h"

#include "core/numeric.h"
#include "features/axes.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_vector.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Below this share of the largest, a given eigenvalue would underflow when cubed. */
#define SPECTRUM_THRESHOLD 1e-90

/* Columns that are standardized together: a cache line of each row. */
enum { STRIP = 8 };

/* The power of two, by which dividing is exact, that brings `largest` near 1. */
static double leading_power(double largest)
{
    return largest > 0 ? ldexp(1, ilogb(largest)) : 1;
}

/* A constant column becomes exactly zero, because its first entry is subtracted first. */
static void standardize(double *first, size_t count, size_t width, size_t stride)
{
    double largest[STRIP] = {0};
    long double sum[STRIP] = {0};
    long double squares[STRIP] = {0};
    double power[STRIP];
    double origin[STRIP];
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < width; j++) {
            largest[j] = larger(largest[j], fabs(first[i * stride + j]));
        }
    }
    for (size_t j = 0; j < width; j++) {
        power[j] = leading_power(largest[j]);
        origin[j] = first[j] / power[j];
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < width; j++) {
            sum[j] += first[i * stride + j] = first[i * stride + j] / power[j] - origin[j];
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < width; j++) {
            squares[j] += square(first[i * stride + j] -= (double)(sum[j] / count));
        }
    }
    for (size_t j = 0; j < width; j++) {
        double deviation = sqrt((double)(squares[j] / count));
        for (size_t i = 0; i < count && deviation > 0; i++) {
            first[i * stride + j] /= deviation;
        }
    }
}

static void measure_rows(features *rows)
{
    for (size_t row = 0; row < rows->count; row++) {
        double length = 0;
        for (size_t i = rows->dimension; i-- > 0;) {
            length += square(features_row(rows, row)[i]);
        }
        rows->lengths[row] = length;
    }
}

features *features_new(size_t count, size_t dimension)
{
    features *rows = calloc(1, sizeof *rows);
    if (!rows) {
        return NULL;
    }
    atomic_init(&rows->owners, 1);
    rows->count = count;
    rows->dimension = dimension;
    rows->spectrum = malloc(dimension * sizeof *rows->spectrum);
    rows->rounding = malloc(dimension * sizeof *rows->rounding);
    rows->memo = calloc(1, sizeof *rows->memo);
    if (count > 0) {
        rows->table = malloc(count * dimension * sizeof *rows->table);
        rows->lengths = malloc(count * sizeof *rows->lengths);
    }
    if (!rows->spectrum || !rows->rounding || !rows->memo ||
        (count > 0 && !(rows->table && rows->lengths))) {
        features_release(rows);
        return NULL;
    }
    return rows;
}

/* Hands the rows over if all went well, and else frees them. */
static alphacalc_status finish(call_context *caller, alphacalc_status status, features *rows,
                               features **result)
{
    if (status == ALPHACALC_OK && !(rows->unit >= 1e-200 && rows->unit <= 1e200)) {
        status = context_say(caller, ALPHACALC_BAD_INPUT,
                             "the largest variance of --%s must lie between 1e-200 and 1e200",
                             rows->count > 0 ? "data" : "spectrum");
    }
    if (status == ALPHACALC_OK) {
        *result = rows;
    } else {
        features_release(rows);
    }
    return status;
}

/* `all_zero` is the cause to give if the table is. */
static alphacalc_status analyse_table(call_context *caller, features *rows, int threads,
                                      const char *all_zero)
{
    size_t cells = rows->count * rows->dimension;
    double largest = 0;
    for (size_t i = 0; i < cells; i++) {
        largest = larger(largest, fabs(rows->table[i]));
    }
    if (largest == 0) {
        return context_say(caller, ALPHACALC_BAD_INPUT, "%s, so SGD never moves", all_zero);
    }
    double power = leading_power(largest);
    for (size_t i = 0; i < cells; i++) {
        rows->table[i] /= power;
    }
    rows->unit = square(power);
    alphacalc_status status = turn_to_principal_axes(caller, rows, threads);
    if (status == ALPHACALC_OK) {
        measure_rows(rows);
    }
    return status;
}

alphacalc_status features_from_table(call_context *caller, const double *values, size_t count,
                                     size_t columns, features **result)
{
    *result = NULL;
    features *rows = features_new(count, columns);
    if (!rows) {
        return context_no_memory(caller);
    }
    memcpy(rows->table, values, count * columns * sizeof *values);
    return finish(caller, analyse_table(caller, rows, 1, "the table holds nothing but zeros"), rows,
                  result);
}

static bool is_on(const option_value *options, option_id id)
{
    return options[id].given && options[id].number > 0;
}

static alphacalc_status prepare_table(call_context *caller, const option_value *options,
                                      features **result)
{
    const number_array *data = options[OPTION_DATA].array;
    size_t columns = data->columns + is_on(options, OPTION_INTERCEPT);
    features *rows = features_new(data->rows, columns);
    if (!rows) {
        return context_no_memory(caller);
    }
    for (size_t i = 0; i < data->rows; i++) {
        double *row = rows->table + i * columns;
        row[columns - 1] = 1;
        memcpy(row, data->values + i * data->columns, data->columns * sizeof *row);
    }
    const char *all_zero = "--data holds nothing but zeros";
    for (size_t j = 0; is_on(options, OPTION_STANDARDIZE) && j < data->columns; j += STRIP) {
        size_t left = data->columns - j;
        standardize(rows->table + j, data->rows, left < STRIP ? left : STRIP, columns);
        all_zero = "every column of --data is constant, and --standardize makes it zero";
    }
    int threads =
        options[OPTION_THREADS].given ? (int)options[OPTION_THREADS].number : omp_get_max_threads();
    return finish(caller, analyse_table(caller, rows, threads, all_zero), rows, result);
}

static alphacalc_status prepare_spectrum(call_context *caller, const number_array *given,
                                         features **result)
{
    size_t count = given->rows * given->columns;
    features *rows = features_new(0, count);
    if (!rows) {
        return context_no_memory(caller);
    }
    memcpy(rows->spectrum, given->values, count * sizeof *rows->spectrum);
    gsl_sort(rows->spectrum, 1, count);
    gsl_vector_view spectrum = gsl_vector_view_array(rows->spectrum, count);
    gsl_vector_reverse(&spectrum.vector);
    rows->unit = rows->spectrum[0];
    if (rows->unit == 0) {
        features_release(rows);
        return context_say(caller, ALPHACALC_BAD_INPUT,
                           "--spectrum holds nothing but zeros, so SGD never moves");
    }
    size_t rank = 0;
    while (rank < count && (rows->spectrum[rank] /= rows->unit) > SPECTRUM_THRESHOLD) {
        rows->rounding[rank++] = 2 * DBL_EPSILON;
    }
    rows->dimension = rank;
    return finish(caller, ALPHACALC_OK, rows, result);
}

alphacalc_status features_prepare(call_context *caller, const option_value *options,
                                  features **result)
{
    *result = NULL;
    return options[OPTION_DATA].given
               ? prepare_table(caller, options, result)
               : prepare_spectrum(caller, options[OPTION_SPECTRUM].array, result);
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
        free(rows->lengths);
        free(rows->rounding);
        free(rows->memo ? rows->memo->fourth_moments : NULL);
        free(rows->memo);
        free(rows);
    }
}

size_t features_dimension(const features *rows)
{
    return rows->dimension;
}

double features_variance(const setting *run)
{
    const features *rows = run->features;
    double sum = 0;
    for (size_t i = rows->dimension; i-- > 0;) {
        sum += rows->spectrum[i];
    }
    return sum * rows->unit;
}
