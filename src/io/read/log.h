/* Which column of a training log holds what. */
#ifndef ALPHACALC_IO_READ_LOG_H
#define ALPHACALC_IO_READ_LOG_H

#include "io/read/buffer.h"
#include "io/read/table.h"

/* Each may be NO_COLUMN; `step` is so if the list is written across. */
typedef struct {
    size_t step, count, epoch, momentum;
    bool count_is_doubtful; /* its name alone chose it, and often means something else */
    byte_buffer rivals;     /* as size_t, all the columns that could be `step`; to be freed */
} log_columns;

bool log_find_columns(log_columns *columns, const input_table *table);

/* Whether the row leaves no choice among the rivals, as each is empty or repeats the stepsizes. */
bool log_rivals_agree(const log_columns *columns, const input_table *table);

bool log_names_momentum(const input_table *table, size_t column);

#endif
