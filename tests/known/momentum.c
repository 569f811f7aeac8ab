/* The exact moments of z = (x, v) of even order s, for any table or spectrum of small d. A step is
 * z' = Az + B Hx, so
 *
 *     E exp(y'z') = exp(y'Az) E exp((B'y)'Hx),
 *
 * and the last factor is the series of even.c, with -B'y in place of y. */
#include "known/forms.h"

#include <stdlib.h>

struct momentum_moments {
    known_optimizer sgd;
    monomials single, pair; /* in x, and in (x, v) with the digits of x first */
    form batch[MOST_DEGREE + 1];
};

momentum_moments *momentum_moments_new(const known_problem *known, size_t s)
{
    momentum_moments *moments = zeroed(1, sizeof *moments);
    moments->sgd = known->sgd;
    moments->single = monomials_new(known->d, s);
    moments->pair = monomials_new(2 * known->d, s);
    batch_series(&moments->single, known, moments->batch);
    return moments;
}

void momentum_moments_free(momentum_moments *moments)
{
    if (!moments) {
        return;
    }
    for (size_t k = 0; k <= moments->single.s; k++) {
        free(moments->batch[k].terms);
    }
    monomials_free(&moments->single);
    monomials_free(&moments->pair);
    free(moments);
}

/* The part of degree k of E exp((B'y)'Hx), by the binomial theorem. */
static form batch_part(const momentum_moments *moments, const linear_step *step, size_t k)
{
    const monomials *single = &moments->single;
    const monomials *pair = &moments->pair;
    size_t d = single->variables;
    size_t first_of_v = pair->codes[1][d];
    double *direction = zeroed(2 * d, sizeof(double));
    for (size_t i = 0; i < 2 * d; i++) {
        direction[i] = (double)-step->of_hx[i >= d];
    }
    form part = form_new(pair, k);
    for (size_t row = 0; row < pair->count[k]; row++) {
        size_t code = pair->codes[k][row];
        size_t merged = code % first_of_v + code / first_of_v;
        long double factor =
            divided_power(pair, code, direction) / divided_power(single, merged, NULL);
        const long double *from =
            moments->batch[k].terms + single->place[merged] * single->count[k];
        for (size_t i = 0; i < single->count[k]; i++) {
            part.terms[row * pair->count[k] + pair->place[single->codes[k][i]]] = factor * from[i];
        }
    }
    free(direction);
    return part;
}

/* Row beta holds E z'^beta as a polynomial in z. */
static void pair_matrix(const void *context, const linear_step *step, long double *matrix)
{
    const momentum_moments *moments = context;
    const monomials *pair = &moments->pair;
    size_t d = moments->single.variables;
    size_t s = pair->s;
    form linear = form_new(pair, 1); /* y'Az */
    for (size_t row = 0; row < 2 * d; row++) {
        linear.terms[row * 2 * d + row % d] = step->of_x[row / d];
        linear.terms[row * 2 * d + row % d + d] = step->of_v[row / d];
    }
    /* Horner's rule for the sum over k of (y'Az)^(s - k) / (s - k)! times part k. */
    form sum = batch_part(moments, step, 0);
    for (size_t k = 1; k <= s; k++) {
        form next = batch_part(moments, step, k);
        add_product(pair, next, 1 / (long double)(s - k + 1), linear, sum);
        free(sum.terms);
        sum = next;
    }
    size_t n = pair->count[s];
    for (size_t row = 0; row < n; row++) {
        long double factorial = 1 / divided_power(pair, pair->codes[s][row], NULL);
        for (size_t i = row * n; i < row * n + n; i++) {
            matrix[i] = factorial * sum.terms[i];
        }
    }
    free(sum.terms);
    free(linear.terms);
}

double momentum_moments_log_rate(const momentum_moments *moments, const known_schedule *schedule)
{
    size_t s = moments->pair.s;
    return optimizer_log_rate(&moments->sgd, schedule, s, moments->pair.count[s], pair_matrix,
                              moments);
}
