/* G(z) = E (z + y)^a for y ~ Gamma(kappa), which is Tricomi's U(-a, 1 - a - kappa, z). */
#ifndef ALPHACALC_MODELS_ISOTROPIC_DIGITS_TRICOMI_H
#define ALPHACALC_MODELS_ISOTROPIC_DIGITS_TRICOMI_H

#include "alphacalc/alphacalc.h"
#include "precise/real.h"

typedef struct {
    mpfr_srcptr a;
    double kappa;
    long bits;                   /* the most that will be asked for */
    long double whole, fraction; /* of a; |fraction| <= 1/2 */
    mpfr_t log_gamma;            /* of kappa, once needed */
    mpfr_ptr coefficients;       /* of Kummer's two series, once needed */
    size_t terms;                /* in each */
    long top_order;              /* no coefficient has a higher binary order */
} tricomi;

/* 2 kappa is a whole number, possibly 0. a is positive, 2a is not whole, and `a` must outlive `g`.
 */
void tricomi_init(tricomi *g, mpfr_srcptr a, double kappa, long bits);
void tricomi_clear(tricomi *g);

/* G(z) = base^a * factor, with a relative error below 2^-bits. The precision of the results must
 * exceed `bits` by the bits of a and kappa. */
alphacalc_status tricomi_at(tricomi *g, mpfr_ptr base, mpfr_ptr factor, mpfr_srcptr z, long bits);

/* log G(z), to within a few units, by Laplace's method. */
long double tricomi_rough_log(long double a, long double kappa, long double z);

#endif
