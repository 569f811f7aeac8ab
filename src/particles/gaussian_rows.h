/* Batches of Gaussian rows, each drawn from a law that is fitted to its particle. */
#ifndef ALPHACALC_PARTICLES_GAUSSIAN_ROWS_H
#define ALPHACALC_PARTICLES_GAUSSIAN_ROWS_H

#include "particles/row_law.h"

/* The covariance is `unit` times a falling spectrum, which is flat if it is NULL. Returns NULL if
 * memory runs out. */
row_law *gaussian_rows_new(const double *spectrum, size_t d, double unit, double b);

#endif
