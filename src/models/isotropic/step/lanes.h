/* Arithmetic on a vector of LANES doubles, which the build defines.
 *
 * exp and log are written out because the kernel needs both e^x and e^x - 1, and log Z from
 * whichever of Z and Z - 1 has the digits: each pair costs one polynomial here and two calls in a
 * library. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_LANES_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_LANES_H

#include "core/numeric.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifndef LANES
#define LANES 2
#endif

typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t lane_bits __attribute__((vector_size(LANES * sizeof(double))));

typedef double lanes_in_array __attribute__((vector_size(sizeof(lanes)), aligned(sizeof(double))));

#define LANES_INLINE static inline __attribute__((always_inline, unused))

LANES_INLINE lanes lanes_of(double x)
{
    return x - (lanes){0};
}

LANES_INLINE lanes lanes_load(const double *address)
{
    lanes x;
    memcpy(&x, address, sizeof x);
    return x;
}

LANES_INLINE void lanes_store(double *address, lanes x)
{
    *(lanes_in_array *)address = x;
}

/* first, first + 1, ... */
LANES_INLINE lanes lanes_from(double first)
{
    static const double steps[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return first + lanes_load(steps);
}

LANES_INLINE lanes lanes_select(lane_bits mask, lanes if_set, lanes if_clear)
{
    return (lanes)((mask & (lane_bits)if_set) | (~mask & (lane_bits)if_clear));
}

LANES_INLINE lanes lanes_abs(lanes x)
{
    return (lanes)((lane_bits)x & (UINT64_MAX >> 1));
}

/* C has no operator for these three, and gcc often leaves their loops scalar. */
#if LANES == 8 && defined(__AVX512F__)
#define INTRINSIC(name) _mm512_##name##_pd
#elif LANES == 4 && defined(__AVX__)
#define INTRINSIC(name) _mm256_##name##_pd
#elif LANES == 2 && defined(__SSE2__)
#define INTRINSIC(name) _mm_##name##_pd
#endif

#ifdef INTRINSIC
#include <immintrin.h>
#define lanes_max(x, y) ((lanes)INTRINSIC(max)(x, y))
#define lanes_min(x, y) ((lanes)INTRINSIC(min)(x, y))
#define lanes_sqrt(x) ((lanes)INTRINSIC(sqrt)(x))
#else
LANES_INLINE lanes lanes_max(lanes x, lanes y)
{
    return lanes_select((lane_bits)(x > y), x, y);
}

LANES_INLINE lanes lanes_min(lanes x, lanes y)
{
    return lanes_select((lane_bits)(x < y), x, y);
}

LANES_INLINE lanes lanes_sqrt(lanes x)
{
    for (int i = 0; i < LANES; i++) {
        x[i] = sqrt(x[i]);
    }
    return x;
}
#endif

LANES_INLINE bool lanes_any(lane_bits mask)
{
    uint64_t all = 0;
    for (int lane = 0; lane < LANES; lane++) {
        all |= mask[lane];
    }
    return all != 0;
}

LANES_INLINE double lanes_sum(lanes x)
{
    for (int half = LANES / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; i++) {
            x[i] += x[i + half];
        }
    }
    return x[0];
}

LANES_INLINE double lanes_greatest(lanes x)
{
    double top = x[0];
    for (int i = 1; i < LANES; i++) {
        top = larger(top, x[i]);
    }
    return top;
}

/* Adding this to a small number rounds it to an integer, which then sits in the low bits. */
#define ROUNDING_SHIFT 0x1.8p52

/* e^x = power e^(x - n log 2), for |x| <= 700 and power = 2^n. Returns the nearest such n. */
LANES_INLINE lanes lanes_exp_split(lanes x, lanes *power)
{
    const double shift = ROUNDING_SHIFT + 1023; /* with the bias of an exponent */
    lanes shifted = x * M_LOG2E + shift;
    *power = (lanes)((lane_bits)shifted << 52);
    return shifted - shift;
}

/* e^r - 1 for |r| <= log(2) / 2. The polynomial meets (e^r - 1 - r) / r^2 at 10 Chebyshev nodes,
 * and is off by 0.3 roundings. */
LANES_INLINE lanes lanes_small_expm1(lanes r)
{
    lanes r2 = r * r;
    lanes even = 0x1.a019b90d2ae7ap-16 + r2 * 0x1.289185613a3d6p-22;
    lanes odd = 0x1.71de0dae63bb3p-19 + r2 * 0x1.af38a9b0ec855p-26;
    even = 0x1.0000000000001p-1 +
           r2 * (0x1.5555555553d63p-5 + r2 * (0x1.6c16c1788bd90p-10 + r2 * even));
    odd = 0x1.5555555555556p-3 +
          r2 * (0x1.11111111109b3p-7 + r2 * (0x1.a01a01a7c41d5p-13 + r2 * odd));
    return r + r2 * (even + r * odd);
}

/* e^x = power (1 + fraction), for |x| <= 700. Returns the fraction. */
LANES_INLINE lanes lanes_exp_parts(lanes x, lanes *power)
{
    lanes n = lanes_exp_split(x, power);
    return lanes_small_expm1((x - n * 0x1.62e42fee00000p-1) - n * 0x1.a39ef35793c76p-33);
}

/* log(z) / 2 = n log(2) / 2 + atanh(r), for a normal z > 0. Returns r. Where `trusted` is set and z
 * is near 1, `excess` stands in for z - 1. */
LANES_INLINE lanes lanes_log_split(lanes z, lanes excess, lane_bits trusted, lanes *n)
{
    /* z / 2^n lies between sqrt(1/2) and sqrt(2). */
    const uint64_t one = UINT64_C(0x3ff0000000000000);
    const uint64_t root_half = UINT64_C(0x3fe6a09e667f3bcd);
    lane_bits raised = (lane_bits)z + (one - root_half);
    lanes power = (lanes)(raised & UINT64_MAX << 52);
    *n = (lanes)(raised >> 52 | (lane_bits)lanes_of(ROUNDING_SHIFT)) - (ROUNDING_SHIFT + 1023);
    lane_bits stands_in = (lane_bits)(power == (lanes)(trusted & one));
    return lanes_select(stands_in, excess, z - power) / (z + power);
}

/* atanh(r) for |r| <= 3 - sqrt(8). The polynomial meets (atanh(r) - r) / r^3 at 7 Chebyshev nodes
 * of r^2, and is off by 0.04 roundings. */
LANES_INLINE lanes lanes_small_atanh(lanes r)
{
    lanes q = r * r;
    lanes q2 = q * q;
    lanes even =
        0x1.5555555555558p-2 +
        q2 * (0x1.2492492df281ap-3 + q2 * (0x1.7462b51cb66b1p-4 + q2 * 0x1.2b5900de53b32p-4));
    lanes odd = 0x1.99999999952d7p-3 + q2 * (0x1.c71c62e3f11e6p-4 + q2 * 0x1.39fe51a7c18f9p-4);
    return r + r * q * (even + q * odd);
}

LANES_INLINE lanes lanes_half_log(lanes z, lanes excess, lane_bits trusted)
{
    lanes n;
    lanes r = lanes_log_split(z, excess, trusted, &n);
    return n * (M_LN2 / 2) + lanes_small_atanh(r);
}

LANES_INLINE lanes lanes_log(lanes z)
{
    return 2 * lanes_half_log(z, z, (lane_bits){0});
}

/* log1p_minus_x in each lane. */
LANES_INLINE lanes lanes_log1p_minus_x(lanes x, lanes log1p_x)
{
    lanes r = x / (2 + x);
    lanes q = r * r;
    lanes tail = 1. / 9 + q * (1. / 11 + q * (1. / 13));
    lanes series = r * (2 * q * (1. / 3 + q * (1. / 5 + q * (1. / 7 + q * tail))) - x);
    return lanes_select((lane_bits)(lanes_abs(x) > LOG_SERIES_REACH), log1p_x - x, series);
}

#endif
