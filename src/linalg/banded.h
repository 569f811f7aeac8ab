/* The layout of a square matrix whose entries lie within `width` of the diagonal. */
#ifndef ALPHACALC_LINALG_BANDED_H
#define ALPHACALC_LINALG_BANDED_H

#include <stddef.h>

typedef struct {
    size_t size, width;
} banded;

static inline size_t banded_entries(banded shape)
{
    return shape.size * (2 * shape.width + 1);
}

static inline size_t banded_index(banded shape, size_t row, size_t column)
{
    return row * 2 * shape.width + shape.width + column;
}

/* Row i has the columns from banded_begin up to banded_end, and column i has those rows. */
static inline size_t banded_begin(banded shape, size_t i)
{
    return i > shape.width ? i - shape.width : 0;
}

static inline size_t banded_end(banded shape, size_t i)
{
    return i + shape.width < shape.size ? i + shape.width + 1 : shape.size;
}

#endif
