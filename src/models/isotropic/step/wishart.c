/* The pivots of W - w come from the stationary qd recurrence, which keeps the digits of small
 * eigenvalues. As many pivots are negative as there are eigenvalues below w. */
#include "models/isotropic/step/wishart.h"

#include "core/numeric.h"

#include <gsl/gsl_randist.h>

/* They leave 2e-7 of the first bracket, far below the sampling error. */
enum { BISECTIONS = 22 };

/* A running product goes into its log at a third of the exponent's range. */
#define LARGE_PRODUCT 1e100

void wishart_mean(wishart *matrix, double b)
{
    for (size_t i = 0; i < matrix->size; i++) {
        matrix->diagonal[i] = b - (double)i;
        matrix->beside[i] = (double)(matrix->size - 1 - i);
    }
}

void wishart_draw(wishart *matrix, double b, gsl_rng *generator)
{
    wishart_mean(matrix, b);
    for (size_t i = 0; i < matrix->size; i++) {
        matrix->diagonal[i] = gsl_ran_chisq(generator, matrix->diagonal[i]);
        if (i + 1 < matrix->size) {
            matrix->beside[i] = gsl_ran_chisq(generator, matrix->beside[i]);
        }
    }
}

double wishart_trace(const wishart *matrix)
{
    double trace = 0;
    for (size_t i = 0; i < matrix->size; i++) {
        trace += matrix->diagonal[i] + matrix->beside[i];
    }
    return trace;
}

/* Pivot i of W - w. `shift` starts as -w, and is moved on to the next row. */
static inline double next_pivot(const wishart *matrix, size_t i, double w, double *shift)
{
    double pivot = matrix->diagonal[i] + *shift;
    *shift = matrix->beside[i] * *shift / pivot - w;
    return pivot;
}

double wishart_log_determinant(const wishart *matrix, double w)
{
    double sum = 0;
    double product = 1;
    double shift = -w;
    for (size_t i = 0; i < matrix->size; i++) {
        product *= fabs(next_pivot(matrix, i, w, &shift));
        if (product > LARGE_PRODUCT || product < 1 / LARGE_PRODUCT) {
            sum += log(product);
            product = 1;
        }
    }
    return sum + log(product);
}

/* Whether no eigenvalue is below ends[0], and none above ends[1]. The two divisions overlap. */
static void test_ends(const wishart *matrix, const double ends[2], bool clear[2])
{
    double shifts[] = {-ends[0], -ends[1]};
    size_t below = 0;
    size_t above = 0;
    for (size_t i = 0; i < matrix->size; i++) {
        below += next_pivot(matrix, i, ends[0], &shifts[0]) <= 0;
        above += next_pivot(matrix, i, ends[1], &shifts[1]) >= 0;
    }
    clear[0] = below == 0;
    clear[1] = above == 0;
}

bool wishart_lies_between(const wishart *matrix, double one, double other)
{
    bool clear[2];
    test_ends(matrix, (double[]){smaller(one, other), larger(one, other)}, clear);
    return clear[0] && clear[1];
}

void wishart_extremes(const wishart *matrix, double extremes[2])
{
    double least = INFINITY;
    double greatest = 0;
    double beside = 0;
    for (size_t i = 0; i < matrix->size; i++) {
        least = smaller(least, matrix->diagonal[i]);
        greatest = larger(greatest, matrix->diagonal[i]);
        beside = larger(beside, matrix->beside[i]);
    }
    /* B's extreme singular values lie beyond its diagonal's, by at most the norm of the rest. */
    double inner[] = {sqrt(least), sqrt(greatest)};
    double reach[] = {-sqrt(smaller(beside, least)), sqrt(beside)};
    for (int halving = 0;; halving++) {
        for (int side = 0; side < 2; side++) {
            reach[side] /= 2;
            extremes[side] = square(inner[side] + reach[side]);
        }
        if (halving == BISECTIONS || matrix->size == 1) {
            return;
        }
        bool clear[2];
        test_ends(matrix, extremes, clear);
        for (int side = 0; side < 2; side++) {
            inner[side] += reach[side] * !clear[side];
        }
    }
}
