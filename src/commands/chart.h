/* The parts of a figure's record, whose keys are in docs/api.md. All that is shown is decided in
 * the library, so that gnuplot or a binding only draws. Names and titles are TeX from typeset.h. */
#ifndef ALPHACALC_COMMANDS_CHART_H
#define ALPHACALC_COMMANDS_CHART_H

#include "commands/command.h"
#include "commands/ticks.h"

/* As many curves as have a colour, a dash and a marker of their own. */
enum { MOST_CURVES = 8 };

/* In inches. Shrunk to one column of a paper, its text still has 7 points. */
#define USUAL_WIDTH 4.8
#define USUAL_HEIGHT 3.4

/* Starts the document's figure. --title and --size take the place of the arguments. */
record *chart_begin(const question *q, const char *kind, const char *title, double width,
                    double height);

/* The room of an axis that has this share of the figure's width or height. */
axis_room chart_room(const document *doc, bool is_upright, double share);

typedef struct {
    const char *label; /* our own words */
    interval limits;
    bool logarithmic, is_whole;
    interval ticked; /* the part that has ticks, if it is not the whole */
    double share;    /* as in chart_room(), if it is not 1 */
} chart_scale;

/* Adds the axis `key`, "x" or "y": without its ticks, or with them. */
record *chart_bare_axis(record *panel, const char *key, chart_scale scale);
void chart_axis(record *panel, const char *key, chart_scale scale);

/* A value that is not finite is a gap. */
void chart_points(record *into, const char *key, const double *values, size_t count);

/* Adds a curve to the list `series`, in the next style. */
record *chart_curve(record *series, const char *name, const double *x, const double *y,
                    size_t count);
void chart_band(record *panel, const char *name, const double *x, const double *low,
                const double *high, size_t count);
void chart_level(record *panel, double at, const char *label);

/* Widens `limits` to hold the values that are positive and can be drawn. */
interval chart_cover(interval limits, const double *values, size_t count);

#endif
