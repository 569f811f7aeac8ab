/* Batches from one block of a table, drawn from a mixture of tilted laws of rows. */
#ifndef ALPHACALC_MODELS_TABLE_TABLE_ROWS_H
#define ALPHACALC_MODELS_TABLE_TABLE_ROWS_H

#include "models/table/blocks.h"
#include "particles/row_law.h"

/* `is_whole` if the table has no other block. NULL if memory runs out. */
row_law *table_rows_new(const setting *run, const block *part, bool is_whole);

#endif
