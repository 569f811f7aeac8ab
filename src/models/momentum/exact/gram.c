/* Let a = eta under Nesterov, and else 0. With y = beta v and f = x + a y, a step leaves f alone:
 *
 *     v' = y + w x + t (X x + |x| sqrt(X) N),      x' = f - (eta + a beta) v'.
 *
 * The normal part is a heat flow in v'. Its mean over X ~ chi^2(b) is, for a polynomial p,
 *
 *     E p(v') = sum over j of t^2j (b/2)_j / j! |x|^2j E (Laplacian^j p)(y + (w + t G_j) x),
 *
 * where G_j has the Gamma law of shape b + 2j. As x = f - a y, all the rest is substitution. */
#include "models/momentum/exact/gram.h"

/* A polynomial in two vectors f and y holds the coefficient of (f.y)^cross (y.y)^last here. The
 * power of f.f is what its degree leaves, so multiplying by f.f changes nothing. */
static size_t place_of(size_t cross, size_t last)
{
    return (cross + last) * (cross + last + 1) / 2 + last;
}

typedef struct {
    size_t cross, last;
} monomial;

/* The one at the next place. */
static monomial after(monomial m)
{
    return m.cross > 0 ? (monomial){m.cross - 1, m.last + 1} : (monomial){m.last + 1, 0};
}

/* The substitution of (r f, p y + q f) for (f, y), in each degree n up to k, is a table of the
 * means of q^i p^l r^(2n - i - l), over one denominator. */
typedef struct {
    size_t k;
    mpz_ptr entries;
} substitution;

static size_t entry_of(size_t k, size_t degree, size_t i, size_t l)
{
    return (degree * (2 * k + 1) + i) * (2 * k + 1) + l;
}

static size_t entry_count(size_t k)
{
    return entry_of(k, k + 1, 0, 0);
}

static void raise_rational(mpq_ptr power, mpq_srcptr base, size_t exponent)
{
    mpz_pow_ui(mpq_numref(power), mpq_numref(base), exponent);
    mpz_pow_ui(mpq_denref(power), mpq_denref(base), exponent);
}

/* For p = 1. */
static void tabulate_linear(mpq_ptr table, size_t k, size_t degree, mpq_srcptr q, mpq_srcptr r)
{
    mpq_t power;
    mpq_init(power);
    for (size_t i = 0; i <= 2 * degree; i++) {
        raise_rational(power, q, i);
        for (size_t l = 0; i + l <= 2 * degree; l++) {
            mpq_ptr entry = table + entry_of(k, degree, i, l);
            raise_rational(entry, r, 2 * degree - i - l);
            mpq_mul(entry, entry, power);
        }
    }
    mpq_clear(power);
}

/* sum = u first + v second */
static void combine(mpq_ptr sum, mpq_srcptr u, mpq_srcptr first, mpq_srcptr v, mpq_srcptr second)
{
    mpq_t term;
    mpq_init(term);
    mpq_mul(term, v, second);
    mpq_mul(sum, u, first);
    mpq_add(sum, sum, term);
    mpq_clear(term);
}

/* For r = 1, q = w + t G_j and p = 1 - a q, times the factor of term j. Row 0 starts with the
 * moments of G_j, and row i gets those of q^i G_j, of which only the first is kept. */
static void tabulate_noise(mpq_ptr table, size_t k, const exact_step *step, mpq_srcptr minus_a)
{
    mpq_t factor, one;
    mpq_inits(factor, one, NULL);
    mpq_set_ui(factor, 1, 1);
    mpq_set_ui(one, 1, 1);
    for (size_t j = 0; j <= k; j++) {
        size_t top = 2 * (k - j);
        size_t stride = 2 * k + 1;
        mpq_ptr at = table + entry_of(k, k - j, 0, 0);
        mpq_set(at, factor);
        for (size_t l = 0; l < top; l++) {
            mpq_set(at + l + 1, at + l);
            multiply_by(at + l + 1, (double)(step->b + 2 * j + l), 1);
        }
        for (size_t i = 0; i < top; i++) {
            for (mpq_ptr cell = at + i * stride; cell < at + i * stride + top - i; cell++) {
                combine(cell + stride, step->decay, cell, step->t, cell + 1);
            }
        }
        for (size_t l = 0; l < top; l++) {
            for (size_t i = 0; i + l < top; i++) {
                mpq_ptr cell = at + i * stride + l;
                combine(cell + 1, one, cell, minus_a, cell + stride);
            }
        }
        mpq_mul(factor, factor, step->t);
        mpq_mul(factor, factor, step->t);
        multiply_by(factor, (double)(step->b + 2 * j), (double)(2 * j + 2));
    }
    mpq_clears(factor, one, NULL);
}

/* Multiplies `unit` by the common denominator, and leaves the table zero. */
static void take_table(substitution *made, mpz_ptr unit, mpq_ptr table)
{
    mpz_t denominator;
    mpz_init(denominator);
    clear_denominators(made->entries, denominator, table, entry_count(made->k));
    mpz_mul(unit, unit, denominator);
    mpz_clear(denominator);
    for (size_t i = 0; i < entry_count(made->k); i++) {
        mpq_set_ui(table + i, 0, 1);
    }
}

enum { AFTER, NOISE, BEFORE, STAGES };

static void tabulate(substitution stages[STAGES], mpz_ptr unit, mpq_ptr table,
                     const exact_step *step)
{
    size_t k = stages->k;
    mpq_t a, ahead, q, one;
    mpq_inits(a, ahead, q, one, NULL);
    mpq_set_ui(one, 1, 1);
    if (step->nesterov) {
        mpq_set(a, step->eta);
    }
    mpq_mul(ahead, a, step->beta);
    mpq_add(q, step->eta, ahead);
    mpq_neg(q, q);
    tabulate_linear(table, k, k, q, one);
    take_table(&stages[AFTER], unit, table);
    mpq_neg(a, a);
    tabulate_noise(table, k, step, a);
    take_table(&stages[NOISE], unit, table);
    for (size_t degree = 0; degree <= k; degree++) {
        tabulate_linear(table, k, degree, ahead, step->beta);
    }
    take_table(&stages[BEFORE], unit, table);
    mpq_clears(a, ahead, q, one, NULL);
}

static void clear(mpz_ptr polynomial, size_t degree)
{
    for (size_t i = 0; i < gram_size(degree); i++) {
        mpz_set_ui(polynomial + i, 0);
    }
}

static void exchange_vectors(mpz_ptr polynomial, size_t degree)
{
    for (monomial m = {0}; m.cross + m.last <= degree; m = after(m)) {
        size_t first = degree - m.cross - m.last;
        if (first < m.last) {
            mpz_swap(polynomial + place_of(m.cross, first), polynomial + place_of(m.cross, m.last));
        }
    }
}

/* Taylor's formula along f, in place. `work` has room for two polynomials. */
static void substitute(mpz_ptr polynomial, size_t degree, const substitution *by, mpz_ptr work)
{
    size_t size = gram_size(degree);
    mpz_ptr term = work;
    mpz_ptr next = work + size;
    clear(term, degree);
    for (size_t n = 0; n < size; n++) {
        mpz_swap(term + n, polynomial + n);
    }
    for (size_t i = 0; i <= 2 * degree; i++) {
        clear(next, degree);
        for (monomial m = {0}; m.cross + m.last <= degree; m = after(m)) {
            mpz_ptr coefficient = term + place_of(m.cross, m.last);
            if (mpz_sgn(coefficient) == 0) {
                continue;
            }
            mpz_divexact_ui(coefficient, coefficient, i > 0 ? i : 1);
            mpz_addmul(polynomial + place_of(m.cross, m.last), coefficient,
                       by->entries + entry_of(by->k, degree, i, m.cross + 2 * m.last));
            if (m.cross > 0) {
                mpz_addmul_ui(next + place_of(m.cross - 1, m.last), coefficient, m.cross);
            }
            if (m.last > 0) {
                mpz_addmul_ui(next + place_of(m.cross + 1, m.last - 1), coefficient, 2 * m.last);
            }
        }
        mpz_ptr done = term;
        term = next;
        next = done;
    }
}

/* The same along y. */
static void substitute_first(mpz_ptr polynomial, size_t degree, const substitution *by,
                             mpz_ptr work)
{
    exchange_vectors(polynomial, degree);
    substitute(polynomial, degree, by, work);
    exchange_vectors(polynomial, degree);
}

/* By y, in d dimensions. The degree falls by 1. */
static void add_laplacian(mpz_ptr sum, mpz_srcptr polynomial, size_t degree, unsigned long d)
{
    for (monomial m = {0}; m.cross + m.last <= degree; m = after(m)) {
        mpz_srcptr coefficient = polynomial + place_of(m.cross, m.last);
        if (m.cross > 1) {
            mpz_addmul_ui(sum + place_of(m.cross - 2, m.last), coefficient,
                          m.cross * (m.cross - 1));
        }
        if (m.last > 0) {
            mpz_addmul_ui(sum + place_of(m.cross, m.last - 1), coefficient,
                          2 * m.last * (d + 2 * (m.cross + m.last - 1)));
        }
    }
}

/* `work` has room for four polynomials. */
static void fill_row(mpz_ptr row, size_t place, const substitution stages[STAGES], unsigned long d,
                     mpz_ptr work)
{
    size_t k = stages->k;
    mpz_ptr term = work + 2 * gram_size(k);
    mpz_ptr next = term + gram_size(k);
    clear(term, k);
    mpz_set_ui(term + place, 1);
    substitute_first(term, k, &stages[AFTER], work);
    for (size_t degree = k + 1; degree-- > 0;) {
        clear(next, degree);
        add_laplacian(next, term, degree, d);
        substitute(term, degree, &stages[NOISE], work);
        substitute_first(term, degree, &stages[BEFORE], work);
        for (size_t n = 0; n < gram_size(degree); n++) {
            mpz_add(row + n, row + n, term + n);
            mpz_swap(term + n, next + n);
        }
    }
}

bool gram_matrix(ball_matrix *matrix, const exact_step *step, size_t k)
{
    size_t count = STAGES * entry_count(k) + 4 * gram_size(k);
    mpz_ptr integers = integers_new(count);
    mpq_ptr table = rationals_new(entry_count(k));
    bool made = integers && table;
    if (made) {
        substitution stages[STAGES];
        for (size_t i = 0; i < STAGES; i++) {
            stages[i] = (substitution){k, integers + i * entry_count(k)};
        }
        tabulate(stages, matrix->unit, table, step);
        for (size_t row = 0; row < matrix->size; row++) {
            fill_row(matrix->cells + row * matrix->size, row, stages, step->d,
                     integers + STAGES * entry_count(k));
        }
    }
    integers_free(integers, count);
    rationals_free(table, entry_count(k));
    return made;
}
