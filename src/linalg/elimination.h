/* Gaussian elimination of I - B for a nonnegative band matrix B, from the last state down. Only B
 * is stored, so nothing is subtracted but in the pivots, which the caller forms. The including file
 * first names the type of an entry `cell`, and gives add_row(y, factor, x, count). */
#ifndef ALPHACALC_LINALG_ELIMINATION_H
#define ALPHACALC_LINALG_ELIMINATION_H

#include "linalg/banded.h"

#include <stdbool.h>

/* Adds the paths through state k to the moves between earlier states. */
static inline void fold_state(banded shape, cell *cells, size_t k, cell pivot)
{
    const cell *eliminated = cells + banded_index(shape, k, 0);
    size_t start = banded_begin(shape, k);
    for (size_t i = start; i < k; i++) {
        cell *row = cells + banded_index(shape, i, 0);
        cell multiple = row[k] / pivot;
        if (multiple != 0) {
            add_row(row + start, multiple, eliminated + start, k - start);
        }
    }
}

/* After folding every state: overwrites r with the y of (I - B) y = r, or of y (I - B) = r. */
static inline void substitute(banded shape, const cell *cells, const cell *pivots, bool transposed,
                              cell *r)
{
    for (size_t k = shape.size - 1; k > 0; k--) {
        cell carried = r[k] / pivots[k];
        for (size_t i = banded_begin(shape, k); carried != 0 && i < k; i++) {
            r[i] +=
                cells[transposed ? banded_index(shape, k, i) : banded_index(shape, i, k)] * carried;
        }
    }
    for (size_t k = 0; k < shape.size; k++) {
        cell sum = r[k];
        for (size_t j = banded_begin(shape, k); j < k; j++) {
            sum += cells[transposed ? banded_index(shape, j, k) : banded_index(shape, k, j)] * r[j];
        }
        r[k] = sum / pivots[k];
    }
}

#endif
