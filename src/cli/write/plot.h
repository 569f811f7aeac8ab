/* Figures, drawn by gnuplot. No text of the user's reaches its script. */
#ifndef ALPHACALC_CLI_WRITE_PLOT_H
#define ALPHACALC_CLI_WRITE_PLOT_H

#include "cli/console.h"

#include <stdbool.h>

enum { MOST_PLOT_POINTS = 250000, MOST_SERIES = 8 };

typedef struct {
    const char *name; /* an option's */
    const double *values;
    size_t count;
    bool logarithmic;
} plot_axis;

/* A height for each series, y and x, with x running fastest. NaN is a gap. */
typedef struct {
    plot_axis x, y; /* y has no values for curves */
    const char *series_names[MOST_SERIES];
    size_t series_count;
    const double *heights;
    const char *title;
} figure;

/* Checks, before any work is done, that the file's type is known and that it can be drawn. */
exit_code plot_check(const char *path);

/* Each replaces `path` whole, or leaves it alone. A tail index of 0 stands for an unstable point.
 */
exit_code plot_indices(const char *path, const figure *picture);
exit_code plot_phases(const char *path, const figure *picture);
exit_code plot_rates(const char *path, const figure *picture);

#endif
