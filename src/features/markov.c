/* The renewal problem for a Markov chain, which has a moment Z_k for each state:
 *
 *     lambda Z_k = sum over j of P_jk (D_j Z_j + gain S(X_j) u_j u_j^T).
 *
 * For each pair of axes that is a banded system with the blocks B_kj = P_jk D_j. Where it is safer,
 * a pivot comes from its column's sum lambda - D_j, which keeps the digits of a slow axis or of a
 * chain that mixes slowly (Grassmann, Taksar and Heyman). */
#include "features/renewal.h"

#include "core/numeric.h"
#include "features/pair.h"
#include "linalg/banded.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    renewal base;
    const chain *moves;
    banded shape;
    double rate, excess; /* lambda, and lambda - 1 */
    bool wobbled;

    double *blocks;    /* B. Factoring leaves multipliers below the inverses of the pivots */
    double *sums;      /* of the columns of lambda - B */
    double *sum_sizes; /* of the terms in the xx of each sum */
    double *moments;
} markov;

static inline double *block(const markov *self, size_t size, size_t row, size_t column)
{
    return self->blocks + banded_index(self->shape, row, column) * size * size;
}

static inline void fill(markov *self, size_t size, axis_pair axes)
{
    const moment_map *map = &self->base.map;
    const features *rows = map->run->features;
    const chain *moves = self->moves;
    size_t cells = size * size;
    double t[2] = {wobble_curvature(rows, axes.left, map->curvature[axes.left], self->wobbled),
                   wobble_curvature(rows, axes.right, map->curvature[axes.right], self->wobbled)};
    memset(self->blocks, 0, banded_entries(self->shape) * cells * sizeof *self->blocks);
    for (size_t j = 0; j < moves->states; j++) {
        sgd_step step = wobble_step(moment_step_of(map, j), self->wobbled);
        axis_matrix left = axis_deficit(step, t[0]);
        axis_matrix right = axis_deficit(step, t[1]);
        pair_deficit(size, self->excess, &left, &right, self->sums + j * cells);
        self->sum_sizes[j] = fabs(self->excess) + fabs(self->sums[j * cells]);
        left = axis_mean_step(step, t[0]);
        right = axis_mean_step(step, t[1]);
        double mean[PAIR_CELLS];
        pair_product(size, &left, &right, mean);
        for (size_t m = moves->first[j]; m < moves->first[j + 1]; m++) {
            for (size_t cell = 0; cell < cells; cell++) {
                block(self, size, moves->target[m], j)[cell] += moves->probability[m] * mean[cell];
            }
        }
    }
}

static inline void take_pivot(markov *self, size_t size, size_t k, size_t end)
{
    size_t cells = size * size;
    double *pivot = block(self, size, k, k);
    double terms = self->sum_sizes[k];
    for (size_t i = k + 1; i < end; i++) {
        terms += fabs(*block(self, size, i, k));
    }
    for (size_t cell = 0; cell < cells; cell++) {
        if (terms < self->rate) {
            pivot[cell] = self->sums[k * cells + cell];
            for (size_t i = k + 1; i < end; i++) {
                pivot[cell] += block(self, size, i, k)[cell];
            }
        } else {
            pivot[cell] = (cell % (size + 1) == 0 ? self->rate : 0) - pivot[cell];
        }
    }
    pair_invert(size, pivot);
}

/* a = a b */
static inline void multiply_by(size_t size, double *a, const double *b)
{
    double product[PAIR_CELLS];
    memset(product, 0, size * size * sizeof *a);
    pair_add_product(size, a, b, size, product);
    memcpy(a, product, size * size * sizeof *a);
}

static inline void factor(markov *self, size_t size, axis_pair axes)
{
    size_t cells = size * size;
    fill(self, size, axes);
    for (size_t k = 0; k < self->shape.size; k++) {
        size_t end = banded_end(self->shape, k);
        take_pivot(self, size, k, end);
        const double *inverse = block(self, size, k, k);
        double *sum = self->sums + k * cells;
        multiply_by(size, sum, inverse);
        for (size_t i = k + 1; i < end; i++) {
            const double *onward = block(self, size, k, i);
            pair_add_product(size, sum, onward, size, self->sums + i * cells);
            self->sum_sizes[i] += self->sum_sizes[k] * fabs(*inverse * *onward);
            double *multiplier = block(self, size, i, k);
            multiply_by(size, multiplier, inverse);
            for (size_t j = k + 1; j < end; j++) {
                pair_add_product(size, multiplier, block(self, size, k, j), size,
                                 block(self, size, i, j));
            }
        }
    }
}

/* Overwrites the right side, in `moments`, with the solution. */
static inline void substitute(markov *self, size_t size)
{
    double *z = self->moments;
    for (size_t k = 0; k < self->shape.size; k++) {
        for (size_t j = banded_begin(self->shape, k); j < k; j++) {
            pair_add_product(size, block(self, size, k, j), z + j * size, 1, z + k * size);
        }
    }
    for (size_t k = self->shape.size; k-- > 0;) {
        double right[PAIR_SIZE];
        memcpy(right, z + k * size, size * sizeof *z);
        for (size_t j = k + 1; j < banded_end(self->shape, k); j++) {
            pair_add_product(size, block(self, size, k, j), z + j * size, 1, right);
        }
        memset(z + k * size, 0, size * sizeof *z);
        pair_add_product(size, block(self, size, k, k), right, 1, z + k * size);
    }
}

static inline void inject(markov *self, size_t size, const double *source)
{
    const chain *moves = self->moves;
    memset(self->moments, 0, moves->states * size * sizeof *self->moments);
    for (size_t j = 0; j < moves->states; j++) {
        double reach = moment_step_of(&self->base.map, j).reach;
        const double spread[PAIR_SIZE] = {square(reach), -reach, -reach, 1};
        for (size_t m = moves->first[j]; m < moves->first[j + 1]; m++) {
            for (size_t r = 0; r < size; r++) {
                self->moments[moves->target[m] * size + r] +=
                    moves->probability[m] * source[j] * spread[r];
            }
        }
    }
}

static inline void resolve_sized(markov *self, size_t size, size_t first, size_t end,
                                 matrix sources, matrix images)
{
    size_t states = self->shape.size;
    for (size_t e = first; e < end; e++) {
        factor(self, size, self->base.map.noise.pairs[e]);
        for (size_t k = 0; k < sources.rows; k++) {
            inject(self, size, sources.cells + k * sources.stride + e * states);
            substitute(self, size);
            double *image = images.cells + k * images.stride + (e - first) * states;
            for (size_t j = 0; j < states; j++) {
                image[j] = self->moments[j * size];
            }
        }
    }
}

/* Flattened, so that each of the two sizes gets loops of its own. */
__attribute__((flatten)) static void resolve(renewal *base, size_t first, size_t end,
                                             matrix sources, matrix images)
{
    if (base->map.parts == 1) {
        resolve_sized((markov *)base, 1, first, end, sources, images);
    } else {
        resolve_sized((markov *)base, PAIR_SIZE, first, end, sources, images);
    }
}

static inline bool is_above_pole_sized(markov *self, size_t size, unsigned axis)
{
    factor(self, size, (axis_pair){axis, axis});
    for (size_t j = 0; j < self->shape.size; j++) {
        memcpy(self->moments + j * size, pair_identity, size * sizeof *self->moments);
    }
    substitute(self, size);
    for (size_t j = 0; j < self->shape.size; j++) {
        if (!pair_is_positive(size, self->moments + j * size)) {
            return false;
        }
    }
    return true;
}

__attribute__((flatten)) static bool is_above_pole(renewal *base, size_t axis)
{
    return base->map.parts == 1 ? is_above_pole_sized((markov *)base, 1, (unsigned)axis)
                                : is_above_pole_sized((markov *)base, PAIR_SIZE, (unsigned)axis);
}

static void aim(renewal *base, double unknown, bool wobbled)
{
    markov *self = (markov *)base;
    self->rate = exp(unknown);
    self->excess = expm1(unknown);
    self->wobbled = wobbled;
}

static void destroy(renewal *base)
{
    free(((markov *)base)->blocks);
    renewal_destroy(base);
}

alphacalc_status renewal_open_chain(const setting *run, allowance work, renewal **result)
{
    const chain *moves = &run->plan.moves;
    size_t states = moves->states;
    size_t size = optimizer_has_momentum(&run->sgd) ? PAIR_SIZE : 1;
    /* These loops take about five times as long for a multiplication as a matrix product does. */
    double band = (double)((moves->bandwidth + 2) * size);
    renewal methods = {.work = work,
                       .states = states,
                       .parts = 1,
                       .resolve_cost = 15 * (double)(states * size) * (band + 4),
                       .factor_cost = 5 * (double)(states * size) * (square(band) + 20),
                       .log_factor = renewal_log_gain(run, run->plan.highest),
                       .scatter = renewal_scatter_states,
                       .aim = aim,
                       .is_above_pole = is_above_pole,
                       .resolve = resolve,
                       .destroy = destroy};
    alphacalc_status status = renewal_new(run, &methods, sizeof(markov), (double)states, result);
    if (status != ALPHACALC_OK) {
        return status;
    }
    markov *self = (markov *)*result;
    self->moves = moves;
    self->shape = (banded){states, moves->bandwidth};
    size_t cells = banded_entries(self->shape) * size * size;
    self->blocks = malloc((cells + states * (size * size + size + 1)) * sizeof *self->blocks);
    if (!self->blocks) {
        return ALPHACALC_NO_MEMORY;
    }
    self->sums = self->blocks + cells;
    self->sum_sizes = self->sums + states * size * size;
    self->moments = self->sum_sizes + states;
    self->base.rounding += 4 * DBL_EPSILON * (double)states;
    return ALPHACALC_OK;
}
