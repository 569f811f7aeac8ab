/* Homogeneous polynomials, for the exact moments. Their terms alternate in sign, hence long double.
 */
#ifndef ALPHACALC_TESTS_KNOWN_FORMS_H
#define ALPHACALC_TESTS_KNOWN_FORMS_H

#include "known/truth.h"

enum { MOST_DEGREE = 18 };

/* The monomials of each degree. A code holds the exponents as digits in base s + 1, so the code of
 * a product is the sum of the codes. */
typedef struct {
    size_t variables, s;
    size_t count[MOST_DEGREE + 1];
    size_t *codes[MOST_DEGREE + 1];
    size_t *place; /* of a code among those of its degree */
} monomials;

/* A polynomial of degree k in x and in y. Row beta has the coefficients of y^beta x^alpha. */
typedef struct {
    size_t degree;
    long double *terms;
} form;

monomials monomials_new(size_t variables, size_t s);
void monomials_free(monomials *basis);

/* a^alpha / alpha!, with a = (1, 1, ...) for NULL. */
long double divided_power(const monomials *basis, size_t code, const double *a);

/* Zero. The caller frees its terms. */
form form_new(const monomials *basis, size_t degree);

/* sum += factor * sparse * other */
void add_product(const monomials *basis, form sum, long double factor, form sparse, form other);

/* Makes power[k], the part of degree k of E exp(-y'Hx), for each k up to basis->s. */
void batch_series(const monomials *basis, const known_problem *known, form *power);

#endif
