#include "models/isotropic/law/survival.h"

#include "linalg/vector.h"
#include "models/isotropic/law/chi.h"

#include <gsl/gsl_integration.h>
#include <stdlib.h>

/* Gauss's rule on a panel of at most PANEL standard deviations, over which the density of log Z
 * falls by at most exp(PANEL_FALL), is good to 1e-10. */
enum { PANEL_NODES = 7 };
#define PANEL 1.5
#define PANEL_FALL 3.

enum { MOST_SECANTS = 100 };

/* The masses are samples of a density over the index, which is interpolated and integrated. */
static void integrate_masses(const survival *self, const double *masses)
{
    size_t size = self->law->grid.size;
    stencil even = {.count = MOST_POINTS};
    double places[MOST_POINTS];
    for (size_t i = 0; i < MOST_POINTS; i++) {
        places[i] = (double)i - (MOST_POINTS - 1) / 2.;
    }
    stencil_fit(&even, places);
    double above = 0;
    for (size_t cell = size; cell-- > 0;) {
        double *tail = self->tails[cell];
        tail[0] = above;
        for (size_t k = 1; k < POWERS; k++) {
            double term = dot(even.basis[k - 1], masses + cell, MOST_POINTS) / (double)k;
            tail[k] = -term;
            tail[0] += ldexp(term, -(int)k);
            above += k % 2 ? ldexp(term, 1 - (int)k) : 0;
        }
    }
}

bool survival_init(survival *self, const scale_law *law, double depth)
{
    size_t size = law->grid.size;
    *self = (survival){law, depth, malloc(size * sizeof *self->tails),
                       malloc(size * sizeof *self->edges)};
    double *padded = calloc(size + MOST_POINTS, sizeof *padded);
    bool has_memory = padded && self->tails && self->edges;
    if (has_memory) {
        for (size_t state = 0; state < law->graph.states; state++) {
            add_multiple(padded + MOST_POINTS / 2, 1, law->masses + state * (size + 1), size);
        }
        integrate_masses(self, padded);
        for (size_t k = 0; k < size; k++) {
            double y = k > 0 ? law->grid.edges[k] : law->grid.nodes[0];
            self->edges[k] = log(law->graph.most) + log_scale_at(&law->graph, y);
        }
    }
    free(padded);
    return has_memory;
}

void survival_free(survival *self)
{
    free(self->tails);
    free(self->edges);
    *self = (survival){0};
}

/* P(log V > v), for v in a cell. */
static double tail_in(const survival *self, size_t cell, double v)
{
    const mesh *grid = &self->law->grid;
    double log_most = log(self->law->graph.most);
    double floor_share = scale_floor(&self->law->graph) * exp(smaller(log_most - v, 700));
    double y = v - log_most + log1p(-smaller(floor_share, 1 - ROUNDOFF));
    double x = clamp(spacing_index(&grid->map, y) - grid->origin - (double)cell, -0.5, 0.5);
    double sum = 0;
    for (size_t k = POWERS; k-- > 0;) {
        sum = sum * x + self->tails[cell][k];
    }
    return sum;
}

/* z = log(Z / d) runs down, so V runs up, and the sum ends once the rest can't matter. */
double survival_at(const survival *self, double log_q)
{
    const gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(PANEL_NODES);
    double d = self->law->graph.d;
    double k = d / 2;
    double reach = (self->depth + 10) / k;
    double shift = log_q - log(d); /* log V = shift - z */
    size_t size = self->law->grid.size;
    size_t passed = 0; /* edges */
    double sum = 0;
    double tail = 1;
    double density = 1;
    for (double z = log1p(reach + sqrt(2 * reach));
         z > 0 || fabs(tail) * density > 1e-15 * fabs(sum);) {
        while (passed < size && shift - self->edges[passed] >= z) {
            passed++;
        }
        if (passed == size) {
            break;
        }
        double width = smaller(PANEL / sqrt(k * exp(z)), PANEL);
        width = z > 0 ? smaller(width, PANEL_FALL / (k * expm1(z))) : width;
        double end = larger(z - width, shift - self->edges[passed]);
        for (size_t i = 0; i < PANEL_NODES; i++) {
            double at = 0;
            double weight = 0;
            gsl_integration_glfixed_point(z, end, i, &at, &weight, rule);
            tail = passed > 0 ? tail_in(self, passed - 1, shift - at) : 1;
            density = exp(k * (at - expm1(at)));
            sum -= weight * density * tail;
        }
        z = end;
        density /= sqrt(k);
    }
    return sum * exp(chi_log_peak(d)) * sqrt(d) / 2;
}

static double excess_at(const survival *self, double height, double slope, double log_q)
{
    return log(larger(survival_at(self, log_q), DBL_MIN)) - (height - slope * log_q);
}

/* The Illinois form of false position. */
double survival_crossing(const survival *self, double height, double slope, interval within)
{
    double kept = within.low;
    double last = within.high;
    double at_kept = excess_at(self, height, slope, kept);
    double at_last = excess_at(self, height, slope, last);
    for (int step = 0; step < MOST_SECANTS && fabs(at_last) > 1e-11 && at_last != at_kept; step++) {
        double next = last - at_last * (last - kept) / (at_last - at_kept);
        double at_next = excess_at(self, height, slope, next);
        if ((at_next > 0) != (at_last > 0)) {
            kept = last;
            at_kept = at_last;
        } else {
            at_kept /= 2;
        }
        last = next;
        at_last = at_next;
    }
    return last;
}
