/* The vector code of the tuned quadrature: lays a tensor grid of nodes (X, Y), and sums over it. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_KERNEL_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_KERNEL_H

#include "models/isotropic/step/expansion.h"
#include "models/isotropic/step/layout.h"

#include <stddef.h>

/* Arrays of `capacity` doubles each, in one block. */
typedef struct {
    double *memory;
    size_t capacity;
} line_space;

enum { GAUSS_NODES = 8 };

/* Gauss's rule for y = Y / k. */
typedef struct {
    double k;
    size_t count;                                   /* 0 if it has not been made */
    double ratio[GAUSS_NODES], offset[GAUSS_NODES]; /* y, and y - 1 */
    double weight[GAUSS_NODES], log_weight[GAUSS_NODES];
    double norm; /* the mean square of the monic polynomial with these zeros */
} gauss_rule;

/* What is reused from one piece to the next. Starts as zero. */
typedef struct {
    line_space rows, columns;
    gauss_rule gauss;
} grid_space;

void grid_space_free(grid_space *space);

typedef struct {
    size_t row_count;
    double x_frequency, y_frequency; /* 2 pi over each mesh, or 0 if there is none */
    double x_needed;                 /* the frequency that the shape alone needs */
    double last_log_ratio;           /* log(X / b) of the last row */
} grid_shape;

/* A sum over the nodes, with what its error is judged by. */
typedef struct {
    double by_parity[2][2]; /* over even or odd rows, and even or odd columns */
    double magnitude;       /* of the absolute values */
    double score;           /* of the terms times (X + Y - b - k) / 2: its derivative by log t */
} node_sum;

/* With L = log Z / 2 and weights w, rows that are summed minus one add w (e^(sL) - 1) to `main` and
 * w L to `rho`. Other rows add w e^(sL) to `main`. All add w e^(sL) L^n to `moments`. */
typedef struct {
    node_sum main, rho;
    double moments[EXPANSION_ORDER + 1];
    double reach; /* the largest |L| */
    grid_shape shape;
} grid_sums;

/* Sums one piece, where log(X / b) is above `least_log_ratio`. False if memory runs out. */
typedef bool grid_kernel(const layout *plan, const piece *part, double least_log_ratio,
                         grid_space *space, grid_sums *sums);

/* One source, compiled for each instruction set. The last two exist on x86-64 only. */
grid_kernel sum_grid_plain, sum_grid_avx2, sum_grid_avx512;

/* The widest that this processor runs. */
grid_kernel *best_kernel(void);

#endif
