/* The map y -> yB + c of a row vector, where B >= 0 has an entry for each move of a chain. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_BOUNDS_LINEAR_H
#define ALPHACALC_MODELS_ISOTROPIC_BOUNDS_LINEAR_H

#include "alphacalc/alphacalc.h"
#include "linalg/chain.h"

typedef struct {
    const chain *moves;
    const long double *weights; /* the entries of B */
    const long double *offset;  /* c */
} linear_map;

/* Returns OK, NO_MEMORY, or NONE if the spectral radius of B is not below 1. */
alphacalc_status linear_fixed_point(const linear_map *map, long double *y);

/* Applies the map `times` times to y, which may overflow. False if memory runs out. */
bool linear_repeat(const linear_map *map, double times, long double *y);

/* The number of products that takes. */
double linear_repeat_cost(const chain *moves, double times);

#endif
