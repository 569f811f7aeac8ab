#include "particles/ranking.h"

#include "core/numeric.h"
#include "linalg/vector.h"
#include "particles/axis.h"
#include "particles/line.h"
#include "schedule/combine.h"
#include "schedule/combiner.h"

#include <stdlib.h>

/* A score is the rate of a direction over what its mean curvature alone would take from it: -1
 * without noise, and 0 where it carries the moment by itself. Below this, only the best is run. */
#define CONTENDING (-0.6)

/* Directions count as one if their squared cosine exceeds this. */
#define ALIKE 0.5

/* Gaussian axes of nearly one variance are scored as one, and within the second ratio run as one.
 */
#define SAME_VARIANCE 0.97
#define LIKE_VARIANCE 0.8

typedef struct {
    const recursion *sgd;
    double s;
    combiner *chain; /* NULL for another law */
} judge;

static double scalar_rate(const judge *self, const candidate *along)
{
    const recursion *sgd = self->sgd;
    const schedule *plan = &sgd->run->plan;
    double log_h[MOST_CLASSES];
    double shares[MOST_CLASSES];
    double sensitivity[MOST_CLASSES];
    line_highest_log_h(sgd, along, self->s, log_h);
    for (size_t c = 0; c < sgd->class_count; c++) {
        shares[c] = sgd->classes[c].share;
    }
    if (!self->chain) {
        return (plan->law == LAW_CYCLE ? mean_of_logs : log_of_mean)(sgd->class_count, log_h,
                                                                     shares, sensitivity)
            .value;
    }
    for (size_t j = 0; j < plan->states; j++) {
        self->chain->log_h[j] = log_h[class_of_state(sgd, j)];
    }
    return combiner_log_rate(self->chain, false).value;
}

/* With momentum the mean square stands in, with s - 1 times the noise, as for small steps. */
static double score(const judge *self, const candidate *along)
{
    const recursion *sgd = self->sgd;
    const setting *run = sgd->run;
    double damping = 1 - run->sgd.beta;
    double decay = run->plan.mean * sgd->unit * (along->mean + sgd->decay) / damping;
    double reach = run->plan.highest * sgd->unit * along->largest / damping;
    if (decay * (double)sgd->period < 1e-10 || (reach < 1 && reach * self->s < 0.1)) {
        return -1;
    }
    if (sgd->order == 1) {
        return scalar_rate(self, along) / self->s / decay;
    }
    double variances[MOST_CLASSES];
    own_noise(sgd, along, self->s, variances);
    form_map map = axis_map(sgd, along->mean, variances);
    return form_map_growth(&map) / (2 * (double)sgd->period) / smaller(decay, damping / 2);
}

static bool are_alike(const row_law *rows, const candidate *first, const candidate *second)
{
    if (rows->is_gaussian) {
        return smaller(first->mean, second->mean) >
               LIKE_VARIANCE * larger(first->mean, second->mean);
    }
    if (!first->row && !second->row) {
        return first == second;
    }
    const candidate *row = first->row ? first : second;
    const candidate *other = first->row ? second : first;
    double along = other->row ? dot(row->row, other->row, rows->dimension) / sqrt(other->largest)
                              : row->row[other->axis];
    return square(along) > ALIKE * row->largest;
}

static size_t choose(const row_law *rows, double *scores, const candidate *chosen[MOST_CHOSEN])
{
    const candidate *all = rows->candidates;
    size_t count = 0;
    while (count + 1 < MOST_CHOSEN) {
        size_t best = 0;
        for (size_t i = 0; i < rows->candidate_count; i++) {
            best = scores[i] > scores[best] ? i : best;
        }
        if (count > 0 && !(scores[best] > CONTENDING)) {
            break;
        }
        chosen[count++] = &all[best];
        for (size_t i = 0; i < rows->candidate_count; i++) {
            scores[i] = are_alike(rows, &all[best], &all[i]) ? -INFINITY : scores[i];
        }
    }
    const candidate *longest = &all[rows->candidate_count > rows->dimension ? rows->dimension : 0];
    bool is_chosen = false;
    for (size_t i = 0; i < count; i++) {
        is_chosen |=
            chosen[i] == longest || (rows->is_gaussian && are_alike(rows, chosen[i], longest));
    }
    chosen[count] = longest;
    return count + !is_chosen;
}

size_t choose_directions(const recursion *sgd, double s, const candidate *chosen[MOST_CHOSEN])
{
    const row_law *rows = sgd->rows;
    const schedule *plan = &sgd->run->plan;
    bool needs_solver = plan->law == LAW_CHAIN && sgd->order == 1;
    combiner states = {0};
    /* Below this order the scores would be lost in the coarseness of the laws. */
    judge self = {sgd, larger(s, 0.5), needs_solver ? &states : NULL};
    double *scores = calloc(rows->candidate_count, sizeof *scores);
    size_t count = 0;
    if (scores && (!needs_solver || combiner_init(&states, plan))) {
        double last = INFINITY;
        for (size_t i = 0; i < rows->candidate_count; i++) {
            const candidate *along = &rows->candidates[i];
            bool is_new = !rows->is_gaussian || along->mean < SAME_VARIANCE * last;
            scores[i] = is_new ? score(&self, along) : -INFINITY;
            last = is_new ? along->mean : last;
        }
        count = choose(rows, scores, chosen);
    }
    combiner_free(&states);
    free(scores);
    return count;
}

/* For even s the mean of the s-th tensor power of a step is symmetric, so its growth is at least
 * E (u . M u)^s. Slowly changing steps nearly commute. */
double least_rate_of_rows(const recursion *sgd, double s)
{
    const row_law *rows = sgd->rows;
    bool applies = is_long_cycle(sgd) && sgd->order == 1 && s > 2;
    double best = -INFINITY;
    for (size_t i = rows->dimension; applies && i < rows->candidate_count; i++) {
        double log_h[MOST_CLASSES];
        double sum = 0;
        line_lowest_log_h(sgd, &rows->candidates[i], s, log_h);
        for (size_t c = 0; c < sgd->class_count; c++) {
            sum += sgd->classes[c].share * log_h[c];
        }
        best = larger(best, sum / s);
    }
    return best;
}
