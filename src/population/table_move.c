/* A batch from a table is drawn in one of four ways:
 *
 *   PLAIN       every row alike;
 *   LONG_ROW    one of its rows by length, since a few outliers can carry the whole moment;
 *   UNDERSHOOT  every row in proportion to exp(tilt (a . v)^2), with a tilt below or above 0.
 *   OVERSHOOT   Along the axis v the step multiplies by 1 - eta m, where m is the batch's mean of
 *               (a . v)^2. The tilts are those that make |1 - eta m|^s likeliest to be large.
 *
 * Rows are put in groups by |a . v|, so that a tilt is a short table. */
#include "population/move.h"

#include "core/numeric.h"
#include "population/vector.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>
#include <stdlib.h>
#include <string.h>

enum { GROUPS = 256, LONG_STARTS = 4 };

/* A row of group g is exp(tilt score_g - log_mean) times likelier than under PLAIN. */
typedef struct {
    double tilt, log_mean;
    double mean_score;
    double below[GROUPS]; /* the chance of this group or an earlier one */
} tilted_law;

typedef struct {
    double share[WAYS];
    tilted_law tilted[2];
} node_law;

struct batch_law {
    const features *rows;
    double b, s;
    double *axis;   /* followed by scratch for two more vectors */
    double *along;  /* a . v of each row, while the law is made */
    double *longer; /* the chance under LONG_ROW of a row before this one */
    unsigned char *group;
    uint32_t *members; /* the rows, group by group */
    size_t groups;
    size_t first[GROUPS + 1];
    double score[GROUPS]; /* the mean of (a . v)^2, rising */
    node_law nodes[];
};

/* ---- Making the law ---- */

VECTORIZED static void form_groups(batch_law *law, const double *axis)
{
    const features *rows = law->rows;
    double widest = DBL_MIN;
    for (size_t i = 0; i < rows->count; i++) {
        law->along[i] = dot(features_row(rows, i), axis, rows->dimension);
        widest = larger(widest, fabs(law->along[i]));
    }
    size_t sizes[GROUPS] = {0};
    double sums[GROUPS] = {0};
    for (size_t i = 0; i < rows->count; i++) {
        law->group[i] = (unsigned char)(fabs(law->along[i]) / widest * (GROUPS - 1));
        sizes[law->group[i]]++;
        sums[law->group[i]] += square(law->along[i]);
    }
    unsigned char renamed[GROUPS];
    size_t next[GROUPS];
    law->groups = 0;
    for (size_t bin = 0; bin < GROUPS; bin++) {
        size_t g = law->groups;
        renamed[bin] = (unsigned char)g;
        next[bin] = law->first[g];
        if (sizes[bin] > 0) {
            law->score[g] = sums[bin] / (double)sizes[bin];
            law->first[++law->groups] = law->first[g] + sizes[bin];
        }
    }
    for (size_t i = 0; i < rows->count; i++) {
        law->members[next[law->group[i]]++] = (uint32_t)i;
        law->group[i] = renamed[law->group[i]];
    }
}

static void set_tilt(const batch_law *law, double tilt, tilted_law *result)
{
    double top = tilt * law->score[tilt > 0 ? law->groups - 1 : 0];
    double total = 0;
    double scores = 0;
    for (size_t g = 0; g < law->groups; g++) {
        double mass = (double)(law->first[g + 1] - law->first[g]) * exp(tilt * law->score[g] - top);
        result->below[g] = total += mass;
        scores += mass * law->score[g];
    }
    rescale(result->below, 1 / total, law->groups);
    result->tilt = tilt;
    result->log_mean = top + log(total / (double)law->rows->count);
    result->mean_score = scores / total;
}

/* Solves tilt (eta m - 1) = s eta / b on the side `sign` of 0, by bisection in log |tilt|.
 * Returns s log |1 - eta m| less the batch's relative entropy: roughly, log lambda. */
static double solve_tilt(const batch_law *law, double eta, double sign, tilted_law *result)
{
    double target = law->s * eta / law->b;
    double high = log(1e4 / larger(law->score[law->groups - 1], 1e-100));
    double low = high - 32;
    while ((high - low) * (1 + law->s / sqrt(law->b)) > 0.02) {
        double middle = (low + high) / 2;
        set_tilt(law, sign * exp(middle), result);
        *(result->tilt * (eta * result->mean_score - 1) > target ? &high : &low) = middle;
    }
    set_tilt(law, eta > 0 ? sign * exp(high) : 0, result);
    double entropy = result->tilt * result->mean_score - result->log_mean;
    return law->s * log(larger(sign * (eta * result->mean_score - 1), DBL_MIN)) - law->b * entropy;
}

/* Turns `axis` towards the top eigenvector of the covariance that its own tilt gives. Returns the
 * rate of solve_tilt. */
static double climb(batch_law *law, double eta, int rounds, double *axis)
{
    const features *rows = law->rows;
    size_t d = rows->dimension;
    double *next = law->axis + 2 * d;
    tilted_law tilted = {0};
    for (bool settled = false;; rounds--) {
        rescale(axis, 1 / sqrt(dot(axis, axis, d)), d);
        form_groups(law, axis);
        double log_rate = solve_tilt(law, eta, 1, &tilted);
        if (rounds == 0 || settled || tilted.mean_score < 1e-100) {
            return log_rate;
        }
        double odds[GROUPS];
        for (size_t g = 0; g < law->groups; g++) {
            odds[g] = exp(tilted.tilt * law->score[g] - tilted.log_mean);
        }
        memset(next, 0, d * sizeof *next);
        for (size_t i = 0; i < rows->count; i++) {
            add_multiple(next, odds[law->group[i]] * law->along[i], features_row(rows, i), d);
        }
        settled = (1 - square(dot(next, axis, d)) / dot(next, next, d)) * (1 + law->s) < 1e-3;
        memcpy(axis, next, d * sizeof *axis);
    }
}

/* Climbs from the first principal axis and from the longest rows, and keeps the best. */
static void choose_axis(batch_law *law, double eta)
{
    const features *rows = law->rows;
    size_t d = rows->dimension;
    int rounds = (int)clamp(1e6 * (1 + law->s) / (double)(rows->count * (d + 8)), 0, 30);
    size_t starts = rows->count < LONG_STARTS ? rows->count : LONG_STARTS;
    size_t longest[LONG_STARTS];
    gsl_sort_largest_index(longest, starts, rows->lengths, 1, rows->count);
    law->axis[0] = 1;
    double best = climb(law, eta, rounds, law->axis);
    for (size_t k = 0; k < starts && eta * rows->lengths[longest[k]] > 2; k++) {
        double *axis = memcpy(law->axis + d, features_row(rows, longest[k]), d * sizeof *axis);
        double log_rate = climb(law, eta, rounds, axis);
        if (log_rate > best) {
            best = log_rate;
            memcpy(law->axis, axis, d * sizeof *axis);
        }
    }
    form_groups(law, law->axis);
}

/* One row stretches by at most 1 + t |a|^2, and is drawn in proportion to that^s - 1. */
static void rank_by_length(batch_law *law, double t)
{
    const features *rows = law->rows;
    double top = law->s * log1p(t * rows->longest);
    for (size_t i = 0; i < rows->count; i++) {
        double power = law->s * log1p(t * rows->lengths[i]);
        law->longer[i + 1] = law->longer[i] + DBL_MIN - exp(power - top) * expm1(-power);
    }
    rescale(law->longer, 1 / law->longer[rows->count], rows->count + 1);
}

batch_law *batch_law_new(const features *rows, double b, double s, const double *nodes,
                         size_t count)
{
    batch_law *law = calloc(1, sizeof *law + count * sizeof *law->nodes);
    if (!law) {
        return NULL;
    }
    law->rows = rows;
    law->b = b;
    law->s = s;
    law->axis = calloc(3 * rows->dimension, sizeof *law->axis);
    law->longer = calloc(rows->count + 1, sizeof *law->longer);
    law->group = malloc(rows->count * sizeof *law->group);
    law->members = malloc(rows->count * sizeof *law->members);
    if (!law->axis || !law->longer || !law->group || !law->members) {
        batch_law_free(law);
        return NULL;
    }
    law->along = law->longer + 1;
    choose_axis(law, nodes[count - 1]);
    rank_by_length(law, nodes[count - 1] / b);
    for (size_t k = 0; k < count; k++) {
        solve_tilt(law, nodes[k], -1, &law->nodes[k].tilted[0]);
        solve_tilt(law, nodes[k], 1, &law->nodes[k].tilted[1]);
        for (size_t way = 0; way < WAYS; way++) {
            law->nodes[k].share[way] = 1. / WAYS;
        }
    }
    return law;
}

void batch_law_free(batch_law *law)
{
    if (law) {
        free(law->axis);
        free(law->longer);
        free(law->group);
        free(law->members);
        free(law);
    }
}

const double *batch_law_axis(const batch_law *law)
{
    return law->axis;
}

double *batch_law_shares(batch_law *law, size_t node)
{
    return law->nodes[node].share;
}

/* ---- Drawing a batch ---- */

typedef struct {
    const mover *owner;
    const double *x;
    double *moved;
    double t;
    double scores, long_chances; /* summed over its rows */
} batch;

static inline void add_row(batch *drawn, size_t index, double times)
{
    const features *rows = drawn->owner->rows;
    const batch_law *law = drawn->owner->batches;
    const double *row = features_row(rows, index);
    double residual = dot(row, drawn->x, rows->dimension);
    add_multiple(drawn->moved, -drawn->t * times * residual, row, rows->dimension);
    if (law) {
        drawn->scores += times * law->score[law->group[index]];
        drawn->long_chances += times * (law->longer[index + 1] - law->longer[index]);
    }
}

/* Adds `size` rows, drawn alike from members[0 ... count - 1], or from all if that is NULL. */
VECTORIZED static void add_rows(batch *drawn, gsl_rng *generator, const uint32_t *members,
                                size_t count, unsigned size)
{
    if (size <= 4 * count) {
        for (; size > 0; size--) {
            size_t k = gsl_rng_uniform_int(generator, count);
            add_row(drawn, members ? members[k] : k, 1);
        }
    }
    for (size_t k = 0; size > 0; k++) {
        unsigned times = gsl_ran_binomial(generator, 1 / (double)(count - k), size);
        add_row(drawn, members ? members[k] : k, times);
        size -= times;
    }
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
        add_rows(drawn, generator, law->members + law->first[g], law->first[g + 1] - law->first[g],
                 times);
        size -= times;
    }
}

static void draw_batch(batch *drawn, gsl_rng *generator, const node_law *node)
{
    size_t count = drawn->owner->rows->count;
    unsigned size = (unsigned)drawn->owner->b;
    size_t way = PLAIN;
    if (node) {
        double pick = gsl_rng_uniform(generator);
        while (way < OVERSHOOT && (pick -= node->share[way]) >= 0) {
            way++;
        }
    }
    if (way == LONG_ROW) {
        const double *longer = drawn->owner->batches->longer;
        add_row(drawn, first_above(longer + 1, count, gsl_rng_uniform(generator)), 1);
        size--;
    }
    if (way < UNDERSHOOT) {
        add_rows(drawn, generator, NULL, count, size);
    } else {
        add_tilted_rows(drawn, generator, &node->tilted[way - UNDERSHOOT], size);
    }
}

/* The likelihood ratio is that of the mixture, whichever way drew the batch. */
static void weigh_batch(const batch *drawn, const node_law *node, move *result)
{
    double b = drawn->owner->b;
    double under = node->tilted[0].tilt * drawn->scores - b * node->tilted[0].log_mean;
    double over = node->tilted[1].tilt * drawn->scores - b * node->tilted[1].log_mean;
    double top = larger(larger(under, over), 0);
    double *odds = result->odds;
    odds[PLAIN] = exp(-top);
    odds[LONG_ROW] = odds[PLAIN] * drawn->long_chances * (double)drawn->owner->rows->count / b;
    odds[UNDERSHOOT] = exp(under - top);
    odds[OVERSHOOT] = exp(over - top);
    result->log_ratio = -top - log(dot(odds, node->share, WAYS));
}

move table_move(const mover *self, gsl_rng *generator, size_t node, double eta, const double *x,
                double *moved)
{
    size_t d = self->rows->dimension;
    const node_law *law = self->batches ? &self->batches->nodes[node] : NULL;
    batch drawn = {self, x, memcpy(moved, x, d * sizeof *x), eta / self->b, 0, 0};
    move result = {.odds = {1, 1, 1, 1}};
    if (eta > 0) {
        draw_batch(&drawn, generator, law);
    }
    if (eta > 0 && law) {
        weigh_batch(&drawn, law, &result);
    }
    double stretch = 0;
#pragma omp simd reduction(+ : stretch)
    for (size_t i = 0; i < d; i++) {
        stretch += self->guide[i] * moved[i] * moved[i];
    }
    result.stretch = stretch;
    return result;
}
