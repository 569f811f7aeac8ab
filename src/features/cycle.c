/* The renewal problem for a cycle. A form is the whole moment at the start of a period, D is the
 * product of the period's mean steps, and F is all the rest of the period's map. */
#include "features/renewal.h"

#include "core/numeric.h"
#include "features/pair.h"

#include <stdlib.h>
#include <string.h>

/* A moment is scaled back to 1 once it has grown or shrunk by this power of two. */
enum { RESCALE_BITS = 64 };

/* What both products of an axis cost for each state, in the multiplications of scatter.c. */
#define COMPOSE_COST 2000

/* An axis is held at this share of the loss, so that no revival is lost to underflow. */
#define LEAST_SHARE 1e-200

/* The mean steps of an axis, multiplied over some steps. */
typedef struct {
    long double at[2][2]; /* over 2^exponent */
    long double deficit[2][2];
    double exponent;
    bool is_slow; /* its xx stayed near 1 all along, so the deficit holds more digits */
} axis_product;

typedef struct {
    renewal base;
    axis_product *products[2]; /* plain, and wobbled */
    axis_matrix *deficits;     /* of the products over the root of lambda^period */
    size_t aimed;              /* how many of those are up to date */
    double log_root;           /* of that root */
    bool wobbled;
    double exponent; /* sources are over 2^exponent */

    double *whole, *kick;
    double *last, *least; /* of each axis: its size, and its least share of the loss so far */
    double revival;       /* the most by which a share has risen */
} cycle;

/* ---- D ---- */

static axis_product compose(size_t parts, const axis_product *later, const axis_product *earlier)
{
    axis_product both = {.exponent = later->exponent + earlier->exponent};
    long double largest = 0;
    for (size_t r = 0; r < parts; r++) {
        for (size_t c = 0; c < parts; c++) {
            both.deficit[r][c] = later->deficit[r][c] + earlier->deficit[r][c];
            for (size_t k = 0; k < parts; k++) {
                both.at[r][c] += later->at[r][k] * earlier->at[k][c];
                both.deficit[r][c] -= later->deficit[r][k] * earlier->deficit[k][c];
            }
            largest += fabsl(both.at[r][c]);
        }
    }
    both.is_slow = later->is_slow && earlier->is_slow && fabsl(both.deficit[0][0]) < 0.5;
    if (!both.is_slow) {
        memset(both.deficit, 0, sizeof both.deficit);
    }
    if (largest > 0 && (largest > 0x1p64 || largest < 0x1p-64)) {
        int power = ilogbl(largest);
        both.exponent += power;
        for (size_t cell = 0; cell < 4; cell++) {
            both.at[cell / 2][cell % 2] = ldexpl(both.at[cell / 2][cell % 2], -power);
        }
    }
    return both;
}

static axis_product multiply_period(const moment_map *map, size_t axis, bool wobbled)
{
    const schedule *plan = &map->run->plan;
    double t = wobble_curvature(map->run->features, axis, map->curvature[axis], wobbled);
    axis_product total = {.at = {{1, 0}, {0, 1}}, .is_slow = true};
    for (size_t j = 0; j < plan->states; j++) {
        axis_matrix deficit = axis_deficit(wobble_step(moment_step_of(map, j), wobbled), t);
        axis_product power = {.is_slow = deficit.at[0][0] < 0.5};
        for (size_t r = 0; r < 2; r++) {
            for (size_t c = 0; c < 2; c++) {
                power.deficit[r][c] = deficit.at[r][c];
                power.at[r][c] = (r == c) - power.deficit[r][c];
            }
        }
        for (uint64_t left = (uint64_t)schedule_weight(plan, j); left > 0; left /= 2) {
            total = left % 2 ? compose(map->parts, &power, &total) : total;
            power = left > 1 ? compose(map->parts, &power, &power) : power;
        }
    }
    return total;
}

static axis_matrix aimed_deficit(const cycle *self, size_t axis)
{
    const axis_product *product = &self->products[self->wobbled][axis];
    double log_scale = (product->is_slow ? 0 : M_LN2 * product->exponent) - self->log_root;
    /* Capped, so that a product of 0 stays 0. */
    double scale = exp(smaller(log_scale, 300));
    double shortfall = -expm1(log_scale);
    axis_matrix result;
    for (size_t r = 0; r < 2; r++) {
        for (size_t c = 0; c < 2; c++) {
            result.at[r][c] = (double)(product->is_slow ? (r == c ? shortfall : 0) +
                                                              scale * product->deficit[r][c]
                                                        : (r == c) - scale * product->at[r][c]);
        }
    }
    return result;
}

static void aim(renewal *base, double unknown, bool wobbled)
{
    cycle *self = (cycle *)base;
    self->log_root = unknown * base->map.run->plan.total_weight / 2;
    self->wobbled = wobbled;
    self->aimed = 0;
    base->log_factor = M_LN2 * self->exponent - 2 * self->log_root;
}

/* Jury's test that the eigenvalues of I - M lie within the unit circle. */
static bool is_above_pole(renewal *base, size_t axis)
{
    axis_matrix m = aimed_deficit((cycle *)base, axis);
    if (base->parts == 1) {
        return m.at[0][0] > 0 && m.at[0][0] < 2;
    }
    double trace = m.at[0][0] + m.at[1][1];
    double determinant = m.at[0][0] * m.at[1][1] - m.at[0][1] * m.at[1][0];
    return determinant > 0 && determinant < trace && 2 * trace < 4 + determinant && trace < 4;
}

static inline void resolve_sized(const cycle *self, size_t size, size_t first, size_t end,
                                 matrix sources, matrix images)
{
    for (size_t e = first; e < end; e++) {
        axis_pair axes = self->base.map.noise.pairs[e];
        double inverse[PAIR_CELLS];
        pair_deficit(size, 0, &self->deficits[axes.left], &self->deficits[axes.right], inverse);
        pair_invert(size, inverse);
        for (size_t k = 0; k < sources.rows; k++) {
            double *image = images.cells + k * images.stride + (e - first) * size;
            memset(image, 0, size * sizeof *image);
            pair_add_product(size, inverse, sources.cells + k * sources.stride + e * size, 1,
                             image);
        }
    }
}

static void resolve(renewal *base, size_t first, size_t end, matrix sources, matrix images)
{
    cycle *self = (cycle *)base;
    for (; self->aimed < base->map.run->features->dimension; self->aimed++) {
        self->deficits[self->aimed] = aimed_deficit(self, self->aimed);
    }
    if (base->parts == 1) {
        resolve_sized(self, 1, first, end, sources, images);
    } else {
        resolve_sized(self, PAIR_SIZE, first, end, sources, images);
    }
}

/* ---- F ---- */

static void shift(double *values, size_t count, double power)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = ldexp(values[i], (int)clamp(power, -4000, 4000));
    }
}

/* xx + vv of an axis. */
static double axis_size(const cycle *self, size_t axis)
{
    size_t size = self->base.parts * self->base.parts;
    return fabs(self->whole[axis * size]) + (size > 1 ? fabs(self->whole[axis * size + 3]) : 0);
}

/* Follows a positive moment through a step. Returns the step's relative rounding, which is large
 * where 1 - reach t cancels and the scatter is too weak to hide that. */
static double watch(cycle *self, sgd_step step)
{
    const features *rows = self->base.map.run->features;
    double total = 0;
    double shrinkage = 1;
    for (size_t i = 0; i < rows->dimension; i++) {
        double size = axis_size(self, i);
        shrinkage = size > 0 ? larger(shrinkage, self->last[i] / size) : shrinkage;
        total += rows->spectrum[i] * (self->last[i] = size);
    }
    for (size_t i = 0; i < rows->dimension && total > 0; i++) {
        if (self->last[i] < LEAST_SHARE * total) {
            self->whole[i * self->base.parts * self->base.parts] += LEAST_SHARE * total;
            self->last[i] = axis_size(self, i);
        }
        self->least[i] = smaller(self->least[i], self->last[i] / total);
        self->revival = larger(self->revival, self->last[i] / total / self->least[i]);
    }
    return DBL_EPSILON *
           (4 + 4 * smaller(step.reach * self->base.map.curvature[0], 2) * sqrt(shrinkage));
}

/* The rounding of a table's rows leaks ROUNDOFF^2 of the moment into every axis. That decides the
 * result if an axis all but dies in one part of the period and revives in another. */
static double leakage(const cycle *self)
{
    const features *rows = self->base.map.run->features;
    return rows->count > 0 ? square(16 * DBL_EPSILON) * self->revival : 0;
}

/* Keeps the whole moment, and with it the source, within range. Returns the power taken out. */
static int keep_in_range(cycle *self, double *source)
{
    const moment_map *map = &self->base.map;
    size_t count = moment_size(map);
    double size = 0;
#pragma omp simd reduction(+ : size)
    for (size_t i = 0; i < count; i++) {
        size += fabs(self->whole[i]) + fabs(source[i]);
    }
    int power = 0;
    frexp(size, &power);
    if (abs(power) < RESCALE_BITS) {
        return 0;
    }
    shift(self->whole, count, -power);
    shift(source, count, -power);
    shift(self->last, map->run->features->dimension, -power);
    return power;
}

/* Carries the whole form through a period and, beside it, the part that has been scattered. */
static alphacalc_status scatter_period(renewal *base, const double *form, bool fresh,
                                       double *source)
{
    cycle *self = (cycle *)base;
    const moment_map *map = &base->map;
    const schedule *plan = &map->run->plan;
    memcpy(self->whole, form, moment_size(map) * sizeof *form);
    memset(source, 0, moment_size(map) * sizeof *source);
    for (size_t i = 0; fresh && i < map->run->features->dimension; i++) {
        self->last[i] = self->revival = 0;
        self->least[i] = INFINITY;
    }
    double exponent = 0;
    double rounding = 16 * DBL_EPSILON;
    for (size_t j = 0; j < plan->states; j++) {
        sgd_step step = moment_step_of(map, j);
        bool moves = step.reach > 0 || map->parts > 1;
        for (uint64_t left = moves ? (uint64_t)schedule_weight(plan, j) : 0; left > 0; left--) {
            if (!allowance_spend(&base->work, map->noise.cost)) {
                return ALPHACALC_NONE;
            }
            if (!moment_scatter(map, self->whole, self->kick)) {
                return ALPHACALC_NO_MEMORY;
            }
            moment_advance(map, step, self->kick, self->whole);
            moment_advance(map, step, self->kick, source);
            exponent += keep_in_range(self, source);
            rounding += fresh ? watch(self, step) : 0;
        }
    }
    if (fresh) {
        self->exponent = exponent;
        base->rounding = rounding + leakage(self);
    }
    shift(source, moment_size(map), exponent - self->exponent);
    return ALPHACALC_OK;
}

static void destroy(renewal *base)
{
    cycle *self = (cycle *)base;
    free(self->products[0]);
    free(self->deficits);
    free(self->whole);
    renewal_destroy(base);
}

alphacalc_status renewal_open_cycle(const setting *run, allowance work, renewal **result)
{
    const schedule *plan = &run->plan;
    size_t parts = optimizer_has_momentum(&run->sgd) ? 2 : 1;
    renewal methods = {.work = work,
                       .states = 1,
                       .parts = parts,
                       .resolve_cost = parts > 1 ? 100 : 20,
                       .factor_cost = parts > 1 ? 1500 : 50,
                       .is_noisy = true,
                       .scatter = scatter_period,
                       .aim = aim,
                       .is_above_pole = is_above_pole,
                       .resolve = resolve,
                       .destroy = destroy};
    double steps = 0;
    for (size_t j = 0; j < plan->states; j++) {
        steps += parts > 1 || schedule_step(plan, j) > 0 ? schedule_weight(plan, j) : 0;
    }
    alphacalc_status status = renewal_new(run, &methods, sizeof(cycle), steps, result);
    if (status != ALPHACALC_OK) {
        return status;
    }
    cycle *self = (cycle *)*result;
    size_t d = run->features->dimension;
    size_t size = moment_size(&self->base.map);
    self->products[0] = malloc(2 * d * sizeof(axis_product));
    self->deficits = malloc(d * sizeof *self->deficits);
    self->whole = calloc(2 * size + 2 * d, sizeof *self->whole);
    if (!self->products[0] || !self->deficits || !self->whole) {
        return ALPHACALC_NO_MEMORY;
    }
    self->products[1] = self->products[0] + d;
    self->kick = self->whole + size;
    self->last = self->kick + size;
    self->least = self->last + d;
    for (size_t i = 0; i < d; i++) {
        if (!allowance_spend(&self->base.work, COMPOSE_COST * (double)plan->states)) {
            return ALPHACALC_NONE;
        }
        self->products[0][i] = multiply_period(&self->base.map, i, false);
        self->products[1][i] = multiply_period(&self->base.map, i, true);
    }
    return ALPHACALC_OK;
}
