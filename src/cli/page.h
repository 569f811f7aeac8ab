/* What lies around the panels of a figure: text, ticks, margins, and a legend below them, where it
 * can cover no curve. Lengths are in inches, from the lower left corner. */
#ifndef ALPHACALC_CLI_PAGE_H
#define ALPHACALC_CLI_PAGE_H

#include "cli/console.h"

#include <stdbool.h>
#include <stdio.h>

enum { MOST_ENTRIES = 16, STYLE_SIZE = 160 };

typedef struct {
    const char *tex;
    char style[STYLE_SIZE]; /* as after gnuplot's `with` */
    bool is_struck;         /* a line runs through its sample */
    double x;
    size_t row;
} legend_entry;

typedef struct {
    double left, right, bottom, top;
} frame;

typedef struct {
    FILE *script;
    const char *path;
    const alphacalc_record *figure;
    double width, height;
    double em; /* the size of the text */
    legend_entry legend[MOST_ENTRIES];
    size_t entries, legend_rows;
    frame room; /* for the panels */
} page;

static inline const alphacalc_field *get(const alphacalc_record *record, const char *key)
{
    return alphacalc_field_named(record, key);
}

static inline const alphacalc_record *item(const alphacalc_field *list, size_t index)
{
    return alphacalc_field_at(list->record, index)->record;
}

/* Adds an entry to the legend, unless its name is empty or there already. */
void page_list(page *paper, const char *tex, const char *style, bool is_struck);

/* Once the legend is complete: finds the size of the text and the margins, and sets the title. */
void page_begin(page *paper);

/* Prepares the next plot command for a panel in `box`. An axis that another panel explains has no
 * labels. `heading` may be NULL. */
void page_panel(const page *paper, frame box, const alphacalc_record *x, bool labels_x,
                const alphacalc_record *y, bool labels_y, const char *heading);

/* Ends a plot command, of which each item so far ends in a comma. */
void page_end_plot(const page *paper, bool with_legend);

#endif
