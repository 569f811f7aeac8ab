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

/* Roughly how long GMP takes to multiply two numbers of `bits` bits. */
static inline double product_seconds(double bits)
{
    double limbs = bits / 64;
    return 2e-8 + fmin(3e-9 * limbs * sqrt(limbs), 3e-8 * limbs * log2(2 + limbs));
}

#endif
