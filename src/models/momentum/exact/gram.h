/* What one step does to the moments of order s = 2k of (x, v): the means of the monomials of
 * degree k in x.x, x.v and v.v. */
#ifndef ALPHACALC_MODELS_MOMENTUM_EXACT_GRAM_H
#define ALPHACALC_MODELS_MOMENTUM_EXACT_GRAM_H

#include "models/momentum/exact/radius.h"

typedef struct {
    unsigned long d, b;
    mpq_srcptr eta, beta, decay;
    mpq_srcptr t; /* c sigma^2 / b */
    bool nesterov;
} exact_step;

static inline size_t gram_size(size_t k)
{
    return (k + 1) * (k + 2) / 2;
}

/* Fills a zero matrix of that size, which maps the moments before the step to those after it.
 * False if memory runs out. */
bool gram_matrix(ball_matrix *matrix, const exact_step *step, size_t k);

#endif
