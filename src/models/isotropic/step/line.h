/* Tools for laying nodes along a line with a double-exponential map. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_LINE_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_LINE_H

#include "models/isotropic/step/layout.h"

#include <stdlib.h>

/* No integrand within the limits needs a hundredth of this. */
enum { MOST_NODES_ON_A_LINE = 100000 };

/* `memory` with room for `count` items, or NULL with `memory` freed. */
static inline void *reserve(void *memory, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity) {
        return memory;
    }
    *capacity = count < 64 ? 128 : 2 * count;
    void *grown = count <= MOST_NODES_ON_A_LINE ? realloc(memory, *capacity * size) : NULL;
    if (!grown) {
        free(memory);
        *capacity = 0;
    }
    return grown;
}

/* Walks along such a line in equal steps. e^(x / scale) - 1 follows a recurrence. */
typedef struct {
    double strength, reach, step, excess;
} de_walk;

static inline de_walk start_walk(de_map tail, double step_into_tail)
{
    double step = tail.strength > 0 ? expm1(step_into_tail / tail.scale) : 0;
    return (de_walk){tail.strength, tail.strength * tail.scale, step, 0};
}

static inline void advance(de_walk *walk)
{
    walk->excess += walk->step * (1 + walk->excess);
}

static inline double displacement(const de_walk *walk)
{
    return walk->reach * walk->excess;
}

static inline double stretch(const de_walk *walk)
{
    return walk->strength * (1 + walk->excess);
}

/* e^x and e^x - 1, both to a rounding or two. */
static inline double exp_and_excess(double x, double *excess)
{
    if (fabs(x) < 0.5) {
        *excess = expm1(x);
        return 1 + *excess;
    }
    double power = exp(x);
    *excess = power - 1;
    return power;
}

#endif
