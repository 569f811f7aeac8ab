/* Independent random streams from one 64-bit seed. */
#ifndef ALPHACALC_CORE_RANDOM_H
#define ALPHACALC_CORE_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stdint.h>

/* A generator that lives where its owner puts it, because gsl_rng_alloc aborts when memory runs
 * out. It points into itself: start it where it will stay. */
typedef struct {
    gsl_rng generator;
    unsigned long state[626];
} random_stream;

/* A seed that is unrelated to `seed` and to those of other indices. */
uint64_t random_derive(uint64_t seed, uint64_t index);

/* Starts stream number `index` of `seed`, and returns its generator. */
gsl_rng *random_start(random_stream *stream, uint64_t seed, uint64_t index);

/* The same with L'Ecuyer's Tausworthe generator, for work in which the draws are a large part. */
gsl_rng *random_start_quick(random_stream *stream, uint64_t seed, uint64_t index);

/* gsl_ran_binomial(), which is itself too wide for trials in the hundreds of millions. */
unsigned random_binomial(gsl_rng *generator, double chance, unsigned trials);

#endif
