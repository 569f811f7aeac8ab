/* exp and log on a vector of LANES doubles, which the including file defines.
 *
 * They are written out because the kernel needs both e^x and e^x - 1, and log Z from whichever of
 * Z and Z - 1 has the digits: each pair costs one polynomial here and two calls in a library. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_LANES_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_LANES_H

#include <stdint.h>
#include <string.h>

#ifndef LANES
#define LANES 2
#endif

typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t lane_bits __attribute__((vector_size(LANES * sizeof(double))));

#define LANES_INLINE static inline __attribute__((always_inline, unused))

LANES_INLINE lanes lanes_of(double x)
{
    return (lanes){0} + x;
}

LANES_INLINE lanes lanes_load(const double *address)
{
    lanes x;
    memcpy(&x, address, sizeof x);
    return x;
}

LANES_INLINE lanes lanes_select(lane_bits mask, lanes if_set, lanes if_clear)
{
    return (lanes)((mask & (lane_bits)if_set) | (~mask & (lane_bits)if_clear));
}

LANES_INLINE lanes lanes_abs(lanes x)
{
    return (lanes)((lane_bits)x & (UINT64_MAX >> 1));
}

/* Compilers turn these loops into single instructions. */
LANES_INLINE lanes lanes_max(lanes x, lanes y)
{
    for (int i = 0; i < LANES; i++) {
        x[i] = x[i] > y[i] ? x[i] : y[i];
    }
    return x;
}

LANES_INLINE lanes lanes_min(lanes x, lanes y)
{
    for (int i = 0; i < LANES; i++) {
        x[i] = x[i] < y[i] ? x[i] : y[i];
    }
    return x;
}

/* Adding this to a small number rounds it to an integer, which then sits in the low bits. */
#define ROUNDING_SHIFT 0x1.8p52

/* e^x = power (1 + fraction), for |x| <= 700. Returns the fraction. */
LANES_INLINE lanes lanes_exp_parts(lanes x, lanes *power)
{
    lanes shifted = x * 0x1.71547652b82fep0 + ROUNDING_SHIFT;
    lanes n = shifted - ROUNDING_SHIFT;
    lanes r = (x - n * 0x1.62e42fee00000p-1) - n * 0x1.a39ef35793c76p-33; /* x - n log 2 */
    *power = (lanes)(((lane_bits)shifted + 1023) << 52);
    /* Taylor's series to r^13, which is enough for |r| <= log(2) / 2. */
    lanes r2 = r * r;
    lanes r4 = r2 * r2;
    lanes low = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
    lanes middle = (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
    lanes high =
        (1. / 3628800 + r * (1. / 39916800)) + r2 * (1. / 479001600 + r * (1. / 6227020800));
    return r + r2 * (low + r4 * (middle + r4 * high));
}

/* log(z) / 2 for a normal z > 0. Where `trusted` is set and z is near 1, `excess` stands in for
 * z - 1. */
LANES_INLINE lanes lanes_half_log(lanes z, lanes excess, lane_bits trusted)
{
    /* z = 2^e m, with m between sqrt(1/2) and sqrt(2). */
    const uint64_t one = UINT64_C(0x3ff0000000000000);
    const uint64_t root_half = UINT64_C(0x3fe6a09e667f3bcd);
    lane_bits biased = ((lane_bits)z + (one - root_half)) >> 52;
    lanes m = (lanes)((lane_bits)z - (biased << 52) + one);
    lanes e = (lanes)(biased | (lane_bits)lanes_of(ROUNDING_SHIFT)) - (ROUNDING_SHIFT + 1023);
    lanes f = lanes_select((lane_bits)(e == 0) & trusted, excess, m - 1);
    /* log(1 + f) / 2 = atanh(r), to r^19. */
    lanes r = f / (2 + f);
    lanes q = r * r;
    lanes q2 = q * q;
    lanes q4 = q2 * q2;
    lanes low = (1. / 3 + q * (1. / 5)) + q2 * (1. / 7 + q * (1. / 9));
    lanes high = (1. / 11 + q * (1. / 13)) + q2 * (1. / 15 + q * (1. / 17)) + q4 * (1. / 19);
    return e * 0x1.62e42fefa39efp-2 + (r + r * q * (low + q4 * high));
}

#endif
