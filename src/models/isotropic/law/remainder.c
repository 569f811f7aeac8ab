#include "models/isotropic/law/remainder.h"

#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* The spacing in a logarithm, before refinement. With 15 points it is good to 1e-9. */
#define GRID_STEP 0.3

/* Further than this from 0 in log(m^2 / B), or above the least log V, nothing is left to resolve.
 */
#define RATIO_REACH 60.
#define SCALE_REACH 250.

enum { MARGIN = MOST_POINTS / 2 + 1 };

/* Adds Lagrange's weights for a point at `place`, in the barycentric form for even nodes. */
static void spread(double *row, size_t size, double place, double weight)
{
    place = clamp(place, MARGIN, (double)(size - 1 - MARGIN));
    size_t nearest = (size_t)(place + 0.5);
    double x = place - (double)nearest + DBL_EPSILON * ROUNDOFF + (MOST_POINTS - 1) / 2.;
    double terms[MOST_POINTS];
    double binomial = 1;
    double total = 0;
    for (size_t i = 0; i < MOST_POINTS; i++) {
        double distance = x - (double)i;
        total += terms[i] = binomial / (distance == 0 ? DBL_EPSILON * ROUNDOFF : distance);
        binomial *= -(double)(MOST_POINTS - 1 - i) / (double)(i + 1);
    }
    add_multiple(row + nearest - MOST_POINTS / 2, weight / total, terms, MOST_POINTS);
}

/* The integrals I_n obey (f + n) I_n = n (1 + z) I_(n-1) - z^f. That is stable upwards while n z is
 * small, and else downwards, where it forgets its start by a factor of 1 + z a step. */
static void tabulate_phi(const remainders *self, double log_z, double *column, size_t stride)
{
    double f = self->fraction;
    double z = exp(log_z);
    double power = exp(f * log_z);
    if (z * (double)self->orders < 2) {
        column[0] = power * expm1(f * log1p(1 / z)) / f;
        for (size_t n = 1; n < self->orders; n++) {
            column[n * stride] =
                ((double)n * (1 + z) * column[(n - 1) * stride] - power) / (f + (double)n);
        }
    } else {
        double integral = 0;
        for (size_t n = self->orders + (size_t)(-log(ROUNDOFF) / log1p(z)) + 1; n > 0; n--) {
            integral = ((f + (double)n) * integral + power) / ((double)n * (1 + z));
            if (n <= self->orders) {
                column[(n - 1) * stride] = integral;
            }
        }
    }
    double factor = f;
    for (size_t n = 0; n < self->orders; n++) {
        column[n * stride] *= factor;
        factor *= 1 + f / (double)(n + 1);
    }
}

bool remainders_init(remainders *self, const scale_law *law, double fraction, size_t orders,
                     double refinement)
{
    const step_graph *graph = &law->graph;
    const mesh *grid = &law->grid;
    double step = GRID_STEP / sqrt(refinement);
    double least = log_scale_at(graph, grid->nodes[0]);
    double range = smaller(log_scale_at(graph, grid->nodes[grid->size - 1]) - least, SCALE_REACH);
    size_t scales = (size_t)(range / step) + 2 * (size_t)MARGIN + 2;
    size_t ratios = (size_t)(2 * RATIO_REACH / step);
    *self = (remainders){law,
                         fraction,
                         orders,
                         step,
                         least - MARGIN * step,
                         ratios,
                         scales,
                         malloc(orders * (ratios + scales) * sizeof *self->phi),
                         calloc(graph->states * scales, sizeof *self->masses),
                         calloc(graph->stages * orders * scales, sizeof *self->means),
                         malloc(graph->stages * orders * sizeof *self->log_units)};
    if (!self->phi || !self->masses || !self->means || !self->log_units) {
        return false;
    }
    for (size_t i = 0; i < ratios + scales; i++) {
        tabulate_phi(self, self->least - RATIO_REACH + (double)i * step, self->phi + i,
                     ratios + scales);
    }
    for (size_t k = 0; k < grid->size; k++) {
        double place = (log_scale_at(graph, grid->nodes[k]) - self->least) / step;
        for (size_t state = 0; state < graph->states; state++) {
            spread(self->masses + state * scales, scales, place,
                   law->masses[state * (grid->size + 1) + k]);
        }
    }
    for (size_t i = 0; i < graph->stages * orders; i++) {
        self->log_units[i] = -INFINITY;
    }
    return true;
}

/* `given` has the law of log(m^2 / B) for each X, and room for one more. */
static void add_order(const remainders *self, size_t stage, size_t order, const step_noise *noise,
                      double *given)
{
    double s = self->fraction + (double)order;
    double *log_unit = &self->log_units[stage * self->orders + order];
    double *means = self->means + (stage * self->orders + order) * self->scales;
    double *weights = given + noise->x.count * self->ratios;
    double log_share = log(noise->atom.weight);
    double top = *log_unit;
    for (size_t i = 0; i < noise->x.count; i++) {
        top = larger(top, log_share + noise->x.log_weights[i] + s * noise->log_added[i]);
    }
    rescale(means, exp(*log_unit - top), self->scales);
    *log_unit = top;
    memset(weights, 0, self->ratios * sizeof *weights);
    for (size_t i = 0; i < noise->x.count; i++) {
        double log_weight = log_share + noise->x.log_weights[i] + s * noise->log_added[i] - top;
        if (log_weight > log(ROUNDOFF)) {
            add_multiple(weights, exp(log_weight), given + i * self->ratios, self->ratios);
        }
    }
    for (size_t i = 0; i < self->ratios; i++) {
        if (weights[i] != 0) {
            add_multiple(means, weights[i], self->phi + order * (self->ratios + self->scales) + i,
                         self->scales);
        }
    }
}

bool remainders_add(const remainders *self, size_t stage, const step_noise *noise)
{
    double *given = calloc((noise->x.count + 1) * self->ratios, sizeof *given);
    for (size_t i = 0; given && i < noise->x.count; i++) {
        for (size_t j = 0; j < noise->y.count; j++) {
            double ratio = noise->log_gains[i * noise->y.count + j] - noise->log_added[i];
            if (noise->y.weights[j] > ROUNDOFF) {
                spread(given + i * self->ratios, self->ratios, (ratio + RATIO_REACH) / self->step,
                       noise->y.weights[j]);
            }
        }
    }
    for (size_t order = 0; given && order < self->orders; order++) {
        add_order(self, stage, order, noise, given);
    }
    free(given);
    return given;
}

double log_remainder(const remainders *self, size_t state, size_t order)
{
    size_t row = self->law->graph.stage_of[state] * self->orders + order;
    double mean =
        dot(self->masses + state * self->scales, self->means + row * self->scales, self->scales);
    return self->log_units[row] + log(larger(mean, 0));
}

void remainders_free(remainders *self)
{
    free(self->phi);
    free(self->masses);
    free(self->means);
    free(self->log_units);
}
