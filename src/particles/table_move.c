/* A step on a batch that is drawn from a table, in the ways of batch_law.h. */
#include "particles/batch_law.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum { MOST_COPIES = 12, ALIGNED_WORTH = 30 };

typedef struct {
    const mover *owner;
    const double *x;
    double *moved;
    double t;
    size_t favourite;
    double copies, scores, long_chances; /* summed over its rows */
    size_t strongest;                    /* the row that moved x furthest */
    double strength;
} batch;

/* Under REPEAT, k copies of the favourite are gain[k] times likelier than under PLAIN. */
typedef struct {
    unsigned most;
    double gain[MOST_COPIES + 1];
    double below[MOST_COPIES + 1]; /* the chance of k or fewer */
} repeat_law;

static inline void add_row(batch *drawn, size_t index, double times)
{
    const features *rows = drawn->owner->rows;
    const batch_law *law = drawn->owner->batches;
    const double *row = features_row(rows, index);
    double residual = times * dot(row, drawn->x, rows->dimension);
    add_multiple(drawn->moved, -drawn->t * residual, row, rows->dimension);
    if (law) {
        drawn->copies += index == drawn->favourite ? times : 0;
        drawn->scores += times * law->score[law->group[index]];
        drawn->long_chances += times * (law->longer[index + 1] - law->longer[index]);
        double strength = square(residual) * rows->lengths[index];
        drawn->strongest = strength > drawn->strength ? index : drawn->strongest;
        drawn->strength = larger(strength, drawn->strength);
    }
}

/* Row k of a set is members[k], or else the k-th of all rows but `skipped`. */
typedef struct {
    const uint32_t *members;
    size_t count, skipped;
} row_set;

static inline size_t row_in(row_set set, size_t k)
{
    return set.members ? set.members[k] : k + (k >= set.skipped);
}

/* Adds `size` rows drawn alike from the set: one by one, or by multinomial counts. */
VECTORIZED static void add_rows(batch *drawn, gsl_rng *generator, row_set set, unsigned size)
{
    if (size <= 2 * set.count) {
        for (; size > 0; size--) {
            add_row(drawn, row_in(set, gsl_rng_uniform_int(generator, set.count)), 1);
        }
    }
    for (size_t k = 0; size > 0; k++) {
        unsigned times = gsl_ran_binomial(generator, 1 / (double)(set.count - k), size);
        add_row(drawn, row_in(set, k), times);
        size -= times;
    }
}

/* The gain is |M x|^s for k copies, with the other rows replaced by their mean and their noise.
 * A batch so large that it holds many copies anyway has no use for this. */
VECTORIZED static void plan_repeats(const batch *drawn, repeat_law *law)
{
    const mover *owner = drawn->owner;
    const features *rows = owner->rows;
    const double *row = features_row(rows, drawn->favourite);
    const double *x = drawn->x;
    double b = owner->b;
    double t = drawn->t;
    double kick = t * dot(row, x, rows->dimension);
    double loss = 0;
    double rest = 0;
    double cross = 0;
    double each = 0;
#pragma omp simd reduction(+ : loss, rest, cross, each)
    for (size_t i = 0; i < rows->dimension; i++) {
        double pull = t * rows->spectrum[i] * x[i];
        double without = x[i] - b * pull;
        double per_copy = pull - kick * row[i];
        loss += pull * x[i];
        rest += owner->guide[i] * without * without;
        cross += owner->guide[i] * without * per_copy;
        each += owner->guide[i] * per_copy * per_copy;
    }
    law->most = (unsigned)smaller(b, MOST_COPIES);
    double top = -INFINITY;
    for (unsigned k = 0; k <= law->most; k++) {
        double stretch = rest + k * (2 * cross + k * each) + (b - k) * t * loss * owner->noise;
        top = larger(top, law->gain[k] = owner->s / 2 * log(larger(stretch, DBL_MIN)));
    }
    double chance = owner->batches->no_copy;
    double total = 0;
    for (unsigned k = 0; k <= law->most; k++) {
        law->gain[k] = exp(law->gain[k] - top);
        law->below[k] = total += chance * law->gain[k];
        chance *= (b - k) / ((k + 1) * (double)(rows->count - 1));
    }
    rescale(law->gain, 1 / total, law->most + 1);
    rescale(law->below, 1 / total, law->most + 1);
}

static void add_tilted_rows(batch *drawn, gsl_rng *generator, const tilted_law *tilted,
                            unsigned size)
{
    const batch_law *law = drawn->owner->batches;
    bool singly = size <= 2 * law->groups;
    for (size_t g = law->groups; size > 0;) {
        unsigned times = 1;
        if (singly) {
            g = first_above(tilted->below, law->groups, gsl_rng_uniform(generator));
        } else if (--g > 0) {
            times = gsl_ran_binomial(generator, 1 - tilted->below[g - 1] / tilted->below[g], size);
        } else {
            times = size;
        }
        row_set group = {law->members + law->first[g], law->first[g + 1] - law->first[g], 0};
        add_rows(drawn, generator, group, times);
        size -= times;
    }
}

static void draw_batch(batch *drawn, gsl_rng *generator, const node_law *node,
                       const repeat_law *repeats)
{
    size_t count = drawn->owner->rows->count;
    row_set set = {NULL, count, count};
    unsigned size = (unsigned)drawn->owner->b;
    size_t way = PLAIN;
    double pick = gsl_rng_uniform(generator);
    while (way < OVERSHOOT && (pick -= node->share[way]) >= 0) {
        way++;
    }
    if (way == REPEAT && repeats->most > 0) {
        unsigned copies =
            (unsigned)first_above(repeats->below, repeats->most + 1, gsl_rng_uniform(generator));
        add_row(drawn, drawn->favourite, copies);
        set = (row_set){NULL, count - 1, drawn->favourite};
        size -= copies;
    } else if (way == LONG_ROW) {
        const double *longer = drawn->owner->batches->longer;
        add_row(drawn, first_above(longer + 1, count, gsl_rng_uniform(generator)), 1);
        size--;
    }
    if (way < UNDERSHOOT) {
        add_rows(drawn, generator, set, size);
    } else {
        add_tilted_rows(drawn, generator, &node->tilted[way - UNDERSHOOT], size);
    }
}

/* The likelihood ratio is that of the mixture, whichever way drew the batch. */
static void weigh_batch(const batch *drawn, const node_law *node, const repeat_law *repeats,
                        move *result)
{
    double b = drawn->owner->b;
    double under = node->tilted[0].tilt * drawn->scores - b * node->tilted[0].log_mean;
    double over = node->tilted[1].tilt * drawn->scores - b * node->tilted[1].log_mean;
    double top = larger(larger(under, over), 0);
    double *odds = result->odds;
    odds[PLAIN] = odds[REPEAT] = exp(-top);
    if (repeats->most > 0) {
        odds[REPEAT] *= drawn->copies <= repeats->most ? repeats->gain[(size_t)drawn->copies] : 0;
    }
    odds[LONG_ROW] = odds[PLAIN] * drawn->long_chances * (double)drawn->owner->rows->count / b;
    odds[UNDERSHOOT] = exp(under - top);
    odds[OVERSHOOT] = exp(over - top);
    result->log_ratio = -top - log(dot(odds, node->share, WAYS));
}

/* The square of the length by which a row would move x, up to a factor. */
static double grip(const features *rows, size_t index, const double *x)
{
    return square(dot(features_row(rows, index), x, rows->dimension)) * rows->lengths[index];
}

/* A second factor of the guide. Like the first it cancels along a lineage, and only decides which
 * members are kept: without it, the few that lie along a long row die out by chance. */
static double worth(const mover *self, size_t favourite, const double *x)
{
    const features *rows = self->rows;
    double most = square(rows->lengths[favourite]) * dot(x, x, rows->dimension);
    double along_row = grip(rows, favourite, x) / larger(most, DBL_MIN);
    double alignment = larger(batch_law_alignment(self->batches, x), along_row);
    return 1 + ALIGNED_WORTH * pow(alignment, self->s / 2);
}

move table_move(const mover *self, gsl_rng *generator, size_t node, double eta, const double *x,
                double *moved, size_t *favourite)
{
    const features *rows = self->rows;
    memcpy(moved, x, rows->dimension * sizeof *x);
    batch drawn = {
        .owner = self, .x = x, .moved = moved, .t = eta / self->b, .favourite = *favourite};
    move result = {.odds = {1, 1, 1, 1, 1}};
    if (eta > 0 && self->batches) {
        const node_law *law = &self->batches->nodes[node];
        repeat_law repeats = {0};
        if (self->b < (double)rows->count) {
            plan_repeats(&drawn, &repeats);
        }
        draw_batch(&drawn, generator, law, &repeats);
        weigh_batch(&drawn, law, &repeats, &result);
        if (grip(rows, drawn.strongest, moved) > grip(rows, *favourite, moved)) {
            *favourite = drawn.strongest;
        }
        if (self->aligned && dot(moved, moved, rows->dimension) > 0) {
            result.log_ratio +=
                log(worth(self, *favourite, moved) / worth(self, drawn.favourite, x));
        }
    } else if (eta > 0) {
        add_rows(&drawn, generator, (row_set){NULL, rows->count, rows->count}, (unsigned)self->b);
    }
    result.stretch = weighted_square(self->guide, moved, rows->dimension);
    return result;
}
