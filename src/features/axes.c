/* The eigenvalues of a covariance matrix are only good to a rounding of the largest. So the rows
 * are turned to its eigenvectors, the axes of large variance are kept, and the covariance of the
 * others is taken afresh from the turned rows, until none is left. */
#include "features/axes.h"

#include "core/numeric.h"
#include "features/blocks.h"

#include <gsl/gsl_sort_double.h>
#include <stdlib.h>
#include <string.h>

/* A round settles the eigenvalues above this share of its largest, which costs them four digits. */
#define SETTLED_SHARE 1e-4

/* An axis is outside the span if its variance is below COLLINEAR times that of the columns that it
 * combines, as it is for a sum of columns that was saved with eight digits; or below NEGLIGIBLE
 * times the largest, where the rounding of other axes shows. */
#define COLLINEAR 1e-14
#define NEGLIGIBLE 1e-22

typedef struct {
    matrix table;
    int threads;
    double *turn;     /* the eigenvectors of a round */
    double *parts;    /* column k: axis k, by the columns of the table times their deviations */
    double *variance; /* of each axis */
    double *ceiling;  /* the largest variance in the round that settled it */
    double *scratch;
} analysis;

static void add_gram(const void *factor, matrix block, double *scratch, matrix share)
{
    (void)scratch;
    dense_gram(*(const double *)factor, block, 0, share);
}

static void turn_block(const void *turn, matrix block, double *scratch, matrix share)
{
    (void)share;
    matrix turned = matrix_of(scratch, block.rows, block.columns);
    dense_multiply(1, block, matrix_transposed(*(const matrix *)turn), 0, turned);
    for (size_t i = 0; i < block.rows; i++) {
        memcpy(block.cells + i * block.stride, scratch + i * block.columns,
               block.columns * sizeof *scratch);
    }
}

static bool turn_rows(matrix rows, matrix turn, int threads)
{
    return row_pass_run(&(row_pass){rows, threads, turn_block, &turn, rows.columns, 0}, NULL);
}

/* Diagonalizes the first `size` columns. Their variances then rise. */
static alphacalc_status diagonalize(analysis *self, size_t size)
{
    size_t columns = self->table.columns;
    matrix open = self->table;
    open.columns = size;
    matrix turn = matrix_of(self->turn, size, size);
    double factor = 1 / (double)open.rows;
    if (!row_pass_run(&(row_pass){open, self->threads, add_gram, &factor, 0, size}, turn.cells)) {
        return ALPHACALC_NO_MEMORY;
    }
    for (size_t j = 0; size == columns && j < size; j++) {
        self->parts[j * size + j] = sqrt(turn.cells[j * size + j]);
    }
    alphacalc_status status = dense_symmetric_eigen(turn, self->variance);
    if (status == ALPHACALC_OK &&
        !(turn_rows(open, turn, self->threads) &&
          turn_rows((matrix){self->parts, columns, size, columns, false}, turn, self->threads))) {
        status = ALPHACALC_NO_MEMORY;
    }
    return status;
}

static alphacalc_status settle_axes(analysis *self)
{
    size_t columns = self->table.columns;
    for (size_t open = columns; open > 0;) {
        alphacalc_status status = diagonalize(self, open);
        if (status != ALPHACALC_OK) {
            return status;
        }
        double top = self->variance[open - 1];
        bool is_last = top < NEGLIGIBLE * self->variance[columns - 1];
        while (open > 0 && (is_last || self->variance[open - 1] > SETTLED_SHARE * top)) {
            self->ceiling[--open] = top;
        }
    }
    return ALPHACALC_OK;
}

/* Leaves the axes of the span in `order`, by falling variance. */
static void choose_span(const analysis *self, features *rows, size_t *order, size_t *rising)
{
    size_t columns = self->table.columns;
    gsl_sort_index(rising, self->variance, 1, columns);
    double top = self->variance[rising[columns - 1]];
    size_t rank = 0;
    for (size_t place = columns; place-- > 0;) {
        size_t k = rising[place];
        double variance = self->variance[k];
        double combined = 0;
        for (size_t j = 0; j < columns; j++) {
            combined += square(self->parts[j * columns + k]);
        }
        if (variance > COLLINEAR * combined && variance > NEGLIGIBLE * top) {
            /* That of the sums over rows, of the eigenvalue, and of turning the rows. */
            rows->rounding[rank] = DBL_EPSILON * (16 + 4 * self->ceiling[k] / variance +
                                                  4 * sqrt(combined / variance));
            rows->spectrum[rank] = variance / top;
            order[rank++] = k;
        }
    }
    rows->dimension = rank;
    rows->unit *= top;
}

static void keep_span(const analysis *self, features *rows, const size_t *order)
{
    size_t columns = self->table.columns;
    double deviation = sqrt(self->variance[order[0]]);
    for (size_t i = 0; i < rows->count; i++) {
        memcpy(self->scratch, rows->table + i * columns, columns * sizeof *rows->table);
        for (size_t j = 0; j < rows->dimension; j++) {
            rows->table[i * rows->dimension + j] = self->scratch[order[j]] / deviation;
        }
    }
}

alphacalc_status turn_to_principal_axes(call_context *caller, features *rows, int threads)
{
    alphacalc_status status = dense_load(caller);
    if (status != ALPHACALC_OK) {
        return status;
    }
    size_t columns = rows->dimension;
    double *memory = calloc((2 * columns + 3) * columns, sizeof *memory);
    size_t *order = calloc(2 * columns, sizeof *order);
    status = ALPHACALC_NO_MEMORY;
    if (memory && order) {
        analysis self = {.table = matrix_of(rows->table, rows->count, columns), .threads = threads};
        self.turn = memory;
        self.parts = self.turn + columns * columns;
        self.variance = self.parts + columns * columns;
        self.ceiling = self.variance + columns;
        self.scratch = self.ceiling + columns;
        status = settle_axes(&self);
        if (status == ALPHACALC_OK) {
            choose_span(&self, rows, order, order + columns);
            keep_span(&self, rows, order);
        }
    }
    free(memory);
    free(order);
    if (status == ALPHACALC_INACCURATE) {
        return context_say(caller, status, "LAPACK did not find the principal axes of --data");
    }
    return status == ALPHACALC_OK ? status : context_no_memory(caller);
}
