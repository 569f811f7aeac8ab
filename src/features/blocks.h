/* A pass over the rows of a table, a block at a time, on several threads. The blocks and the order
 * in which they are summed depend on the table alone, so the result does too. */
#ifndef ALPHACALC_FEATURES_BLOCKS_H
#define ALPHACALC_FEATURES_BLOCKS_H

#include "linalg/dense.h"

typedef struct {
    matrix rows;
    int threads;

    /* `scratch` has `scratch_width` numbers for each row of the block. `share` is a square matrix
     * of `sum_size`, whose upper triangle is to be set. */
    void (*visit)(const void *context, matrix block, double *scratch, matrix share);
    const void *context;
    size_t scratch_width, sum_size;
} row_pass;

/* Sets the upper triangle of `sum` to that of all shares. False if memory runs out. */
bool row_pass_run(const row_pass *pass, double *sum);

#endif
