/* Loops over coordinates. */
#ifndef ALPHACALC_LINALG_VECTOR_H
#define ALPHACALC_LINALG_VECTOR_H

#include <stddef.h>

/* Compiles a static function for AVX2 as well; the loader picks the version. Its name must be
 * unique in the library, since clang gives the resolver external linkage. */
#ifdef __x86_64__
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

static inline double dot(const double *x, const double *y, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += x[i] * y[i];
    }
    return sum;
}

/* The sum of q x^2. */
static inline double weighted_square(const double *q, const double *x, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += q[i] * x[i] * x[i];
    }
    return sum;
}

/* y += factor x */
static inline void add_multiple(double *y, double factor, const double *x, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        y[i] += factor * x[i];
    }
}

static inline void rescale(double *x, double factor, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        x[i] *= factor;
    }
}

/* The first of `count` rising values that exceeds u, or else the last. */
static inline size_t first_above(const double *rising, size_t count, double u)
{
    size_t first = 0;
    while (count > 1) {
        size_t half = count / 2;
        first += rising[first + half - 1] <= u ? half : 0;
        count -= half;
    }
    return first;
}

#endif
