/* The record that describes a figure, whose keys are in docs/api.md. What to show is decided here,
 * so that gnuplot or a binding only draws. */
#ifndef ALPHACALC_COMMANDS_FIGURE_H
#define ALPHACALC_COMMANDS_FIGURE_H

#include "commands/grid.h"

typedef struct {
    const axis *x;
    const axis *y;      /* NULL for curves; else it is a phase diagram */
    const axis *series; /* of words; or NULL for one, called `name` */
    const char *name, *title;
    bool of_indices; /* the heights are as index_of() gives them; else they are rates */
    double *heights; /* for each series, y and x, with x running fastest */
} figure;

void add_figure(document *doc, const figure *plan);

#endif
