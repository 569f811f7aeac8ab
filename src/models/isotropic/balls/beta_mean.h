/* F(v) = E (1 - B + B v)^nu for B ~ Beta(a, c) and v >= 0, enclosed. It is the hypergeometric
 * function 2F1(-nu, a; a + c; 1 - v), whose series are too slow at the a and c of a large batch or
 * dimension. With c = 0, B is 1. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_BALLS_BETA_MEAN_H
#define ALPHACALC_MODELS_ISOTROPIC_BALLS_BETA_MEAN_H

#include "precise/ball.h"

typedef struct beta_node beta_node;

/* The nodes on one side of the mode, which are made when they are first needed. */
typedef struct {
    beta_node *nodes;
    size_t count, capacity;
} beta_side;

typedef struct {
    double a, c;
    arb_srcptr nu;
    long bits, precision;
    double mode, spacing; /* in log(B / (1 - B)) */
    arb_t log_scale;      /* log(spacing / Beta(a, c)) */
    arb_t error_factor;   /* the truth over the rule's infinite sum */
    beta_side sides[2];   /* below the mode, and from it up */
    size_t terms;         /* that have been summed so far */
} beta_mean;

/* For a relative error of about 2^-bits. nu is at least -1/4, and must outlive it. With `up_to_one`
 * it holds only for v <= 1, and is far shorter at a large nu. */
void beta_mean_init(beta_mean *self, double a, double c, arb_srcptr nu, long bits, long precision,
                    bool up_to_one);
void beta_mean_clear(beta_mean *self);

/* `v` is a narrow ball or 0. The result is not finite if the rule would be too long. */
void beta_mean_at(arb_ptr result, beta_mean *self, arb_srcptr v);

#endif
