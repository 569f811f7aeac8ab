/* A Markov schedule in exact integers, by the leading minors of I - P diag(h). */
#ifndef ALPHACALC_PRECISE_CHAIN_MINOR_H
#define ALPHACALC_PRECISE_CHAIN_MINOR_H

#include "precise/exact_schedule.h"

/* The sign of the Perron root of P diag(h), less 1, where level j has h = numerators[j] / unit.
 * If `absent` is a state, it has h = 0, and the sign at equality can also be 1. */
alphacalc_status chain_compare(int *sign, const exact_schedule *exact, mpz_srcptr numerators,
                               mpz_srcptr unit, size_t absent);

/* A state's long-run share, times a factor that is the same for all states. */
alphacalc_status chain_odds(mpz_ptr odds, const exact_schedule *exact, size_t state);

/* Roughly how long either takes, for numerators and a unit of `bits` bits. */
double chain_minor_seconds(const exact_schedule *exact, double bits);

/* Roughly how long GMP takes to multiply two numbers of `bits` bits: a call, and the cheaper of
 * Toom-Cook and the FFT. It only decides whether a proof is tried, so a factor of 3 does no harm.
 */
static inline double product_seconds(double bits)
{
    const double call_seconds = 2e-8;
    const double toom_seconds = 3e-9;
    const double fft_seconds = 3e-8;
    double limbs = bits / 64;
    return call_seconds +
           fmin(toom_seconds * limbs * sqrt(limbs), fft_seconds * limbs * log2(2 + limbs));
}

#endif
