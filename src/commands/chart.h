/* The record of a figure whose curves have points of their own, with the keys of docs/api.md. */
#ifndef ALPHACALC_COMMANDS_CHART_H
#define ALPHACALC_COMMANDS_CHART_H

#include "core/record.h"

/* Starts the document's figure, of the kind `curves`. */
record *chart_begin(document *doc, const char *title);

/* Adds the axis `key`, as "x" or "y". */
record *chart_axis(record *panel, const char *key, const char *label, bool logarithmic,
                   interval limits);

/* A value that is not finite is a gap. */
void chart_curve(record *series, const char *name, const double *x, const double *y, size_t count);
void chart_band(record *panel, const char *name, const double *x, const double *low,
                const double *high, size_t count);

/* Widens `limits` to hold the values that are positive and can be drawn. */
interval chart_cover(interval limits, const double *values, size_t count);

#endif
