/* Where an axis has its ticks, and what they say. */
#ifndef ALPHACALC_COMMANDS_TICKS_H
#define ALPHACALC_COMMANDS_TICKS_H

#include "core/record.h"

typedef struct {
    double inches;
    bool is_upright; /* so the length of a label does not matter */
} axis_room;

/* Each adds `ticks` and `minor` to the record of an axis. */
void add_linear_ticks(record *axis, interval span, bool is_whole, axis_room room);
void add_log_ticks(record *axis, interval span, bool is_whole, axis_room room);

/* For an axis with a cell for each of the rising `values`. */
void add_cell_ticks(record *axis, const double *values, size_t count, axis_room room);

#endif
