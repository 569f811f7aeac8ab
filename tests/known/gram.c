/* The exact even moments of (x, v) for isotropic data. There Hx = t (Xx + r), with t = sigma^2 / b,
 * X ~ chi^2(b), and r normal and orthogonal to x. So the next Gram matrix is linear in five
 * numbers, x.x, x.v, v.v, m = v.r and R = r.r, and quadratic in X. With D = (x.x)(v.v) - (x.v)^2,
 *
 *     E[m^2a R^c | X] = X^(a + c) D^a (x.x)^c (2a - 1)!! E chi^2(d - 1 + 2a)^c,
 *
 * and the polynomials of degree s/2 in the Gram matrix are mapped to themselves. */
#include "known/forms.h"

#include <stdlib.h>

enum { XX, XV, VV, M, R, VARIABLES, GRAM_VARIABLES = M };

typedef struct {
    const known_problem *known;
    monomials five, three;
} gram_basis;

/* The entries of the next Gram matrix: the coefficient of each variable and each power of X. */
typedef struct {
    long double terms[GRAM_VARIABLES][VARIABLES][3];
} next_gram;

static next_gram next_gram_of(const linear_step *step, long double t)
{
    next_gram next = {{{{0}}}};
    for (size_t entry = XX; entry <= VV; entry++) {
        size_t rows[2] = {entry == VV, entry != XX};
        long double(*terms)[3] = next.terms[entry];
        for (size_t turn = 0; turn < 2; turn++) {
            size_t i = rows[turn];
            size_t j = rows[1 - turn];
            long double of_r = t * step->of_hx[i];
            terms[XX][0] += step->of_x[i] * step->of_x[j] / 2;
            terms[XX][1] += of_r * step->of_x[j];
            terms[XX][2] += of_r * t * step->of_hx[j] / 2;
            terms[XV][0] += step->of_x[i] * step->of_v[j];
            terms[XV][1] += of_r * step->of_v[j];
            terms[VV][0] += step->of_v[i] * step->of_v[j] / 2;
        }
        terms[M][0] = terms[XV][1];
        terms[R][0] = terms[XX][2];
    }
    return next;
}

static long double chi_square_moment(size_t freedom, size_t order)
{
    long double product = 1;
    for (size_t i = 0; i < order; i++) {
        product *= (long double)(freedom + 2 * i);
    }
    return product;
}

/* Adds the mean of a polynomial of degree k to a row. Each monomial has 2k + 1 powers of X. */
static void add_mean(const gram_basis *basis, const long double *polynomial, long double *row)
{
    size_t k = basis->five.s;
    const size_t *unit = basis->five.codes[1];
    for (size_t i = 0; i < basis->five.count[k]; i++) {
        size_t code = basis->five.codes[k][i];
        size_t power_of_m = code / unit[M] % (k + 1);
        if (power_of_m % 2) {
            continue;
        }
        size_t a = power_of_m / 2;
        size_t c = code / unit[R];
        long double term = 0;
        for (size_t p = 0; p <= 2 * k; p++) {
            term += polynomial[i * (2 * k + 1) + p] * chi_square_moment(basis->known->b, p + a + c);
        }
        term *= chi_square_moment(1, a) * chi_square_moment(basis->known->d - 1 + 2 * a, c);
        for (size_t j = 0; j <= a; j++) {
            size_t of_d = (a - j) * (unit[XX] + unit[VV]) + 2 * j * unit[XV];
            row[basis->three.place[code % unit[M] + c * unit[XX] + of_d]] += term;
            term *= -(long double)(a - j) / (long double)(j + 1);
        }
    }
}

/* `product` is the monomial `code`, of this degree, in the next Gram matrix. Multiplies it by the
 * entries from `first` on, in every way that reaches degree k, and fills in those rows. */
static void expand(const gram_basis *basis, const next_gram *next, const long double *product,
                   size_t code, size_t degree, size_t first, long double *matrix)
{
    const monomials *five = &basis->five;
    size_t k = five->s;
    size_t powers = 2 * k + 1;
    if (degree == k) {
        add_mean(basis, product, matrix + basis->three.place[code] * basis->three.count[k]);
        return;
    }
    for (size_t entry = first; entry <= VV; entry++) {
        long double *longer = zeroed(five->count[degree + 1] * powers, sizeof *longer);
        for (size_t i = 0; i < five->count[degree]; i++) {
            for (size_t variable = 0; variable < VARIABLES; variable++) {
                const long double *factor = next->terms[entry][variable];
                size_t place = five->place[five->codes[degree][i] + five->codes[1][variable]];
                for (size_t p = 0; p <= 2 * degree; p++) {
                    for (size_t q = 0; q < 3; q++) {
                        longer[place * powers + p + q] += factor[q] * product[i * powers + p];
                    }
                }
            }
        }
        expand(basis, next, longer, code + five->codes[1][entry], degree + 1, entry, matrix);
        free(longer);
    }
}

static void gram_matrix(const void *context, const linear_step *step, long double *matrix)
{
    const gram_basis *basis = context;
    next_gram next = next_gram_of(step, basis->known->cells[0] / (long double)basis->known->b);
    expand(basis, &next, (long double[MOST_DEGREE + 1]){1}, 0, 0, XX, matrix);
}

double gram_log_rate(const known_problem *known, const known_schedule *schedule, size_t s)
{
    gram_basis basis = {known, monomials_new(VARIABLES, s / 2),
                        monomials_new(GRAM_VARIABLES, s / 2)};
    double log_rate =
        optimizer_log_rate(&known->sgd, schedule, s, basis.three.count[s / 2], gram_matrix, &basis);
    monomials_free(&basis.five);
    monomials_free(&basis.three);
    return log_rate;
}
