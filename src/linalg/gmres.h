/* The generalized minimal residual method of Saad and Schultz, for an operator without a matrix. */
#ifndef ALPHACALC_LINALG_GMRES_H
#define ALPHACALC_LINALG_GMRES_H

#include <stddef.h>

enum { GMRES_STEPS = 80 };

typedef struct {
    size_t size;
    void (*apply)(void *context, const double *x, double *y);
    void *context;
} linear_map;

/* One round of up to GMRES_STEPS, from 0, which ends early once the residual's length is below
 * `goal`. `basis` has room for GMRES_STEPS + 1 vectors, and the first is the right side. Needs
 * dense_load(). */
void gmres(const linear_map *map, double goal, double *basis, double *solution);

#endif
