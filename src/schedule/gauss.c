#include "schedule/gauss.h"

#include "core/numeric.h"
#include "linalg/dense.h"

#include <stdlib.h>

/* Stieltjes' procedure has run out of stepsizes when a new polynomial is this small beside the
 * width of their range. */
#define EXHAUSTED 1e-13

/* x p_k = beside[k] p_(k-1) + diagonal[k] p_k + beside[k + 1] p_(k+1) */
typedef struct {
    size_t order;
    double diagonal[MOST_ORDER], beside[MOST_ORDER];
} recurrence;

/* Golub and Welsch: the nodes are the eigenvalues of Jacobi's matrix, and the weights the squares
 * of the eigenvectors' first entries. */
static bool golub_welsch(line_rule *rule, const recurrence *terms)
{
    size_t n = rule->count = terms->order;
    double *cells = n > 0 ? calloc(n * n, sizeof *cells) : NULL;
    for (size_t k = 0; cells && k < n; k++) {
        cells[k * n + k] = terms->diagonal[k];
        if (k > 0) {
            cells[(k - 1) * n + k] = terms->beside[k];
        }
    }
    bool found =
        cells && dense_symmetric_eigen(matrix_of(cells, n, n), rule->nodes) == ALPHACALC_OK;
    for (size_t i = 0; found && i < n; i++) {
        rule->log_weights[i] = log(larger(square(cells[i * n]), DBL_MIN));
    }
    free(cells);
    return found;
}

/* An eigenvector loses the digits of a tiny weight. Christoffel's 1 / sum p_k^2 keeps them, for a
 * law with a density. */
static bool christoffel(line_rule *rule, const recurrence *terms)
{
    if (!golub_welsch(rule, terms)) {
        return false;
    }
    for (size_t i = 0; i < rule->count; i++) {
        long double before = 0;
        long double last = 1;
        long double sum = 1;
        for (size_t k = 0; k + 1 < rule->count; k++) {
            long double next =
                ((rule->nodes[i] - terms->diagonal[k]) * last - terms->beside[k] * before) /
                terms->beside[k + 1];
            before = last;
            last = next;
            sum += next * next;
        }
        rule->log_weights[i] = -(double)logl(sum);
    }
    return true;
}

bool gauss_chi_square(line_rule *rule, size_t order, double n)
{
    recurrence terms = {.order = order};
    for (size_t i = 1; i < order; i++) {
        double k = (double)i;
        terms.diagonal[i] = 4 * k;
        terms.beside[i] = sqrt(2 * k * (n + 2 * k - 2));
    }
    return christoffel(rule, &terms);
}

bool gauss_normal(line_rule *rule, size_t order)
{
    recurrence terms = {.order = order};
    for (size_t i = 1; i < order; i++) {
        terms.beside[i] = sqrt((double)i);
    }
    return christoffel(rule, &terms);
}

/* On [0, 1]. */
static bool gauss_uniform(line_rule *rule, size_t order)
{
    recurrence terms = {.order = order, .diagonal = {0.5}};
    for (size_t i = 1; i < order; i++) {
        double k = (double)i;
        terms.diagonal[i] = 0.5;
        terms.beside[i] = k / (2 * sqrt(4 * k * k - 1));
    }
    return christoffel(rule, &terms);
}

/* For the stepsizes' places in their range, from 0 to 1. `last` and `before` start as zero. */
static void stieltjes(recurrence *terms, const schedule *plan, double *last, double *before)
{
    double width = larger(plan->highest - plan->lowest, DBL_MIN);
    for (size_t i = 0; i < plan->states; i++) {
        last[i] = sqrt(schedule_weight(plan, i) / plan->total_weight);
    }
    double norm = 1;
    for (size_t k = 0; k < terms->order; k++) {
        double mean = 0;
        for (size_t i = 0; i < plan->states; i++) {
            last[i] /= norm;
            double place = clamp((schedule_step(plan, i) - plan->lowest) / width, 0, 1);
            before[i] = place * last[i] - terms->beside[k] * before[i];
            mean += before[i] * last[i];
        }
        double sum = 0;
        for (size_t i = 0; i < plan->states; i++) {
            double next = before[i] - mean * last[i];
            before[i] = last[i];
            last[i] = next;
            sum += square(next);
        }
        terms->diagonal[k] = mean;
        norm = sqrt(sum);
        if (norm < EXHAUSTED || k + 1 == terms->order) {
            terms->order = k + 1;
        } else {
            terms->beside[k + 1] = norm;
        }
    }
}

static bool gauss_list(line_rule *rule, size_t order, const schedule *plan)
{
    double *vectors = calloc(2 * plan->states, sizeof *vectors);
    if (!vectors) {
        return false;
    }
    recurrence terms = {.order = order};
    stieltjes(&terms, plan, vectors, vectors + plan->states);
    free(vectors);
    return golub_welsch(rule, &terms);
}

bool gauss_stepsizes(line_rule *rule, size_t order, const schedule *plan)
{
    bool found =
        plan->law == LAW_UNIFORM ? gauss_uniform(rule, order) : gauss_list(rule, order, plan);
    for (size_t i = 0; found && i < rule->count; i++) {
        rule->nodes[i] =
            plan->lowest + clamp(rule->nodes[i], 0, 1) * (plan->highest - plan->lowest);
    }
    return found;
}
