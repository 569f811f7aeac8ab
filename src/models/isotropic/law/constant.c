/* Goldie's formula needs the law where the tail has set in, which for a large alpha is at chances
 * that no mesh reaches. So the moments M(s) = E V^s are built up in whole steps to s = a instead:
 *
 *     M'(s) = sum over j <= n of binomial(s, j) E[m^(2(s - j)) B^j] M(s - j) + the remainder,
 *
 * for s = f + n. Every term is positive, and only the remainder needs the law. */
#include "models/isotropic/law/constant.h"

#include "models/isotropic/law/balance.h"
#include "models/isotropic/law/remainder.h"

#include <stdlib.h>

/* Terms of the sums, some 10 s; and the doubles that are kept. */
#define MOST_TERMS 2e10
#define MOST_KEPT 4e7

/* Terms this far below the largest, in logarithm, are left out. */
#define DEPTH 40.

/* Below this order 1 - h has too few digits, and the law gives the moment itself. */
#define SMALL_ORDER 0.02

/* Powers of B that are taken by multiplying, before the terms are made afresh. */
enum { POWER_RUN = 24 };

typedef struct {
    const step_graph *graph;
    double fraction;
    size_t orders;
    double *log_mixed;   /* log E[m^(2(s - j)) B^j], for each stage, order and j up to it */
    double *log_h;       /* for each stage, order and atom */
    double *slopes;      /* of the last order's, for each stage and atom */
    double *log_moments; /* for each order and state */
    remainders rest;
} moment_ladder;

static double *mixed_row(const moment_ladder *self, size_t stage, size_t order)
{
    return self->log_mixed + (stage * self->orders * (self->orders + 1) + order * (order + 1)) / 2;
}

bool constant_is_affordable(const step_graph *graph, double a)
{
    double nodes = 60 + 4 * sqrt(a);
    double states = (double)graph->states;
    double of_atoms = (double)(graph->stages * graph->width) * nodes * (4 * nodes + a);
    double of_states = states * (10 * a + (graph->moves ? states * states : 0));
    return a * (of_atoms + of_states) < MOST_TERMS &&
           a * ((double)graph->stages * (a / 2 + nodes) + states) < MOST_KEPT;
}

static double log_sum_exp(const double *log_weights, const double *x, double factor, size_t count)
{
    double top = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        top = larger(top, log_weights[i] + factor * x[i]);
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double term = log_weights[i] + factor * x[i] - top;
        sum += term > -DEPTH ? exp(term) : 0;
    }
    return top + log(sum);
}

/* The same for weights that sum to 1, to full relative accuracy even near 0. */
static double log_mean_exp(const double *log_weights, const double *x, double factor, size_t count)
{
    double rough = log_sum_exp(log_weights, x, factor, count);
    if (fabs(rough) > 0.01) {
        return rough;
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double power = factor * x[i];
        sum += power < 1 ? exp(log_weights[i]) * expm1(power)
                         : exp(log_weights[i] + power) - exp(log_weights[i]);
    }
    return log1p(sum);
}

/* From E[m^(2p) | X] at each X, for p = f + order. */
static void add_mixed(const moment_ladder *self, size_t stage, size_t order,
                      const step_noise *noise, const double *log_given)
{
    size_t count = noise->x.count;
    double terms[MOST_CHI_NODES];
    double log_total = 0;
    double total = 1;
    double unit = square(noise->atom.t) / self->graph->most;
    for (size_t j = 1; order + j < self->orders; j++) {
        if (j % POWER_RUN == 1) {
            log_total = -INFINITY;
            for (size_t i = 0; i < count; i++) {
                terms[i] =
                    noise->x.log_weights[i] + log_given[i] + (double)(j - 1) * noise->log_added[i];
                log_total = larger(log_total, terms[i]);
            }
            for (size_t i = 0; i < count; i++) {
                terms[i] = terms[i] - log_total > -10 * DEPTH ? exp(terms[i] - log_total) : 0;
            }
            total = 1;
        }
        double factor = 1 / total;
        total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t i = 0; i < count; i++) {
            total += terms[i] *= factor * noise->x.nodes[i];
        }
        log_total += log(total * unit);
        double *cell = mixed_row(self, stage, order + j) + j;
        *cell = log_add(*cell, log(noise->atom.weight) + log_total);
    }
}

/* Of log h at the order s, given log h there. */
static double slope_at(const step_noise *noise, double s, double log_h)
{
    double sum = 0;
    for (size_t i = 0; i < noise->x.count; i++) {
        for (size_t j = 0; j < noise->y.count; j++) {
            double log_gain = noise->log_gains[i * noise->y.count + j];
            double term = noise->x.log_weights[i] + noise->y.log_weights[j] + s * log_gain - log_h;
            sum += term > -DEPTH ? exp(term) * log_gain : 0;
        }
    }
    return sum;
}

/* Times (1 - tX)^(2a), the density of X has a mode on either side of 1 / t, at the roots of
 * t X^2 - (1 + tb + 4at) X + b. The one that lies beyond 1 / t counts only if that is within reach.
 */
static void reach_modes(chi_plan *plan, double t, double a)
{
    double b = plan->degrees;
    double sum = 1 + t * b + 4 * a * t;
    double upper = (sum + sqrt(larger(square(sum) - 4 * t * b, 0))) / (2 * t);
    double kink = (1 / sqrt(t) - sqrt(b)) / (4 * sqrt(a) + sqrt(DEPTH));
    plan->more_degrees = kink < 1 ? upper - b : 4 * a;
    plan->squeeze = kink > -1 ? larger(t * upper - 1, 0) : 0;
}

static alphacalc_status make_noise(step_noise *noise, const step_graph *graph, double a,
                                   double fineness)
{
    double t = noise->atom.t;
    chi_plan of_x = chi_plan_of_batch(t, graph->d, graph->b, fineness, DEPTH);
    chi_plan of_y = chi_plan_of_rest(t, graph->d, graph->b, fineness, DEPTH);
    reach_modes(&of_x, t, a);
    of_x.flat *= 1e-7; /* B^s is not a straight line at 0 */
    of_y.more_degrees = 2 * a;
    noise->log_gains = NULL;
    if (!chi_rule_make(&noise->x, of_x) || !chi_rule_make(&noise->y, of_y)) {
        return ALPHACALC_INACCURATE;
    }
    noise->log_gains = malloc(noise->x.count * noise->y.count * sizeof *noise->log_gains);
    for (size_t i = 0; noise->log_gains && i < noise->x.count; i++) {
        double tx = t * noise->x.nodes[i];
        noise->log_added[i] = log(tx) + log(t / graph->most);
        for (size_t j = 0; j < noise->y.count; j++) {
            double ty = t * noise->y.nodes[j];
            noise->log_gains[i * noise->y.count + j] =
                log_ratio(square(1 - tx) + tx * ty + DBL_MIN, tx * (tx + ty - 2));
        }
    }
    return noise->log_gains ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
}

static void add_atom(const moment_ladder *self, size_t atom, const step_noise *noise)
{
    size_t width = self->graph->width;
    size_t stage = atom / width;
    for (size_t order = 0; order < self->orders; order++) {
        double p = self->fraction + (double)order;
        double log_given[MOST_CHI_NODES];
        for (size_t i = 0; i < noise->x.count; i++) {
            log_given[i] = log_mean_exp(noise->y.log_weights, noise->log_gains + i * noise->y.count,
                                        p, noise->y.count);
        }
        double log_h = log_mean_exp(noise->x.log_weights, log_given, 1, noise->x.count);
        self->log_h[(stage * self->orders + order) * width + atom % width] = log_h;
        self->slopes[atom] = order + 1 == self->orders ? slope_at(noise, p, log_h) : 0;
        add_mixed(self, stage, order, noise, log_given);
    }
}

static alphacalc_status integrate_steps(const moment_ladder *self, const setting *run, double a,
                                        double refinement)
{
    const step_graph *graph = self->graph;
    step_noise *noise = malloc(sizeof *noise);
    alphacalc_status status = noise ? ALPHACALC_OK : ALPHACALC_NO_MEMORY;
    for (size_t i = 0; status == ALPHACALC_OK && i < graph->stages * graph->width; i++) {
        noise->atom = graph->atoms[i];
        if (noise->atom.t == 0) {
            continue;
        }
        status = context_seconds_left(run->caller) > 0 ? ALPHACALC_OK : ALPHACALC_INACCURATE;
        if (status == ALPHACALC_OK &&
            (status = make_noise(noise, graph, a, FINENESS * refinement)) == ALPHACALC_OK) {
            add_atom(self, i, noise);
            status = remainders_add(&self->rest, i / graph->width, noise) ? ALPHACALC_OK
                                                                          : ALPHACALC_NO_MEMORY;
            free(noise->log_gains);
        }
    }
    free(noise);
    return status;
}

/* What a state's step does to the moment of one order. */
typedef struct {
    double *log_h, *slopes, *log_added; /* for each state */
    double *log_binomials, *terms;      /* for each order */
    double *log_weights;                /* for each atom of a stage */
} order_work;

static void describe_state(const moment_ladder *self, size_t order, size_t state,
                           const order_work *work)
{
    const step_graph *graph = self->graph;
    size_t stage = graph->stage_of[state];
    const double *log_h = self->log_h + (stage * self->orders + order) * graph->width;
    work->log_h[state] = log_mean_exp(work->log_weights, log_h, 1, graph->width);
    work->slopes[state] = 0;
    for (size_t i = 0; i < graph->width; i++) {
        work->slopes[state] += exp(work->log_weights[i] + log_h[i] - work->log_h[state]) *
                               self->slopes[stage * graph->width + i];
    }
    work->terms[0] = log_remainder(&self->rest, state, order);
    for (size_t j = 1; j <= order; j++) {
        work->terms[j] = mixed_row(self, stage, order)[j] +
                         self->log_moments[(order - j) * graph->states + state];
    }
    bool is_still = graph->width == 1 && graph_atoms(graph, stage)->t == 0;
    work->log_added[state] =
        is_still ? -INFINITY : log_sum_exp(work->terms, work->log_binomials, 1, order + 1);
}

static void read_moments(const scale_law *law, double s, double *log_moments)
{
    for (size_t state = 0; state < law->graph.states; state++) {
        double sum = 0;
        for (size_t k = 0; k < law->grid.size; k++) {
            sum += law->masses[state * (law->grid.size + 1) + k] *
                   exp(s * log_scale_at(&law->graph, law->grid.nodes[k]));
        }
        log_moments[state] = log(sum);
    }
}

static bool climb(const moment_ladder *self, const order_work *work, double *log_residue)
{
    const step_graph *graph = self->graph;
    for (size_t i = 0; i < graph->width; i++) {
        work->log_weights[i] = log(graph->atoms[i].weight);
    }
    for (size_t order = 0;; order++) {
        double s = self->fraction + (double)order;
        double *log_moments = self->log_moments + order * graph->states;
        work->log_binomials[0] = 0;
        for (size_t j = 1; j <= order; j++) {
            work->log_binomials[j] =
                work->log_binomials[j - 1] + log((s + 1 - (double)j) / (double)j);
        }
        for (size_t state = 0; state < graph->states; state++) {
            describe_state(self, order, state, work);
        }
        if (order + 1 == self->orders) {
            return balance_residue(graph, work->log_h, work->slopes, work->log_added, log_residue);
        }
        if (s < SMALL_ORDER) {
            read_moments(self->rest.law, s, log_moments);
        } else if (!balance_moments(graph, work->log_h, work->log_added, log_moments)) {
            return false;
        }
    }
}

/* log E Z^a for Z ~ chi^2(d). The difference of two log gammas would cancel at a large d. */
static double log_chi_moment(double d, double a)
{
    double k = d / 2;
    return chi_log_peak(d) - chi_log_peak(d + 2 * a) + (k - 0.5) * log1p(a / k) - a +
           a * log(d + 2 * a);
}

alphacalc_status log_tail_constant(const setting *run, const scale_law *law, alphacalc_estimate a,
                                   double refinement, alphacalc_estimate *log_constant)
{
    const step_graph *graph = &law->graph;
    size_t orders = (size_t)ceil(a.value);
    size_t states = graph->states;
    size_t atoms = graph->stages * graph->width;
    size_t mixed = graph->stages * orders * (orders + 1) / 2;
    double *memory =
        calloc(mixed + (orders + 2) * atoms + (orders + 3) * states + 2 * orders, sizeof *memory);
    moment_ladder self = {graph, a.value - (double)(orders - 1), orders, .log_mixed = memory};
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    double log_residue = NAN;
    if (memory && remainders_init(&self.rest, law, self.fraction, orders, refinement)) {
        order_work work = {.log_h = memory + mixed};
        work.slopes = work.log_h + states;
        work.log_added = work.slopes + states;
        work.log_binomials = work.log_added + states;
        work.terms = work.log_binomials + orders;
        work.log_weights = work.terms + orders;
        self.slopes = work.log_weights + atoms;
        self.log_h = self.slopes + atoms;
        self.log_moments = self.log_h + orders * atoms;
        for (size_t i = 0; i < mixed; i++) {
            self.log_mixed[i] = -INFINITY;
        }
        status = integrate_steps(&self, run, a.value, refinement);
        status = status == ALPHACALC_OK && !climb(&self, &work, &log_residue) ? ALPHACALC_NO_MEMORY
                                                                              : status;
    }
    remainders_free(&self.rest);
    free(memory);
    double of_unit = a.value * log(graph->most);
    double of_normal = log_chi_moment(graph->d, a.value);
    /* Each part is about in proportion to a, or to a log a. */
    double size = fabs(log_residue) + fabs(of_unit) + fabs(of_normal) + 10 * a.value + 10;
    *log_constant = (alphacalc_estimate){log_residue - log(a.value) + of_unit + of_normal,
                                         size * (a.error / a.value + 100 * ROUNDOFF)};
    return status == ALPHACALC_OK && !isfinite(log_residue) ? ALPHACALC_INACCURATE : status;
}
