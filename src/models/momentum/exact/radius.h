/* Rational matrices, exact or with a bound on their error, and whether their powers grow. Each
 * function that returns a bool returns false if memory runs out. */
#ifndef ALPHACALC_MODELS_MOMENTUM_EXACT_RADIUS_H
#define ALPHACALC_MODELS_MOMENTUM_EXACT_RADIUS_H

#include "precise/real.h"

/* (cells + E) 2^exponent / unit, where no row of |E| sums to more than `error`. An exact one has
 * neither an error nor an exponent. */
typedef struct {
    size_t size;
    mpz_ptr cells;
    mpz_t unit, error;
    long exponent;
} ball_matrix;

/* `diagonal` times the identity. It must be cleared even on failure. */
bool ball_init(ball_matrix *self, size_t size, unsigned diagonal);
void ball_clear(ball_matrix *self);

/* Adds `weight` times a block, with its first cell at (row, column). Both are exact. */
void ball_add_block(ball_matrix *self, size_t row, size_t column, mpq_srcptr weight,
                    const ball_matrix *block);

/* Keeps so many bits of the norm. With 0 bits, here and below, nothing is rounded. */
void ball_round(ball_matrix *self, long bits);

/* self = left self, where the two may be the same. */
bool ball_multiply(ball_matrix *self, const ball_matrix *left, long bits);
bool ball_power(ball_matrix *self, unsigned long power, long bits);

enum { SIGN_UNKNOWN = 2 };

/* The sign of the spectral radius less 1, or SIGN_UNKNOWN if the bits are too few. With 0 bits it
 * is always found, but the radius must itself be an eigenvalue. Overwrites the matrix. */
bool ball_radius_sign(int *sign, ball_matrix *self, long bits);

#endif
