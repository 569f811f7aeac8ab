/* lambda(2) is the Perron root of Q -> E M Q M = D Q + F Q. Here D, the mean step, multiplies each
 * entry by a number, and F is the scatter of the batch. Power iteration would need as many steps
 * as the condition number, so D is inverted instead:
 *
 *     Q <- (lambda - D)^-1 F Q,   with the lambda that keeps tr(Sigma Q) at 1.
 *
 * A chain has a Q for each state. For a cycle, D and F are those of a whole period. */
#include "features/variance.h"

#include "core/numeric.h"
#include "model/setting.h"
#include "particles/vector.h"

#include <assert.h>
#include <gsl/gsl_roots.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 100000 };

/* What the unknown is: log lambda for the first three, and -log eta at lambda = 1 for the last. */
typedef enum { INDEPENDENT, PERIODIC, MARKOV, THRESHOLD } equation;

typedef struct {
    const features *rows;
    const schedule *plan;
    equation kind;
    double b;
    step_moments eta;
    size_t states, bandwidth;
    double budget;
    double trace; /* where the iteration ended */

    double *left, *right;       /* the two eigenvalues of each entry */
    double *form, *source;      /* Q and F Q, state by state */
    double *scratch;            /* three matrices */
    double *log_pure, *sign;    /* of D over a period */
    double log_scale;           /* of `source` over a period */
    double *band, *pivot, *sum; /* elimination over the states */
} solver;

step_moments schedule_moments(const schedule *plan, double unit)
{
    double mean = plan->mean * unit;
    if (plan->law == LAW_UNIFORM) {
        double width = (plan->highest - plan->lowest) * unit;
        return (step_moments){mean, square(mean) + square(width) / 12};
    }
    long double squares = 0;
    long double total = 0;
    for (size_t j = 0; j < plan->states; j++) {
        if (schedule_weight(plan, j) > 0) {
            squares += schedule_weight(plan, j) * square(schedule_step(plan, j) * unit);
            total += schedule_weight(plan, j);
        }
    }
    return (step_moments){mean, (double)(squares / total)};
}

static double step_of(const solver *self, size_t state)
{
    return schedule_step(self->plan, state) * self->rows->unit;
}

/* ---- F Q ---- */

static void scatter_chain(solver *self)
{
    const chain *moves = &self->plan->moves;
    size_t entries = self->rows->entries;
    double *next = self->scratch + entries;
    for (size_t j = 0; j < self->states; j++) {
        memset(next, 0, entries * sizeof *next);
        for (size_t m = moves->first[j]; m < moves->first[j + 1]; m++) {
            add_multiple(next, moves->probability[m], self->form + moves->target[m] * entries,
                         entries);
        }
        features_scatter(self->rows, next, self->source + j * entries, self->scratch);
        rescale(self->source + j * entries, square(step_of(self, j)) / self->b, entries);
    }
}

/* Carries the whole form through a period and, beside it, the part that has been scattered. */
static void scatter_period(solver *self)
{
    size_t entries = self->rows->entries;
    double *whole = memcpy(self->scratch + entries, self->form, entries * sizeof *whole);
    double *kick = whole + entries;
    double *scattered = memset(self->source, 0, entries * sizeof *scattered);
    long long exponent = 0;
    for (size_t j = 0; j < self->plan->states; j++) {
        double eta = step_of(self, j);
        double noise = square(eta) / self->b;
        for (size_t k = eta > 0 ? (size_t)schedule_weight(self->plan, j) : 0; k > 0; k--) {
            features_scatter(self->rows, whole, kick, self->scratch);
#pragma omp simd
            for (size_t e = 0; e < entries; e++) {
                double pure = (1 - eta * self->left[e]) * (1 - eta * self->right[e]);
                whole[e] = pure * whole[e] + noise * kick[e];
                scattered[e] = pure * scattered[e] + noise * kick[e];
            }
            int power = 0;
            frexp(dot(self->left, whole, self->rows->dimension), &power);
            if (abs(power) > 64) {
                rescale(whole, ldexp(1, -power), entries);
                rescale(scattered, ldexp(1, -power), entries);
                exponent += power;
            }
        }
    }
    self->log_scale = M_LN2 * (double)exponent;
}

static void scatter(solver *self)
{
    if (self->kind == MARKOV) {
        scatter_chain(self);
    } else if (self->kind == PERIODIC) {
        scatter_period(self);
    } else {
        features_scatter(self->rows, self->form, self->source, self->scratch);
    }
}

/* ---- (lambda - D)^-1. Each returns false if lambda is not above D's own root. ---- */

static bool invert_single(solver *self, size_t e, double unknown)
{
    double l = self->left[e];
    double m = self->right[e];
    double gap = 0;
    double factor = 1 / self->b;
    if (self->kind == INDEPENDENT) {
        gap = expm1(unknown) + mean_decay(self->eta, l, m);
        factor *= self->eta.square;
    } else if (self->kind == THRESHOLD) {
        gap = (l + m) * exp(unknown) - l * m;
    } else {
        double log_root = unknown * self->plan->total_weight;
        double log_ratio = self->log_pure[e] - log_root;
        gap = self->sign[e] > 0 ? -expm1(log_ratio) : 1 + exp(log_ratio);
        factor = exp(smaller(self->log_scale - log_root, 500));
    }
    self->form[e] = factor * self->source[e] / gap;
    return gap > 0;
}

static double *band_row(const solver *self, size_t state)
{
    return self->band + state * 2 * self->bandwidth + self->bandwidth;
}

static size_t band_end(const solver *self, size_t state)
{
    return state + self->bandwidth < self->states ? state + self->bandwidth + 1 : self->states;
}

/* Banded elimination that takes each pivot from its row's sum, and so keeps the digits of a
 * chain that mixes slowly (Grassmann, Taksar and Heyman). */
static bool invert_chain(solver *self, size_t e, double unknown)
{
    const chain *moves = &self->plan->moves;
    size_t entries = self->rows->entries;
    double *q = self->form + e;
    double excess = expm1(unknown);
    memset(self->band, 0, self->states * (2 * self->bandwidth + 1) * sizeof *self->band);
    for (size_t j = 0; j < self->states; j++) {
        double eta = step_of(self, j);
        double decay = mean_decay((step_moments){eta, square(eta)}, self->left[e], self->right[e]);
        for (size_t m = moves->first[j]; m < moves->first[j + 1]; m++) {
            band_row(self, j)[moves->target[m]] += (1 - decay) * moves->probability[m];
        }
        self->sum[j] = excess + decay;
        q[j * entries] = self->source[j * entries + e];
    }
    for (size_t k = 0; k < self->states; k++) {
        size_t end = band_end(self, k);
        self->pivot[k] = self->sum[k];
        for (size_t j = k + 1; j < end; j++) {
            self->pivot[k] += band_row(self, k)[j];
        }
        if (!(self->pivot[k] > 0)) {
            return false;
        }
        for (size_t j = k + 1; j < end; j++) {
            double factor = band_row(self, j)[k] / self->pivot[k];
            add_multiple(band_row(self, j) + k + 1, factor, band_row(self, k) + k + 1, end - k - 1);
            self->sum[j] += factor * self->sum[k];
            q[j * entries] += factor * q[k * entries];
        }
    }
    for (size_t k = self->states; k-- > 0;) {
        for (size_t j = k + 1; j < band_end(self, k); j++) {
            q[k * entries] += band_row(self, k)[j] * q[j * entries];
        }
        q[k * entries] /= self->pivot[k];
    }
    return true;
}

/* Sets the first `count` entries of Q. Returns tr(Sigma Q), or infinity. */
static double invert(solver *self, size_t count, double unknown)
{
    self->budget -= (double)(count * self->states) * (40 + square((double)self->bandwidth));
    for (size_t e = 0; e < count; e++) {
        if (!(self->kind == MARKOV ? invert_chain : invert_single)(self, e, unknown)) {
            return INFINITY;
        }
    }
    double trace = 0;
    for (size_t j = 0; j < self->states; j++) {
        trace += dot(self->left, self->form + j * self->rows->entries, self->rows->dimension);
    }
    return isnan(trace) ? INFINITY : larger(trace, 0);
}

/* ---- The iteration ---- */

/* Rises from -1 to 1, through 0 where the trace is kept. */
static double imbalance(double unknown, void *context)
{
    solver *self = context;
    return 2 / (1 + invert(self, self->rows->dimension, unknown)) - 1;
}

/* The root of `imbalance` or just above it, looked for first within `width` of `start`. */
static double balance(solver *self, double start, double width, double tolerance)
{
    bool above = imbalance(start, self) > 0;
    double step = above ? -width : width;
    while ((imbalance(start + step, self) > 0) == above) {
        start += step;
        step *= 4;
        if (!(fabs(start) < 1e3)) {
            return NAN;
        }
    }
    double state[16];
    assert(gsl_root_fsolver_brent->size <= sizeof state);
    gsl_root_fsolver brent = {.type = gsl_root_fsolver_brent, .state = state};
    gsl_function function = {imbalance, self};
    gsl_root_fsolver_set(&brent, &function, smaller(start, start + step),
                         larger(start, start + step));
    while (brent.x_upper - brent.x_lower > tolerance + 2 * DBL_EPSILON * fabs(brent.root)) {
        gsl_root_fsolver_iterate(&brent);
    }
    return brent.x_upper;
}

/* `size` is that of the terms which the unknown is a sum of. Next to D's own root the unknown can
 * stand still while Q has yet to settle. So Q is taken from a point just above the unknown, held
 * for as long as possible: a trace that settles there, below 1, shows that no root lies higher.
 * The tolerances grow with the rounds, so that a noisy sum ends too. */
static bool iterate(solver *self, double size, alphacalc_estimate *root)
{
    double steps = self->kind == PERIODIC ? self->plan->total_weight : (double)self->states;
    double cost = steps * (features_scatter_cost(self->rows) + 50);
    double change = size;
    double above = NAN;
    double trace = NAN;
    int settled = 0;
    root->value = 0;
    for (int round = 1; round <= MOST_ROUNDS && self->budget > 3 * cost; round++) {
        self->budget -= cost;
        scatter(self);
        double grain = DBL_EPSILON * (size + fabs(root->value));
        double margin = (8 + round / 8.) * grain;
        double next = balance(self, root->value, larger(change, grain), grain / 4);
        change = fabs(next - root->value);
        bool held = next <= above && above <= next + 2 * margin;
        above = held ? above : next + margin;
        *root = (alphacalc_estimate){next, (4 + round / 8.) * margin * larger(1, exp(-next))};
        double before = trace;
        trace = invert(self, self->rows->entries, above);
        if (isinf(trace)) {
            return false;
        }
        bool still = fabs(trace - before) <= DBL_EPSILON * (steps + 16) * square(round) * trace;
        settled = held && still ? settled + 1 : 0;
        if (settled == 2 || trace == 0) {
            self->trace = trace;
            return true;
        }
        rescale(self->form, 1 / trace, self->states * self->rows->entries);
    }
    return false;
}

/* D over a period, from the product of 1 - eta l along each axis. */
static void multiply_period(solver *self)
{
    size_t d = self->rows->dimension;
    for (size_t i = 0; i < d; i++) {
        long double sum = 0;
        self->sign[i] = 1;
        for (size_t j = 0; j < self->plan->states; j++) {
            double taken = step_of(self, j) * self->left[i];
            double steps = schedule_weight(self->plan, j);
            sum += steps * larger(log1p(taken < 1 ? -taken : taken - 2), -1e3);
            self->sign[i] *= taken > 1 && fmod(steps, 2) == 1 ? -1 : 1;
        }
        self->log_pure[i] = (double)sum;
    }
    for (size_t offset = 1, e = d; e < self->rows->entries; offset++) {
        for (size_t i = 0; i + offset < d; i++, e++) {
            self->log_pure[e] = self->log_pure[i] + self->log_pure[i + offset];
            self->sign[e] = self->sign[i] * self->sign[i + offset];
        }
    }
    rescale(self->log_pure, 2, d);
    for (size_t i = 0; i < d; i++) {
        self->sign[i] = 1;
    }
}

static alphacalc_status solve(solver *self, double size, alphacalc_estimate *root)
{
    const features *rows = self->rows;
    size_t entries = rows->entries;
    size_t forms = self->states * entries;
    double *memory =
        calloc(7 * entries + 2 * forms + self->states * (2 * self->bandwidth + 3), sizeof *memory);
    if (!memory) {
        return ALPHACALC_NO_MEMORY;
    }
    self->left = memory;
    self->right = self->left + entries;
    self->log_pure = self->right + entries;
    self->sign = self->log_pure + entries;
    self->scratch = self->sign + entries;
    self->form = self->scratch + 3 * entries;
    self->source = self->form + forms;
    self->pivot = self->source + forms;
    self->sum = self->pivot + self->states;
    self->band = self->sum + self->states;
    for (size_t offset = 0, e = 0; e < entries; offset++) {
        for (size_t i = 0; i + offset < rows->dimension; i++, e++) {
            self->left[e] = rows->spectrum[i];
            self->right[e] = rows->spectrum[i + offset];
        }
    }
    double level = rows->unit / total_variance(rows) / (double)self->states;
    for (size_t e = 0; e < forms; e++) {
        self->form[e] = e % entries < rows->dimension ? level : 0;
    }
    if (self->kind == PERIODIC) {
        multiply_period(self);
    }
    bool found = iterate(self, size, root);
    free(memory);
    return found ? ALPHACALC_OK : ALPHACALC_NONE;
}

alphacalc_status variance_growth(const setting *run, double budget, alphacalc_estimate *log_rate)
{
    const schedule *plan = &run->plan;
    solver self = {.rows = run->features, .plan = plan, .b = run->b, .states = 1, .budget = budget};
    self.eta = schedule_moments(plan, self.rows->unit);
    double size = self.eta.mean;
    double steps = 1;
    if (plan->law == LAW_CHAIN && plan->lowest < plan->highest) {
        self.kind = MARKOV;
        self.states = plan->states;
        self.bandwidth = plan->moves.bandwidth;
        steps = (double)plan->states;
        size = plan->highest * self.rows->unit;
    } else if (plan->law == LAW_CYCLE && plan->lowest < plan->highest) {
        self.kind = PERIODIC;
        steps = plan->total_weight;
        size *= steps;
    }
    if (8 * steps * (features_scatter_cost(self.rows) + 50) > budget) {
        return ALPHACALC_NONE;
    }
    alphacalc_status status = solve(&self, clamp(size, 1e-250, 1), log_rate);
    /* A trace that is well short of 1 puts the root at D's own, however much finer than rounding.
     */
    double slowest = slowest_decay(run);
    if (status == ALPHACALC_OK && slowest < UNRESOLVED_DECAY && self.trace < 1 - 1e-6 &&
        fabs(log_rate->value) < 4 * UNRESOLVED_DECAY && log_rate->error > slowest) {
        *log_rate = (alphacalc_estimate){-2 * slowest, slowest};
    }
    return status;
}

alphacalc_status features_variance_end(const setting *run, double *eta)
{
    const features *rows = run->features;
    solver self = {.rows = rows, .kind = THRESHOLD, .b = run->b, .states = 1};
    self.budget = 2e10 + 200 * features_scatter_cost(rows);
    alphacalc_estimate root = {NAN, NAN};
    alphacalc_status status = solve(&self, 1, &root);
    *eta = exp(-root.value) / rows->unit;
    if (status == ALPHACALC_NONE) {
        return context_say(run->caller, ALPHACALC_INACCURATE,
                           "the stepsize at which the variance ends, about %.3g, did not settle, "
                           "so there is no default: give --eta",
                           *eta);
    }
    return status == ALPHACALC_OK ? status : context_no_memory(run->caller);
}
