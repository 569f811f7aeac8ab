/* The rate of SGD on any law of rows, from particles that set out from several directions. */
#ifndef ALPHACALC_PARTICLES_SAMPLED_RATE_H
#define ALPHACALC_PARTICLES_SAMPLED_RATE_H

#include "model/rate.h"
#include "particles/row_law.h"

/* Takes over `rows`, which may be NULL if memory ran out, as the result then is. The rate is a part
 * for envelope_open(), and has only `enclose`, `refine` and `destroy`. Its `enclose` is given
 * limits on the envelope, and replaces them by its own. */
rate *sampled_rate_new(const setting *run, row_law *rows, uint64_t seed);

#endif
