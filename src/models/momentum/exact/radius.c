#include "models/momentum/exact/radius.h"

#include <stdlib.h>

/* So many tell a radius from 1 that is further from it than doubles can see. */
enum { MOST_SQUARINGS = 64 };

/* Keeps the sum of two exponents within a long. */
#define LARGEST_EXPONENT (1L << 29)

bool ball_init(ball_matrix *self, size_t size, unsigned diagonal)
{
    *self = (ball_matrix){.size = size, .cells = integers_new(size * size)};
    mpz_init_set_ui(self->unit, 1);
    mpz_init(self->error);
    for (size_t i = 0; self->cells && i < size; i++) {
        mpz_set_ui(self->cells + i * size + i, diagonal);
    }
    return self->cells != NULL;
}

void ball_clear(ball_matrix *self)
{
    integers_free(self->cells, self->size * self->size);
    mpz_clears(self->unit, self->error, NULL);
}

static void exchange(ball_matrix *a, ball_matrix *b)
{
    ball_matrix kept = *a;
    *a = *b;
    *b = kept;
}

void ball_add_block(ball_matrix *self, size_t row, size_t column, mpq_srcptr weight,
                    const ball_matrix *block)
{
    mpz_t theirs, common, factor;
    mpz_inits(theirs, common, factor, NULL);
    mpz_mul(theirs, block->unit, mpq_denref(weight));
    mpz_lcm(common, self->unit, theirs);
    mpz_divexact(factor, common, self->unit);
    for (size_t i = 0; i < self->size * self->size; i++) {
        mpz_mul(self->cells + i, self->cells + i, factor);
    }
    mpz_divexact(factor, common, theirs);
    mpz_mul(factor, factor, mpq_numref(weight));
    for (size_t i = 0; i < block->size; i++) {
        for (size_t j = 0; j < block->size; j++) {
            mpz_addmul(self->cells + (row + i) * self->size + column + j,
                       block->cells + i * block->size + j, factor);
        }
    }
    mpz_swap(self->unit, common);
    mpz_clears(theirs, common, factor, NULL);
}

/* The largest sum of a row of |cells|. */
static void find_norm(mpz_ptr norm, const ball_matrix *self)
{
    mpz_t sum;
    mpz_init(sum);
    mpz_set_ui(norm, 0);
    for (size_t i = 0; i < self->size; i++) {
        mpz_set_ui(sum, 0);
        for (mpz_srcptr cell = self->cells + i * self->size;
             cell < self->cells + (i + 1) * self->size; cell++) {
            (mpz_sgn(cell) < 0 ? mpz_sub : mpz_add)(sum, sum, cell);
        }
        if (mpz_cmp(sum, norm) > 0) {
            mpz_swap(sum, norm);
        }
    }
    mpz_clear(sum);
}

static long length_of(mpz_srcptr number)
{
    return (long)mpz_sizeinbase(number, 2);
}

/* Times 2^shift / unit, with an error below 1. */
static void rescale(mpz_ptr number, long shift, mpz_srcptr unit)
{
    (shift > 0 ? mpz_mul_2exp : mpz_tdiv_q_2exp)(number, number, (mp_bitcnt_t)labs(shift));
    mpz_tdiv_q(number, number, unit);
}

void ball_round(ball_matrix *self, long bits)
{
    if (bits == 0) {
        return;
    }
    mpz_t norm;
    mpz_init(norm);
    find_norm(norm, self);
    mpz_add(norm, norm, self->error);
    long shift = bits - length_of(norm) + length_of(self->unit);
    for (size_t i = 0; i < self->size * self->size; i++) {
        rescale(self->cells + i, shift, self->unit);
    }
    rescale(self->error, shift, self->unit);
    mpz_add_ui(self->error, self->error, self->size + 1);
    self->exponent -= shift;
    mpz_set_ui(self->unit, 1);
    mpz_clear(norm);
}

bool ball_multiply(ball_matrix *self, const ball_matrix *left, long bits)
{
    size_t n = self->size;
    ball_matrix product;
    bool made = ball_init(&product, n, 0);
    if (made) {
        for (size_t i = 0; i < n * n; i++) {
            for (size_t k = 0; k < n; k++) {
                mpz_addmul(product.cells + i, left->cells + i / n * n + k,
                           self->cells + k * n + i % n);
            }
        }
        mpz_t norm;
        mpz_init(norm);
        find_norm(norm, left);
        mpz_add(norm, norm, left->error);
        mpz_mul(product.error, norm, self->error);
        find_norm(norm, self);
        mpz_addmul(product.error, norm, left->error);
        mpz_clear(norm);
        mpz_mul(product.unit, left->unit, self->unit);
        product.exponent = left->exponent + self->exponent;
        ball_round(&product, bits);
        exchange(self, &product);
    }
    ball_clear(&product);
    return made;
}

bool ball_power(ball_matrix *self, unsigned long power, long bits)
{
    if (power == 1) {
        return true;
    }
    ball_matrix result;
    bool made = ball_init(&result, self->size, 1);
    for (; made && power > 0; power /= 2) {
        made = (power % 2 == 0 || ball_multiply(&result, self, bits)) &&
               (power == 1 || ball_multiply(self, self, bits));
    }
    exchange(self, &result);
    ball_clear(&result);
    return made;
}

static void find_trace(mpz_ptr trace, const ball_matrix *self)
{
    mpz_set_ui(trace, 0);
    for (size_t i = 0; i < self->size; i++) {
        mpz_add(trace, trace, self->cells + i * self->size + i);
    }
}

static void add_to_diagonal(ball_matrix *self, mpz_srcptr value)
{
    for (size_t i = 0; i < self->size; i++) {
        mpz_add(self->cells + i * self->size + i, self->cells + i * self->size + i, value);
    }
}

/* By the coefficients of det(z + 1 - A), from Faddeev and LeVerrier's recurrence. If the radius is
 * at most 1, no root has a positive real part, so no coefficient is negative. If it is more, it
 * gives a positive root, so one is. */
static bool sign_by_polynomial(int *sign, ball_matrix *self)
{
    ball_matrix adjugate;
    bool made = ball_init(&adjugate, self->size, 1);
    mpz_t coefficient;
    mpz_init(coefficient);
    mpz_neg(coefficient, self->unit);
    add_to_diagonal(self, coefficient);
    mpz_set_ui(self->unit, 1);
    *sign = -1;
    for (size_t i = 1; made && i <= self->size && *sign < 1; i++) {
        made = ball_multiply(&adjugate, self, 0);
        find_trace(coefficient, &adjugate);
        mpz_divexact_ui(coefficient, coefficient, i);
        *sign = mpz_sgn(coefficient);
        mpz_neg(coefficient, coefficient);
        add_to_diagonal(&adjugate, coefficient);
    }
    mpz_clear(coefficient);
    ball_clear(&adjugate);
    return made;
}

/* |trace| / size <= radius <= norm, for a rounded matrix. Says whether a square could tell more. */
static bool bound_radius(int *sign, const ball_matrix *self)
{
    mpz_t high, low;
    mpz_inits(high, low, NULL);
    find_norm(high, self);
    bool has_digits = mpz_cmp(high, self->error) > 0;
    mpz_add(high, high, self->error);
    find_trace(low, self);
    mpz_abs(low, low);
    mpz_tdiv_q_ui(low, low, self->size);
    mpz_sub(low, low, self->error);
    bool grows = mpz_sgn(low) > 0 && length_of(low) - 1 + self->exponent > 0;
    *sign = grows ? 1 : length_of(high) + self->exponent <= 0 ? -1 : SIGN_UNKNOWN;
    mpz_clears(high, low, NULL);
    return *sign == SIGN_UNKNOWN && has_digits && labs(self->exponent) < LARGEST_EXPONENT;
}

bool ball_radius_sign(int *sign, ball_matrix *self, long bits)
{
    if (bits == 0) {
        return sign_by_polynomial(sign, self);
    }
    ball_round(self, bits);
    bool made = true;
    for (int i = 0; made && bound_radius(sign, self) && i < MOST_SQUARINGS; i++) {
        made = ball_multiply(self, self, bits);
    }
    return made;
}
