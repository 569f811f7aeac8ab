/* For Gaussian rows, the eigenfunction at s = 2 is a form Q_i on each axis. It solves
 *
 *     Q_i(z) = Q_i'(mean step of z) + theta l_i x^2 (sum of l_j Q_j'(k)) / b
 *
 * backwards in time, with theta = 1. Outside a cycle the sum is a constant, and theta drops out. In
 * a cycle, errors would build up from step to step. There each axis gets the noise that it makes
 * for itself at the order s. A solution that would shrink is made periodic, as it is at alpha, by a
 * theta above 1; one that grows is found by power iteration. */
#include "particles/guide.h"

#include "core/numeric.h"
#include "particles/axis.h"

#include <stdlib.h>

/* The doubles that the norms of a cycle may take. */
#define MOST_ENTRIES 4e6

/* An axis that decays less than this in a period is solved as if it decayed so much: its form has
 * reached its limit, and 1 - T still has digits. */
#define LEAST_DECAY 1e-8

/* An axis is slow once it decays this many times less than the ones that make the noise. */
#define SLOW_RATIO 3

/* In a cycle an axis has its own noise already. This much of its part in the sum is taken out, and
 * the rest keeps a lone axis fed. */
#define OWN_SHARE 0.95

/* The secant method for theta takes about six sweeps to balance a period to BALANCE, in the log. */
enum { MOST_SWEEPS = 16, POWER_SWEEPS = 3 };
#define BALANCE 0.02

typedef struct {
    double variance;          /* l, after LEAST_DECAY */
    double discount;          /* of each step, on an axis that the mean step does not contract */
    double own[MOST_CLASSES]; /* from own_noise(), in a cycle */
    double kick;              /* the weight of its noise on the others, over that at s = 2 */
    form_map period, series;
    form start, current;
    double cost, feed; /* in one step: of noise on this axis, and of the noise that it makes */
} axis;

static void study_axis(const recursion *sgd, const candidate *along, double s, double variance,
                       axis *line, double *decay)
{
    const schedule *plan = &sgd->run->plan;
    double period = (double)sgd->period;
    double step = plan->mean * sgd->unit;
    *line = (axis){.variance =
                       larger(variance, LEAST_DECAY / larger(step * period, 1e-200) - sgd->decay)};
    /* Along a long cycle one kick can start a whole excursion. For a normal kick k, this is about
     * (E |k|^s)^(2/s) / E k^2. */
    line->kick = is_long_cycle(sgd) ? 1 + (s - 2) / M_E : 1;
    line->period = axis_map(sgd, line->variance, NULL);
    double mean_decay = smaller(-form_map_growth(&line->period) / (2 * period), 10);
    double own_decay = mean_decay;
    if (sgd->period > 1 && s > 2 && isfinite(s)) {
        own_noise(sgd, along, s, line->own);
        line->period = axis_map(sgd, line->variance, line->own);
        own_decay = smaller(-form_map_growth(&line->period) / (2 * period), 10);
    }
    /* Where the mean step is at its edge or past it, the axis's own noise sets the time scale. */
    double least =
        larger(smaller(square(step * variance) / sgd->run->b, 0.4) / 4, LEAST_DECAY / period / 2);
    double used = larger(own_decay, least);
    line->discount = exp(2 * (own_decay - used));
    line->period.log_scale += 2 * period * (own_decay - used);
    line->series = form_map_series(&line->period);
    line->start = form_image(&line->series, (form){line->variance, 0, 0});
    *decay =
        larger(fabs(mean_decay), least) * (variance + sgd->decay) / (line->variance + sgd->decay);
}

/* Scales the largest xx to 1, and makes each form positive whatever rounding did. Returns the log
 * of the scale that was taken out. */
static double normalize(axis *axes, size_t d)
{
    double largest = DBL_MIN;
    for (size_t i = 0; i < d; i++) {
        largest = larger(largest, axes[i].current.xx);
    }
    for (size_t i = 0; i < d; i++) {
        form q = form_plus((form){0}, 1 / largest, axes[i].current);
        q.xx = larger(q.xx, 1e-60);
        q.vv = larger(q.vv, square(q.xv) / q.xx);
        axes[i].current = q;
    }
    return log(largest);
}

static void store(guide *self, const recursion *sgd, const axis *axes, size_t node,
                  double log_scale)
{
    size_t d = sgd->rows->dimension;
    double *entries = self->entries + node * self->width;
    self->log_scales[node] = log_scale;
    for (size_t i = 0; i < d; i++) {
        entries[i] = larger(axes[i].current.xx, 1e-100);
        if (sgd->order == 2) {
            /* On a slow axis the form is singular to within LEAST_DECAY. */
            entries[d + i] = axes[i].current.xv;
            entries[2 * d + i] = 1.001 * axes[i].current.vv;
        }
    }
}

static void store_euclidean(guide *self, const recursion *sgd, axis *axes, size_t nodes)
{
    for (size_t i = 0; i < sgd->rows->dimension; i++) {
        axes[i].current = (form){1, 0, 0};
    }
    for (size_t node = 0; node < nodes; node++) {
        store(self, sgd, axes, node, 0);
    }
}

static void find_feeds(const recursion *sgd, axis *axes, const step_map *step, size_t group,
                       double theta)
{
    const double *kurtosis = sgd->rows->kurtosis;
    size_t d = sgd->rows->dimension;
    double sum = 0;
    for (size_t i = 0; i < d; i++) {
        sum += axes[i].cost =
            sgd->rows->spectrum[i] * form_of_noise(axes[i].current, step) / sgd->run->b;
    }
    for (size_t i = 0; i < d; i++) {
        double others = kurtosis ? 0 : larger(sum - axes[i].cost, 0);
        for (size_t j = 0; kurtosis && j < d; j++) {
            others += j == i ? 0 : kurtosis[i * d + j] * axes[j].cost;
        }
        double counted = axes[i].own[group] > 0 ? OWN_SHARE * smaller(theta, 1) : 0;
        axes[i].feed =
            smaller(theta * axes[i].kick * others + (theta - counted) * axes[i].cost, 1e200);
    }
}

/* Takes `start` back through a period into `current`, and returns the log of its scale. A guide to
 * fill gets the true variances, so that a slow axis's form changes as little as its state. */
static double sweep(const recursion *sgd, axis *axes, double theta, guide *filled)
{
    const schedule *plan = &sgd->run->plan;
    const double *l = sgd->rows->spectrum;
    size_t d = sgd->rows->dimension;
    size_t phase = sgd->period;
    double log_scale = 0;
    for (size_t i = 0; i < d; i++) {
        axes[i].current = axes[i].start;
    }
    for (size_t state = plan->states; state-- > 0;) {
        step_map step = step_of_state(sgd, state);
        size_t group = class_of_state(sgd, state);
        for (size_t left = (size_t)schedule_weight(plan, state); left > 0; left--) {
            find_feeds(sgd, axes, &step, group, theta);
            double largest = 0;
            for (size_t i = 0; i < d; i++) {
                double variance = filled ? l[i] : axes[i].variance;
                axes[i].current = form_plus(
                    (form){axes[i].feed * variance, 0, 0}, axes[i].discount,
                    expected_before(axes[i].current, &step, variance, axes[i].own[group]));
                largest = larger(largest, axes[i].current.xx);
            }
            log_scale += largest > 1e20 || largest < 1e-20 ? normalize(axes, d) : 0;
            phase--;
            if (filled && phase > 0 && phase % filled->stride == 0) {
                store(filled, sgd, axes, phase / filled->stride, log_scale);
            }
        }
    }
    return log_scale;
}

/* Makes each axis periodic under the noise that a sweep fed it. Returns the log of the factor by
 * which the forms grew. */
static double close_period(const recursion *sgd, axis *axes, double log_scale)
{
    size_t d = sgd->rows->dimension;
    double before = 0;
    double after = 0;
    for (size_t i = 0; i < d; i++) {
        axis *line = &axes[i];
        double kept = exp(smaller(line->period.log_scale - log_scale, 200));
        form fed = form_plus(line->current, -kept, form_image(&line->period, line->start));
        line->current = form_image(&line->series, fed);
        before += sgd->rows->spectrum[i] * line->start.xx;
        after += sgd->rows->spectrum[i] * fabs(line->current.xx);
    }
    return log_scale + log(larger(after, DBL_MIN) / before);
}

static void restart(axis *axes, size_t d)
{
    normalize(axes, d);
    for (size_t i = 0; i < d; i++) {
        axes[i].start = axes[i].current;
    }
}

/* The growth is convex in log theta, with a slope of 1 or more. */
static double balance(const recursion *sgd, axis *axes)
{
    double log_theta = 0;
    double change = 0;
    double last = 0;
    for (int k = 0; k < MOST_SWEEPS; k++) {
        double growth = close_period(sgd, axes, sweep(sgd, axes, exp(log_theta), NULL));
        restart(axes, sgd->rows->dimension);
        if (fabs(growth) < BALANCE && k > 0) {
            break;
        }
        double slope = change != 0 ? larger((growth - last) / change, 1) : 1;
        change = clamp(-growth / slope, -4, 4);
        log_theta += change;
        last = growth;
    }
    for (int k = 0; log_theta < 0 && k < POWER_SWEEPS; k++) {
        sweep(sgd, axes, 1, NULL);
        restart(axes, sgd->rows->dimension);
    }
    return exp(larger(log_theta, 0));
}

static void find_paces(guide *self, const recursion *sgd)
{
    const double *l = sgd->rows->spectrum;
    double trace = 0;
    double squares = 0;
    double fastest = 0;
    for (size_t i = 0; i < sgd->rows->dimension; i++) {
        trace += l[i];
        squares += l[i] * l[i];
        fastest = larger(fastest, self->decay[i]);
    }
    for (size_t i = 0; i < sgd->rows->dimension; i++) {
        double by_variance = (l[i] + sgd->decay) / (squares / trace + sgd->decay);
        double pace = SLOW_RATIO * larger(by_variance, self->decay[i] / fastest);
        self->pace[i] = clamp(2 * self->decay[i] * (double)sgd->period, pace, 1);
        if (self->pace[i] < self->pace[self->slowest] ||
            (self->pace[self->slowest] == 1 && self->decay[i] < self->decay[self->slowest])) {
            self->slowest = i;
        }
    }
}

bool guide_init(guide *self, const recursion *sgd, double s)
{
    const double *l = sgd->rows->spectrum;
    size_t d = sgd->rows->dimension;
    *self = (guide){.s = s, .width = (2 * sgd->order - 1) * d};
    self->stride = (size_t)ceil((double)sgd->period * (double)self->width / MOST_ENTRIES);
    size_t nodes = (sgd->period - 1) / self->stride + 1;
    self->entries = malloc((nodes * (self->width + 1) + 2 * d) * sizeof(double));
    axis *axes = malloc(d * sizeof *axes);
    if (!self->entries || !axes) {
        free(axes);
        return false;
    }
    self->log_scales = self->entries + nodes * self->width;
    self->decay = self->log_scales + nodes;
    self->pace = self->decay + d;
    for (size_t i = 0; i < d; i++) {
        if (i > 0 && l[i] == l[i - 1] && sgd->rows->is_gaussian) {
            axes[i] = axes[i - 1];
            self->decay[i] = self->decay[i - 1];
        } else {
            study_axis(sgd, &sgd->rows->candidates[i], s, l[i], &axes[i], &self->decay[i]);
            axes[i].current = axes[i].start;
        }
    }
    if (isinf(s)) {
        store_euclidean(self, sgd, axes, nodes);
    } else {
        restart(axes, d);
        double theta = sgd->period > 1 ? balance(sgd, axes) : 1;
        store(self, sgd, axes, 0, 0);
        if (sgd->period > 1) {
            sweep(sgd, axes, theta, self);
        }
    }
    free(axes);
    find_paces(self, sgd);
    return true;
}

void guide_free(guide *self)
{
    free(self->entries);
}
