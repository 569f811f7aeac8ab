/* The exact moments of even order s. With M = I - eta H,
 *
 *     E exp(y'Mx) = exp(y'x) phi(x, y)^b,
 *
 * and the part of degree (s, s) holds every E (Mx)^beta as a polynomial in x. For a table, phi is
 * the mean over rows of exp(-(eta/b)(a'x)(a'y)). For a Gaussian spectrum, with t = eta/b, it is
 * [(1 + t x'Sy)^2 - t^2 (x'Sx)(y'Sy)]^(-1/2). The terms alternate in sign, hence long double. */
#include "known/truth.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_DEGREE = 16 };

/* The monomials of each degree. A code holds the exponents as digits in base s + 1, so the code of
 * a product is the sum of the codes. */
typedef struct {
    size_t variables, s;
    size_t count[MOST_DEGREE + 1];
    size_t *codes[MOST_DEGREE + 1];
    size_t *place; /* of a code among those of its degree */
} monomials;

/* A polynomial of degree k in x and in y: the coefficients of y^beta x^alpha, a row for each beta.
 */
typedef struct {
    size_t degree;
    long double *terms;
} form;

struct even_moments {
    monomials basis;
    form by_power[MOST_DEGREE + 1]; /* the step's matrix is their sum, times eta^k */
};

size_t monomial_count(size_t d, size_t s)
{
    size_t count = 1;
    for (size_t i = 1; i < d; i++) {
        count = count * (s + i) / i;
    }
    return count;
}

static monomials monomials_new(size_t variables, size_t s)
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

/* a^alpha / alpha!, with a = (1, 1, ...) for NULL. */
static long double divided_power(const monomials *basis, size_t code, const double *a)
{
    long double product = 1;
    for (size_t i = 0; code > 0; i++, code /= basis->s + 1) {
        for (size_t k = code % (basis->s + 1); k > 0; k--) {
            product *= (a ? a[i] : 1) / (long double)k;
        }
    }
    return product;
}

static form form_new(const monomials *basis, size_t degree)
{
    return (form){degree, zeroed(basis->count[degree] * basis->count[degree], sizeof(long double))};
}

/* sum += factor * sparse * other */
static void add_product(const monomials *basis, form sum, long double factor, form sparse,
                        form other)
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

/* Each of these fills in the coefficients of eta^k in a series whose power, which it returns, is
 * phi^b. */
static long double table_series(const monomials *basis, const known_problem *known, form *series)
{
    long double *powers = zeroed(basis->count[basis->s], sizeof(long double));
    long double factor = 1 / (long double)known->rows;
    for (size_t k = 1; k <= basis->s; k++) {
        size_t n = basis->count[k];
        factor *= -(long double)k / (long double)known->b;
        for (size_t row = 0; row < known->rows; row++) {
            for (size_t i = 0; i < n; i++) {
                powers[i] = divided_power(basis, basis->codes[k][i], known->cells + row * known->d);
            }
            for (size_t i = 0; i < n; i++) {
                for (size_t j = 0; j < n; j++) {
                    series[k].terms[i * n + j] += factor * powers[i] * powers[j];
                }
            }
        }
    }
    free(powers);
    return (long double)known->b;
}

static long double spectrum_series(const monomials *basis, const known_problem *known, form *series)
{
    size_t d = known->d;
    long double b = (long double)known->b;
    for (size_t i = 0; i < d; i++) {
        series[1].terms[i * d + i] = 2 * known->cells[i] / b;
    }
    add_product(basis, series[2], 0.25L, series[1], series[1]);
    for (size_t i = 0; i < d * d; i++) {
        size_t row = basis->place[2 * basis->codes[1][i / d]];
        size_t column = basis->place[2 * basis->codes[1][i % d]];
        series[2].terms[row * basis->count[2] + column] -=
            (known->cells[i / d] / b) * (known->cells[i % d] / b);
    }
    return -b / 2;
}

/* The coefficients of eta^k in phi^b, by J. C. P. Miller's recurrence for a power of a series. */
static void batch_series(const monomials *basis, const known_problem *known, form *power)
{
    assert(basis->s >= 2 && basis->s <= MOST_DEGREE);
    form series[MOST_DEGREE + 1] = {{0}};
    for (size_t k = 0; k <= basis->s; k++) {
        series[k] = form_new(basis, k);
        power[k] = form_new(basis, k);
    }
    long double exponent = (known->rows ? table_series : spectrum_series)(basis, known, series);
    power[0].terms[0] = 1;
    for (size_t k = 1; k <= basis->s; k++) {
        for (size_t j = 1; j <= k; j++) {
            long double factor = (exponent + 1) * (long double)j / (long double)k - 1;
            add_product(basis, power[k], factor, series[j], power[k - j]);
        }
    }
    for (size_t k = 0; k <= basis->s; k++) {
        free(series[k].terms);
    }
}

even_moments *even_moments_new(const known_problem *known, size_t s)
{
    even_moments *moments = zeroed(1, sizeof *moments);
    moments->basis = monomials_new(known->d, s);
    const monomials *basis = &moments->basis;
    form power[MOST_DEGREE + 1] = {{0}};
    batch_series(basis, known, power);
    for (size_t k = 0; k <= s; k++) {
        form identity = form_new(basis, s - k); /* (y'x)^(s - k) / (s - k)! */
        for (size_t i = 0; i < basis->count[s - k]; i++) {
            identity.terms[i * (basis->count[s - k] + 1)] =
                divided_power(basis, basis->codes[s - k][i], NULL);
        }
        moments->by_power[k] = form_new(basis, s);
        add_product(basis, moments->by_power[k], 1, identity, power[k]);
        free(identity.terms);
        free(power[k].terms);
    }
    return moments;
}

void even_moments_free(even_moments *moments)
{
    for (size_t k = 0; k <= moments->basis.s; k++) {
        free(moments->by_power[k].terms);
        free(moments->basis.codes[k]);
    }
    free(moments->basis.place);
    free(moments);
}

/* In the basis x^alpha / sqrt(alpha!), where a symmetric step has a symmetric matrix. */
static double even_step(const void *context, double low, double high, double *matrix)
{
    const even_moments *moments = context;
    const monomials *basis = &moments->basis;
    size_t n = basis->count[basis->s];
    long double mean_power[MOST_DEGREE + 1];
    long double sum = 0;
    long double high_power = 1;
    for (size_t k = 0; k <= basis->s; k++) {
        sum = sum * low + high_power;
        high_power *= high;
        mean_power[k] = sum / (long double)(k + 1);
    }
    double *scale = zeroed(n, sizeof(double));
    for (size_t i = 0; i < n; i++) {
        scale[i] = 1 / sqrt((double)divided_power(basis, basis->codes[basis->s][i], NULL));
    }
    for (size_t i = 0; i < n * n; i++) {
        long double entry = 0;
        for (size_t k = 0; k <= basis->s; k++) {
            entry += mean_power[k] * moments->by_power[k].terms[i];
        }
        matrix[i] = (double)entry * scale[i / n] * scale[i % n];
    }
    free(scale);
    return 0;
}

double even_moments_log_rate(const even_moments *moments, const known_schedule *schedule)
{
    return schedule_log_rate(schedule, moments->basis.count[moments->basis.s], even_step, moments);
}
