/* The eigenvalues of a Wishart matrix in O(d), after Silverstein (1985): they are those of B B^T
 * for a bidiagonal B whose squared entries are independent chi^2 variables. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_WISHART_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_WISHART_H

#include <gsl/gsl_rng.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t size;
    double *diagonal; /* squared entries of B */
    double *beside;   /* the same, of its other diagonal; the last is 0 */
} wishart;

/* Sets the entries for b >= size degrees of freedom: at random, or to their means. A matrix of
 * means has the mean characteristic polynomial. */
void wishart_draw(wishart *matrix, double b, gsl_rng *generator);
void wishart_mean(wishart *matrix, double b);

/* Without its first row and column, it is a Wishart matrix with one degree of freedom fewer. */
static inline wishart wishart_rest(const wishart *matrix)
{
    return (wishart){matrix->size - 1, matrix->diagonal + 1, matrix->beside + 1};
}

double wishart_trace(const wishart *matrix);

/* log |det(W - w)| */
double wishart_log_determinant(const wishart *matrix, double w);

/* Whether every eigenvalue lies between the two numbers, which come in either order. */
bool wishart_lies_between(const wishart *matrix, double one, double other);

/* The least and the greatest eigenvalue, to a small fraction of their standard deviation. */
void wishart_extremes(const wishart *matrix, double extremes[2]);

#endif
