/* The exact rate of blocks whose rows are parallel. Without momentum each is a scalar recursion,
 * and h(s) is a sum over the multinomial law of its batch. */
#ifndef ALPHACALC_MODELS_TABLE_SCALAR_RATE_H
#define ALPHACALC_MODELS_TABLE_SCALAR_RATE_H

#include "model/rate.h"
#include "models/table/blocks.h"

/* Whether a block is such a line, and its sums are short enough. */
bool scalar_rate_takes(const setting *run, const block *line);

/* The largest rate of those blocks that it takes. NULL if memory runs out. */
rate *scalar_rate_new(const setting *run, const partition *table, bool is_light);

#endif
