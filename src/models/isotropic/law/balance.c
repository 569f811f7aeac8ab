#include "models/isotropic/law/balance.h"

#include "core/numeric.h"

#include <stdlib.h>

/* At the pole the system is singular but for the error of alpha, so these are plenty. */
enum { INVERSE_ITERATIONS = 4 };

/* What a cycle adds in one round. */
static double log_added_in_round(size_t states, const double *log_h, const double *log_added)
{
    double total = -INFINITY;
    for (size_t i = 0; i < states; i++) {
        total = log_add(total + log_h[i], log_added[i]);
    }
    return total;
}

static double sum_of(const double *terms, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += terms[i];
    }
    return sum;
}

/* ---- A chain, in long double for its range: at a high order, h can be exp(1000) ---- */

typedef struct {
    size_t states;
    long double *cells;  /* the LU factors of I - diag(h) P, which needs no pivoting */
    long double *source; /* what is added, after the chain's move */
    long double *spare;  /* two more vectors */
    double log_unit;     /* of the source */
} chain_system;

static void factor(const chain_system *self)
{
    size_t n = self->states;
    for (size_t k = 0; k < n; k++) {
        long double *pivot = &self->cells[k * n + k];
        *pivot = *pivot == 0 ? LDBL_EPSILON : *pivot;
        for (size_t i = k + 1; i < n; i++) {
            long double multiple = self->cells[i * n + k] /= *pivot;
            for (size_t j = k + 1; multiple != 0 && j < n; j++) {
                self->cells[i * n + j] -= multiple * self->cells[k * n + j];
            }
        }
    }
}

static bool system_init(chain_system *self, const chain *moves, const double *log_h,
                        const double *log_added)
{
    size_t n = moves->states;
    long double *memory = calloc((n + 3) * n, sizeof *memory);
    if (!memory) {
        return false;
    }
    *self = (chain_system){n, memory, memory + n * n, memory + (n + 1) * n, -DBL_MAX};
    for (size_t i = 0; i < n; i++) {
        self->log_unit = larger(self->log_unit, log_added[i]);
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
            size_t j = moves->target[move];
            long double p = moves->probability[move];
            self->cells[i * n + j] -= p * (i == j ? expm1l(log_h[i]) : expl(log_h[i]));
            self->cells[i * n + i] += i == j ? 0 : p;
            self->source[j] += p * expl(log_added[i] - self->log_unit);
        }
    }
    factor(self);
    return true;
}

/* Overwrites x with x A^-1, or with A^-1 x. */
static void solve(const chain_system *self, bool is_row, long double *x)
{
    size_t n = self->states;
    size_t down = is_row ? 1 : n;
    size_t across = is_row ? n : 1;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            x[i] -= self->cells[i * down + j * across] * x[j];
        }
        x[i] /= is_row ? self->cells[i * n + i] : 1;
    }
    for (size_t i = n; i-- > 0;) {
        for (size_t j = i + 1; j < n; j++) {
            x[i] -= self->cells[i * down + j * across] * x[j];
        }
        x[i] /= is_row ? 1 : self->cells[i * n + i];
    }
}

/* It sums to 1. */
static void perron_vector(const chain_system *self, bool is_row, long double *x)
{
    for (size_t i = 0; i < self->states; i++) {
        x[i] = 1;
    }
    for (int round = 0; round < INVERSE_ITERATIONS; round++) {
        solve(self, is_row, x);
        long double total = 0;
        for (size_t i = 0; i < self->states; i++) {
            total += x[i];
        }
        for (size_t i = 0; i < self->states; i++) {
            x[i] /= total;
        }
    }
}

bool balance_moments(const step_graph *graph, const double *log_h, const double *log_added,
                     double *log_moments)
{
    size_t states = graph->states;
    chain_system system;
    if (!graph->moves) {
        log_moments[0] =
            log_added_in_round(states, log_h, log_added) - log(-expm1(sum_of(log_h, states)));
        for (size_t i = 0; i + 1 < states; i++) {
            log_moments[i + 1] = log_add(log_moments[i] + log_h[i], log_added[i]);
        }
        return true;
    }
    if (!system_init(&system, graph->moves, log_h, log_added)) {
        return false;
    }
    solve(&system, true, system.source);
    for (size_t i = 0; i < states; i++) {
        log_moments[i] = system.log_unit + (double)logl(system.source[i]);
    }
    free(system.cells);
    return true;
}

bool balance_residue(const step_graph *graph, const double *log_h, const double *slopes,
                     const double *log_added, double *log_residue)
{
    size_t states = graph->states;
    chain_system system;
    if (!graph->moves) {
        double term = log_added_in_round(states, log_h, log_added) - log(sum_of(slopes, states));
        *log_residue = -INFINITY;
        for (size_t i = 0; i < states; i++) {
            *log_residue = log_add(*log_residue, term);
            term += log_h[i];
        }
        return true;
    }
    if (!system_init(&system, graph->moves, log_h, log_added)) {
        return false;
    }
    long double *left = system.spare;
    long double *right = left + states;
    perron_vector(&system, true, left);
    perron_vector(&system, false, right);
    long double added = 0;
    long double slope = 0;
    for (size_t i = 0; i < states; i++) {
        added += system.source[i] * right[i];
        slope += left[i] * slopes[i] * right[i];
    }
    *log_residue = system.log_unit + (double)logl(added / slope);
    free(system.cells);
    return true;
}
