/* The exact moments of even order s. With M = I - eta H,
 *
 *     E exp(y'Mx) = exp(y'x) phi(x, y)^b,
 *
 * and the part of degree (s, s) holds every E (Mx)^beta as a polynomial in x. For a table, phi is
 * the mean over rows of exp(-(eta/b)(a'x)(a'y)). For a Gaussian spectrum, with t = eta/b, it is
 * [(1 + t x'Sy)^2 - t^2 (x'Sx)(y'Sy)]^(-1/2). */
#include "known/forms.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

struct even_moments {
    momentum_moments *with_optimizer; /* if not NULL, it stands for the rest */
    monomials basis;
    form by_power[MOST_DEGREE + 1]; /* the step's matrix is their sum, times eta^k */
};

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
void batch_series(const monomials *basis, const known_problem *known, form *power)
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
    if (known->has_optimizer) {
        moments->with_optimizer = momentum_moments_new(known, s);
        return moments;
    }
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
    momentum_moments_free(moments->with_optimizer);
    for (size_t k = 0; k <= moments->basis.s; k++) {
        free(moments->by_power[k].terms);
    }
    monomials_free(&moments->basis);
    free(moments);
}

/* In the basis x^alpha / sqrt(alpha!), where a symmetric step has a symmetric matrix. */
static double even_step(const void *context, size_t index, double low, double high, double *matrix)
{
    (void)index;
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
    if (moments->with_optimizer) {
        return momentum_moments_log_rate(moments->with_optimizer, schedule);
    }
    return schedule_log_rate(schedule, moments->basis.count[moments->basis.s], even_step, moments);
}
