/* The law of a batch's mean curvature. In one dimension a step multiplies x by 1 - eta times that.
 */
#ifndef ALPHACALC_SCALAR_BATCH_LAW_H
#define ALPHACALC_SCALAR_BATCH_LAW_H

#include <stdbool.h>
#include <stddef.h>

/* A curvature that one draw can have. */
typedef struct {
    double curvature, chance;
} draw_kind;

typedef struct {
    double curvature;
    double size; /* the mean of the draws' sizes, to which the curvature's rounding is relative */
    double log_chance;
} atom;

typedef struct {
    atom *atoms;
    size_t count;
    double chance_rounding; /* relative, beside that of log_chance itself */
} batch_law;

/* The ways to share b draws among so many kinds. */
double batch_law_count(size_t kinds, double b);

/* Lists them, in `atoms` that have room for that. False if memory runs out. */
bool batch_law_list(batch_law *law, const draw_kind *kinds, size_t count, double b);

#endif
