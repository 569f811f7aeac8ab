/* The sums over the rows of a batch, on which sampling a table spends most of its time. */
#ifndef ALPHACALC_MODELS_TABLE_BATCH_SUMS_H
#define ALPHACALC_MODELS_TABLE_BATCH_SUMS_H

#include <stddef.h>

typedef struct {
    const double *entries;
    double times;
} drawn_row;

/* With c = a . x for a row a. */
typedef struct {
    size_t dimension;
    const double *x, *q, *m;
    double pull;          /* the mean of c m . a */
    double *h;            /* the sum of c a */
    double along, across; /* the sums of (c m . a - pull)^2, and of c^2 q . a^2 */
} batch_sums;

void batch_sums_add(batch_sums *sums, const drawn_row *rows, size_t count);

#endif
