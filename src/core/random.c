#include "core/random.h"

#include <gsl/gsl_randist.h>

#include <assert.h>

/* The finalizer of SplitMix64 (Steele, Lea and Flood): a bijection that spreads every bit. */
static uint64_t mix(uint64_t x)
{
    x += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

uint64_t random_derive(uint64_t seed, uint64_t index)
{
    return mix(mix(seed) + index);
}

static gsl_rng *start(random_stream *stream, const gsl_rng_type *type, uint64_t seed,
                      uint64_t index)
{
    assert(type->size <= sizeof stream->state);
    stream->generator = (gsl_rng){.type = type, .state = stream->state};
    /* GSL keeps only 32 bits of a seed, and takes 0 for 4357. */
    gsl_rng_set(&stream->generator, 1 + random_derive(seed, index) % UINT32_MAX);
    return &stream->generator;
}

gsl_rng *random_start(random_stream *stream, uint64_t seed, uint64_t index)
{
    return start(stream, gsl_rng_mt19937, seed, index);
}

gsl_rng *random_start_quick(random_stream *stream, uint64_t seed, uint64_t index)
{
    return start(stream, gsl_rng_taus2, seed, index);
}

unsigned random_binomial(gsl_rng *generator, double chance, unsigned trials)
{
    /* GSL squares a variate's distance from the mode in an int. With so many trials, that overflows
     * only past 9 standard deviations. */
    enum { MOST_TRIALS = 100000000 };
    unsigned successes = 0;
    for (; trials > MOST_TRIALS; trials -= MOST_TRIALS) {
        successes += gsl_ran_binomial(generator, chance, MOST_TRIALS);
    }
    return successes + gsl_ran_binomial(generator, chance, trials);
}
