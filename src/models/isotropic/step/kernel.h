/* The inner loop of the tuned quadrature: sums over a tensor grid of nodes (X, Y). */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_KERNEL_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_KERNEL_H

#include "models/isotropic/step/expansion.h"

#include <stddef.h>

/* A row may read this many columns past its last, so they must exist. */
enum { MOST_LANES = 8 };

/* One X. Along it, Z = a + c (Y / k) and Z - 1 = excess + c (Y / k - 1). */
typedef struct {
    double a, c, excess;
    double weight;     /* if `minus_one` the weight itself, else its log */
    double score;      /* (X - b) / 2 */
    size_t first, end; /* its columns; `first` is even */
    bool minus_one;
} grid_row;

typedef struct {
    const grid_row *rows;
    size_t row_count;
    const double *ratio, *offset; /* Y / k, and Y / k - 1, of each column */
    const double *weight, *log_weight;
    double half_k;
} node_grid;

/* A sum over the nodes, with what its error is judged by. */
typedef struct {
    double by_parity[2][2]; /* over even or odd rows, and even or odd columns */
    double magnitude;       /* of the absolute values */
    double score;           /* of the terms times (X + Y - b - k) / 2: its derivative by log t */
} node_sum;

/* With L = log Z / 2 and weights w, `minus_one` rows add w (e^(sL) - 1) to `main` and w L to `rho`.
 * Other rows add w e^(sL) to `main`. All add w e^(sL) L^n to `moments`. */
typedef struct {
    node_sum main, rho;
    double moments[EXPANSION_ORDER + 1];
    double reach; /* the largest |L| */
} grid_sums;

typedef void grid_kernel(const node_grid *grid, double s, grid_sums *sums);

/* One source, compiled for each instruction set. The last two exist on x86-64 only. */
grid_kernel sum_grid_plain, sum_grid_avx2, sum_grid_avx512;

/* The widest that this processor runs. */
grid_kernel *best_kernel(void);

#endif
