#include "particles/batch_law.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <gsl/gsl_sort.h>
#include <stdlib.h>
#include <string.h>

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
    size_t *longest = law->longest;
    law->starts = rows->count < LONG_STARTS ? rows->count : LONG_STARTS;
    gsl_sort_largest_index(longest, law->starts, rows->lengths, 1, rows->count);
    law->axis[0] = 1;
    double best = climb(law, eta, rounds, law->axis);
    for (size_t k = 0; k < law->starts && eta * rows->lengths[longest[k]] > 2; k++) {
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
    law->no_copy = exp(b * log1p(-1 / (double)rows->count));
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

size_t batch_law_seed(const batch_law *law, size_t index, double *x)
{
    const features *rows = law->rows;
    size_t row = law->longest[index / 2 % law->starts];
    if (index % 2 == 0 || rows->lengths[row] < 1e-100) {
        add_multiple(x, 1, law->axis, rows->dimension);
        return law->members[rows->count - 1];
    }
    add_multiple(x, 1 / sqrt(rows->lengths[row]), features_row(rows, row), rows->dimension);
    return row;
}

double batch_law_alignment(const batch_law *law, const double *x)
{
    return square(dot(law->axis, x, law->rows->dimension)) / dot(x, x, law->rows->dimension);
}

double *batch_law_shares(batch_law *law, size_t node)
{
    return law->nodes[node].share;
}
