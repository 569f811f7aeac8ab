/* The directions of a table on which the moment could rest: its axes, and its long rows. */
#ifndef ALPHACALC_MODELS_TABLE_CANDIDATES_H
#define ALPHACALC_MODELS_TABLE_CANDIDATES_H

#include "models/table/blocks.h"
#include "particles/row_law.h"

/* In the order that row_law asks for, to be freed by the caller; NULL if memory runs out. `scratch`
 * has a number for each row. */
candidate *list_candidates(const distinct_row *rows, size_t count, size_t d, double *scratch,
                           size_t *listed);

#endif
