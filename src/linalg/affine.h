/* The map y -> yB + c of a row vector, where B >= 0 has an entry for each move of a chain. */
#ifndef ALPHACALC_LINALG_AFFINE_H
#define ALPHACALC_LINALG_AFFINE_H

#include "alphacalc/alphacalc.h"
#include "linalg/chain.h"

typedef struct {
    const chain *moves;
    const long double *weights; /* the entries of B */
    const long double *offset;  /* c */
} affine_map;

/* Returns OK, NO_MEMORY, or NONE if the spectral radius of B is not below 1. */
alphacalc_status affine_fixed_point(const affine_map *map, long double *y);

/* Applies the map `times` times to y, which may overflow. False if memory runs out. */
bool affine_repeat(const affine_map *map, double times, long double *y);

/* The number of products that takes. */
double affine_repeat_cost(const chain *moves, double times);

#endif
