/* A table's distinct rows, in blocks that are orthogonal to each other. SGD moves the span of each
 * block on its own, so the table's rate is the largest of theirs. */
#ifndef ALPHACALC_MODELS_TABLE_BLOCKS_H
#define ALPHACALC_MODELS_TABLE_BLOCKS_H

#include "features/features.h"

/* It stands for a row and its negative, which act alike. */
typedef struct {
    const double *entries;
    double length; /* |a|^2 */
    double chance; /* of being drawn */
} distinct_row;

typedef struct {
    const distinct_row *rows;
    size_t count;
    double absence; /* the chance that a row of the table is not among them */
    bool is_line;   /* the rows are parallel */
} block;

typedef struct {
    distinct_row *rows; /* block after block, without the rows of zeros */
    block *blocks;
    size_t count;
} partition;

/* False if memory runs out. It is then still safe to free. */
bool partition_init(partition *self, const features *table);
void partition_free(partition *self);

#endif
