#include "known/forms.h"

#include <math.h>
#include <stdlib.h>

size_t monomial_count(size_t d, size_t s)
{
    size_t count = 1;
    for (size_t i = 1; i < d; i++) {
        count = count * (s + i) / i;
    }
    return count;
}

monomials monomials_new(size_t variables, size_t s)
{
    monomials basis = {.variables = variables, .s = s};
    size_t codes = (size_t)llround(pow((double)s + 1, (double)variables));
    basis.place = zeroed(codes, sizeof(size_t));
    for (size_t k = 0; k <= s; k++) {
        basis.codes[k] = zeroed(monomial_count(variables, k), sizeof(size_t));
    }
    for (size_t code = 0; code < codes; code++) {
        size_t degree = 0;
        for (size_t rest = code; rest > 0; rest /= s + 1) {
            degree += rest % (s + 1);
        }
        if (degree <= s) {
            basis.place[code] = basis.count[degree];
            basis.codes[degree][basis.count[degree]++] = code;
        }
    }
    return basis;
}

void monomials_free(monomials *basis)
{
    for (size_t k = 0; k <= basis->s; k++) {
        free(basis->codes[k]);
    }
    free(basis->place);
}

long double divided_power(const monomials *basis, size_t code, const double *a)
{
    long double product = 1;
    for (size_t i = 0; code > 0; i++, code /= basis->s + 1) {
        for (size_t k = code % (basis->s + 1); k > 0; k--) {
            product *= (a ? a[i] : 1) / (long double)k;
        }
    }
    return product;
}

form form_new(const monomials *basis, size_t degree)
{
    return (form){degree, zeroed(basis->count[degree] * basis->count[degree], sizeof(long double))};
}

void add_product(const monomials *basis, form sum, long double factor, form sparse, form other)
{
    size_t n = basis->count[sparse.degree];
    size_t m = basis->count[other.degree];
    const size_t *codes = basis->codes[other.degree];
    for (size_t i = 0; i < n * n; i++) {
        long double term = factor * sparse.terms[i];
        const size_t *row_place = basis->place + basis->codes[sparse.degree][i / n];
        const size_t *column_place = basis->place + basis->codes[sparse.degree][i % n];
        for (size_t row = 0; row < m && term != 0; row++) {
            long double *to = sum.terms + row_place[codes[row]] * basis->count[sum.degree];
            for (size_t column = 0; column < m; column++) {
                to[column_place[codes[column]]] += term * other.terms[row * m + column];
            }
        }
    }
}
