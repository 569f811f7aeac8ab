/* What GMP and MPFR leave to their callers: arrays, and the state kept for each thread. */
#ifndef ALPHACALC_PRECISE_REAL_H
#define ALPHACALC_PRECISE_REAL_H

#include <gmp.h>
#include <math.h>
#include <mpfr.h>
#include <stdbool.h>
#include <stddef.h>

#define NEAR MPFR_RNDN

/* Bits carried beyond those wanted, for the roundings of a sum or an elimination. */
enum { GUARD_BITS = 32 };

/* No result is asked for more finely than 2^-MOST_BITS. */
enum { MOST_BITS = 4096 };

/* `count` zeros of fixed precision, released by free(). NULL if memory runs out. */
mpfr_ptr reals_new(size_t count, mpfr_prec_t precision);

/* `count` zeros, or NULL if memory runs out. The matching release accepts NULL. */
mpq_ptr rationals_new(size_t count);
void rationals_free(mpq_ptr rationals, size_t count);
mpz_ptr integers_new(size_t count);
void integers_free(mpz_ptr integers, size_t count);

/* Writes rationals over their least common denominator. */
void clear_denominators(mpz_ptr numerators, mpz_ptr denominator, mpq_srcptr values, size_t count);

/* By a ratio of two whole numbers. */
void multiply_by(mpq_ptr value, double numerator, double denominator);

/* log x for x > 0, with an absolute error of a few roundings of max(1, |log x|). At a few hundred
 * bits it is twice as fast as mpfr_log. */
void quick_log(mpfr_ptr result, mpfr_srcptr x);

/* The least n with |x| < 2^n; for zero, less than for any other number. */
static inline long binary_order(mpfr_srcptr x)
{
    return mpfr_zero_p(x) ? mpfr_get_emin_min() - 1 : mpfr_get_exp(x);
}

/* The bits in front of the point of a positive number; negative below 1/2. */
static inline long bits_of(long double x)
{
    return ilogbl(x) + 1L;
}

static inline long most(long x, long y)
{
    return x > y ? x : y;
}

static inline long least(long x, long y)
{
    return x < y ? x : y;
}

/* Enough to hold a growth, or the log of an h, whose error is 2^-bits. */
static inline mpfr_prec_t growth_precision(long bits)
{
    return most(bits, 0) + 2L * GUARD_BITS;
}

/* h can pass 2^(2^30), where MPFR overflows by default. Each thread opens a scope, which widens
 * the range. Closing it restores the caller's range and flags, and frees the thread's caches. */
typedef struct {
    mpfr_exp_t emin, emax;
    mpfr_flags_t flags;
} real_scope;

real_scope real_scope_open(void);
void real_scope_close(real_scope saved);

#endif
