/* Tools for laying nodes along a line with a double-exponential map. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_LINE_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_LINE_H

#include "models/isotropic/step/kernel.h"
#include "models/isotropic/step/lanes.h"

#include <stdlib.h>

/* No integrand within the limits needs a hundredth of this. */
enum { MOST_NODES_ON_A_LINE = 200000 };

enum { IN_A_LINE = 8 }; /* doubles in a cache line */

/* Points each field at room for `count` values or more. Earlier values are lost. */
static inline bool reserve(line_space *space, size_t count, double **const *fields,
                           size_t field_count)
{
    if (count > space->capacity) {
        free(space->memory);
        /* An odd number of cache lines each, or the fields would compete for the same ones. */
        space->capacity = ((count / IN_A_LINE + 1) | 1) * IN_A_LINE;
        space->memory = count <= MOST_NODES_ON_A_LINE
                            ? malloc((field_count * space->capacity + IN_A_LINE) * sizeof(double))
                            : NULL;
    }
    if (!space->memory) {
        space->capacity = 0;
        return false;
    }
    double *aligned = space->memory + -((uintptr_t)space->memory / sizeof(double)) % IN_A_LINE;
    for (size_t i = 0; i < field_count; i++) {
        *fields[i] = aligned + i * space->capacity;
    }
    return true;
}

/* log x to within 0.06, from the bits of x. */
LANES_INLINE lanes rough_log(lanes x)
{
    lanes high_bits = (lanes)((lane_bits)x >> 12 | (lane_bits)lanes_of(0x1p52)) - 0x1p52;
    return M_LN2 * (high_bits * 0x1p-40 - 1023);
}

/* e^x and e^x - 1, both to a rounding or two. */
LANES_INLINE lanes exp_and_excess(lanes x, lanes *excess)
{
    lanes power;
    x = lanes_min(lanes_max(x, lanes_of(-MOST_EXPONENT)), lanes_of(MOST_EXPONENT));
    lanes fraction = lanes_exp_parts(x, &power);
    *excess = (power - 1) + power * fraction;
    return power + power * fraction;
}

/* The weight of that log, or 0 if it is negligible. */
LANES_INLINE lanes weight_of(lanes log_weight)
{
    lanes excess;
    lanes weight = exp_and_excess(log_weight, &excess);
    return lanes_select((lane_bits)(log_weight > -MOST_EXPONENT), weight, lanes_of(0));
}

/* How much further a map takes the nodes at a distance x into its tail. Adds to their stretch. */
LANES_INLINE lanes displacement(de_map tail, lanes x, lanes *stretch)
{
    lanes excess = {0};
    if (tail.strength > 0) {
        *stretch += tail.strength * exp_and_excess(x * (1 / tail.scale), &excess);
    }
    return tail.strength * tail.scale * excess;
}

#endif
