#include "features/subspace.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <gsl/gsl_sort_double.h>
#include <stdlib.h>
#include <string.h>

/* Past MOST_FORMS the small eigenproblem costs more than restarts do. Forms and sources may take
 * half of a table's memory, or FREE_NUMBERS doubles. The resolvent's images are made CHUNK numbers
 * at a time, which stay in the cache. */
enum { FEWEST_FORMS = 6, MOST_FORMS = 24, CHUNK = 16384 };
#define FREE_NUMBERS 6e6

/* A diagonal is even if its entries, over the scale, are within this factor of the largest. */
#define EVEN 1e-3

/* The least share of its scale that an axis keeps: from an image, which is accurate in each entry,
 * and from a projected eigenvector, which is not. LEAST_SCALE keeps their products within range. */
#define LEAST_IMAGE 1e-100
#define LEAST_RITZ 1e-6
#define LEAST_SCALE 1e-140

struct subspace {
    renewal *problem;
    size_t width; /* numbers for each entry */
    size_t size;  /* numbers in a form */
    size_t count, most;
    size_t chunk; /* entries */

    size_t places; /* on the diagonal: for each axis, state and part */
    double *scale;
    double *weights;         /* 1 over the scale of each number of a form */
    double *forms, *sources; /* the first are orthonormal once weighted, and are stored so */
    double *vector, *residual, *spare;
    double *images;

    double real[MOST_FORMS], imaginary[MOST_FORMS];
    double eigenvectors[MOST_FORMS * MOST_FORMS];
    size_t leader;
};

subspace *subspace_new(renewal *problem)
{
    const features *rows = problem->map.run->features;
    subspace *space = calloc(1, sizeof *space);
    if (!space) {
        return NULL;
    }
    size_t width = problem->states * problem->parts * problem->parts;
    size_t size = problem->map.noise.entries * width;
    double room = larger((double)rows->count * (double)rows->dimension / 2, FREE_NUMBERS);
    size_t most = (size_t)clamp(room / 2 / (double)size, FEWEST_FORMS, MOST_FORMS);
    *space = (subspace){.problem = problem,
                        .width = width,
                        .size = size,
                        .most = most,
                        .chunk = CHUNK / most / width + 1,
                        .places = rows->dimension * problem->states * problem->parts};
    space->scale = malloc((space->places + (2 * most + 4) * size + most * space->chunk * width) *
                          sizeof *space->scale);
    if (!space->scale) {
        free(space);
        return NULL;
    }
    space->weights = space->scale + space->places;
    space->vector = space->weights + size;
    space->residual = space->vector + size;
    space->spare = space->residual + size;
    space->images = space->spare + size;
    space->forms = space->images + most * space->chunk * width;
    space->sources = space->forms + most * size;
    for (size_t place = 0; place < space->places; place++) {
        space->scale[place] = 1;
    }
    return space;
}

void subspace_free(subspace *space)
{
    if (space) {
        free(space->scale);
        free(space);
    }
}

/* ---- The scale ---- */

/* Where a place of the diagonal is in a form: xx, or the vv that ends its block. */
static size_t position(const subspace *space, size_t place)
{
    return space->problem->parts == 1 ? place : place / 2 * 4 + place % 2 * 3;
}

static void set_weights(subspace *space)
{
    const scatter *noise = &space->problem->map.noise;
    size_t parts = space->problem->parts;
    size_t per_axis = space->problem->states * parts;
    double *weight = space->weights;
    for (size_t e = 0; e < noise->entries; e++) {
        const double *left = space->scale + noise->pairs[e].left * per_axis;
        const double *right = space->scale + noise->pairs[e].right * per_axis;
        for (size_t a = 0; a < per_axis; a++) {
            for (size_t b = 0; b < parts; b++) {
                *weight++ = 1 / sqrt(left[a] * right[a - a % parts + b]);
            }
        }
    }
}

/* The least and the largest size on the diagonal of a weighted form. */
static interval diagonal_range(const subspace *space, const double *form)
{
    interval range = {INFINITY, 0};
    for (size_t place = 0; place < space->places; place++) {
        range.low = smaller(range.low, fabs(form[position(space, place)]));
        range.high = larger(range.high, fabs(form[position(space, place)]));
    }
    return range;
}

static void multiply_scale(subspace *space, const double *form, double least)
{
    double top = diagonal_range(space, form).high;
    double largest = 0;
    for (size_t place = 0; place < space->places; place++) {
        space->scale[place] *= larger(fabs(form[position(space, place)]) / top, least);
        largest = larger(largest, space->scale[place]);
    }
    for (size_t place = 0; place < space->places; place++) {
        space->scale[place] = larger(space->scale[place] / largest, LEAST_SCALE);
    }
}

/* ---- Forms ---- */

static double length_of(const double *x, size_t count)
{
    return sqrt(dot(x, x, count));
}

/* Writes x, made orthonormal to the rows of `basis`, after them. False if nothing is left of it. */
static bool append_orthonormal(matrix basis, const double *x)
{
    double *next = memmove(basis.cells + basis.rows * basis.stride, x, basis.columns * sizeof *x);
    double before = length_of(next, basis.columns);
    for (int sweep = 0; sweep < 2 && basis.rows > 0; sweep++) {
        double overlaps[MOST_FORMS];
        dense_apply(1, basis, next, 0, overlaps);
        dense_apply(-1, matrix_transposed(basis), overlaps, 1, next);
    }
    double length = length_of(next, basis.columns);
    for (size_t i = 0; i < basis.columns; i++) {
        next[i] /= length;
    }
    return length > 1e-10 * before;
}

static alphacalc_status add_form(subspace *space, const double *weighted, bool fresh)
{
    if (!append_orthonormal(matrix_of(space->forms, space->count, space->size), weighted)) {
        return ALPHACALC_REFUTED;
    }
    size_t offset = space->count++ * space->size;
    for (size_t i = 0; i < space->size; i++) {
        space->spare[i] = space->forms[offset + i] / space->weights[i];
    }
    return space->problem->scatter(space->problem, space->spare, fresh, space->sources + offset);
}

alphacalc_status subspace_start(subspace *space)
{
    set_weights(space);
    memset(space->vector, 0, space->size * sizeof *space->vector);
    for (size_t place = 0; place < space->places; place++) {
        space->vector[position(space, place)] = 1;
    }
    space->count = 0;
    return add_form(space, space->vector, true);
}

alphacalc_status subspace_recentre(subspace *space)
{
    multiply_scale(space, space->vector, LEAST_RITZ);
    for (size_t i = 0; i < space->size; i++) {
        space->vector[i] /= space->weights[i];
    }
    set_weights(space);
    for (size_t i = 0; i < space->size; i++) {
        space->vector[i] *= space->weights[i];
    }
    space->count = 0;
    return add_form(space, space->vector, false);
}

/* ---- The projection ---- */

/* The weighted images of some sources, for the entries from `first` up to `end`. */
static matrix resolve(subspace *space, size_t first, size_t end, matrix sources, double *cells)
{
    renewal *problem = space->problem;
    matrix images = matrix_of(cells, sources.rows, (end - first) * space->width);
    double each = problem->resolve_cost + (double)(space->width * sources.rows);
    allowance_spend(&problem->work,
                    (double)(end - first) * (problem->factor_cost + (double)sources.rows * each));
    problem->resolve(problem, first, end, sources, images);
    const double *weights = space->weights + first * space->width;
    for (size_t k = 0; k < images.rows; k++) {
#pragma omp simd
        for (size_t i = 0; i < images.columns; i++) {
            cells[k * images.columns + i] *= weights[i];
        }
    }
    return images;
}

double subspace_log_loss_growth(subspace *space)
{
    const features *rows = space->problem->map.run->features;
    resolve(space, 0, rows->dimension, matrix_of(space->sources, 1, space->size), space->vector);
    double before = 0;
    double after = 0;
    for (size_t place = 0; place < space->places; place += space->problem->parts) {
        double loss = rows->spectrum[place * rows->dimension / space->places] * space->scale[place];
        before += loss * space->forms[position(space, place)];
        after += loss * fabs(space->vector[position(space, place)]);
    }
    return log(after) - log(before) + space->problem->log_factor;
}

bool subspace_adopt_image(subspace *space)
{
    interval range = diagonal_range(space, space->vector);
    bool is_far = range.low < EVEN * range.high && isfinite(range.high);
    if (is_far) {
        multiply_scale(space, space->vector, LEAST_IMAGE);
    }
    return is_far;
}

double subspace_log_root(subspace *space)
{
    size_t count = space->count;
    size_t entries = space->problem->map.noise.entries;
    double cells[MOST_FORMS * MOST_FORMS] = {0};
    matrix projected = matrix_of(cells, count, count);
    for (size_t first = 0; first < entries; first += space->chunk) {
        size_t end = first + space->chunk < entries ? first + space->chunk : entries;
        matrix images = resolve(space, first, end, matrix_of(space->sources, count, space->size),
                                space->images);
        matrix forms = {space->forms + first * space->width, count, images.columns, space->size,
                        false};
        dense_multiply(1, forms, matrix_transposed(images), first > 0, projected);
        if (space->problem->work.left < 0) {
            return NAN;
        }
    }
    for (size_t cell = 0; cell < count * count; cell++) {
        if (!isfinite(cells[cell])) {
            return NAN;
        }
    }
    if (dense_eigen(projected, space->real, space->imaginary, space->eigenvectors) !=
        ALPHACALC_OK) {
        return NAN;
    }
    space->leader = 0;
    for (size_t k = 1; k < count; k++) {
        space->leader = space->real[k] > space->real[space->leader] ? k : space->leader;
    }
    return log(larger(space->real[space->leader], 0)) + space->problem->log_factor;
}

ritz_quality subspace_assess(subspace *space)
{
    size_t size = space->size;
    const double *mix = space->eigenvectors + space->leader * space->count;
    dense_apply(1, matrix_transposed(matrix_of(space->forms, space->count, size)), mix, 0,
                space->vector);
    dense_apply(1, matrix_transposed(matrix_of(space->sources, space->count, size)), mix, 0,
                space->spare);
    resolve(space, 0, space->problem->map.noise.entries, matrix_of(space->spare, 1, size),
            space->residual);
    double root = space->real[space->leader];
    for (size_t i = 0; i < size; i++) {
        space->residual[i] = root != 0 ? space->residual[i] / root - space->vector[i] : 0;
    }
    /* The left eigenvector is positive, so the root is off by at most the residual over the least
     * eigenvalue of the form (Collatz and Wielandt). Its diagonal stands in for those. */
    interval range = diagonal_range(space, space->vector);
    double residual = length_of(space->residual, size);
    return (ritz_quality){2 * residual / larger(range.low, EVEN * range.high),
                          residual / length_of(space->vector, size),
                          range.low >= EVEN * range.high};
}

/* rows = mix rows */
static void combine(subspace *space, matrix mix, double *rows)
{
    size_t step = space->chunk * space->width;
    for (size_t first = 0; first < space->size; first += step) {
        size_t columns = first + step < space->size ? step : space->size - first;
        dense_multiply(1, mix, (matrix){rows + first, mix.columns, columns, space->size, false}, 0,
                       matrix_of(space->images, mix.rows, columns));
        for (size_t k = 0; k < mix.rows; k++) {
            memcpy(rows + k * space->size + first, space->images + k * columns,
                   columns * sizeof *rows);
        }
    }
}

/* Keeps the span of the leading third of the eigenvectors, and of both halves of a pair. */
static void shrink(subspace *space)
{
    size_t count = space->count;
    size_t rising[MOST_FORMS];
    gsl_sort_index(rising, space->real, 1, count);
    double least = space->real[rising[count - count / 3]];
    double cells[MOST_FORMS * MOST_FORMS];
    matrix mix = matrix_of(cells, 0, count);
    for (size_t place = count; place-- > count / 2 && space->real[rising[place]] >= least;) {
        mix.rows += append_orthonormal(mix, space->eigenvectors + rising[place] * count);
    }
    combine(space, mix, space->forms);
    combine(space, mix, space->sources);
    space->count = mix.rows;
}

alphacalc_status subspace_expand(subspace *space)
{
    if (space->count == space->size) {
        return ALPHACALC_REFUTED;
    }
    if (space->count == space->most) {
        shrink(space);
    }
    return add_form(space, space->residual, false);
}
