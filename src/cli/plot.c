#include "cli/plot.h"

#include "cli/gnuplot.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes serve for print. */
static const char *const colours[] = {"#000000", "#0072b2", "#d55e00", "#009e73",
                                      "#cc79a7", "#e69f00", "#56b4e9", "#999999"};
static const char *const dashes[] = {"solid",      "(12,5)", "solid", "(3,4)",
                                     "(12,4,3,4)", "solid",  "(6,4)", "(2,6)"};

/* Grey for unstable, and then from heavy to light. */
static const char *const phase_colours[] = {"#e4e4e4", "#b2182b", "#ef8a62",
                                            "#c3dcec", "#67a9cf", "#2166ac"};

/* A curve with no more points than this shows them. */
enum { FEW_POINTS = 20 };

static const alphacalc_field *get(const alphacalc_record *record, const char *key)
{
    return alphacalc_field_named(record, key);
}

static const alphacalc_record *item(const alphacalc_field *list, size_t index)
{
    return alphacalc_field_at(list->record, index)->record;
}

/* Within single quotes gnuplot runs nothing, and a doubled quote is a quote. */
static void put_quoted(FILE *script, const char *before, const char *text, const char *after)
{
    fprintf(script, "%s'", before);
    for (; *text; text++) {
        fputs(*text == '\'' ? "'" : "", script);
        putc(iscntrl((unsigned char)*text) ? ' ' : *text, script);
    }
    fprintf(script, "'%s", after);
}

static void set_axis(FILE *script, const alphacalc_record *figure, const char *letter)
{
    const alphacalc_record *axis = get(figure, letter)->record;
    fprintf(script, "set %slabel ", letter);
    put_quoted(script, "", get(axis, "label")->text, "\n");
    if (get(axis, "log")->number != 0) {
        fprintf(script, "set logscale %s\nset format %s '%%g'\n", letter, letter);
    }
    fprintf(script, "set %srange [%.15g:%.15g]\n", letter, get(axis, "low")->number,
            get(axis, "high")->number);
    const alphacalc_field *ticks = get(axis, "ticks");
    for (size_t i = 0; ticks && i < ticks->count; i++) {
        fprintf(script, "set %stics %s", letter, i ? "add " : "");
        put_quoted(script, "(", get(item(ticks, i), "label")->text, "");
        fprintf(script, " %.15g)\n", get(item(ticks, i), "at")->number);
    }
}

static void put_block(FILE *script, const char *name, size_t index, const alphacalc_record *curve,
                      const char *first, const char *second)
{
    const alphacalc_field *x = get(curve, "x");
    fprintf(script, "$%s%zu << END\n", name, index);
    for (size_t i = 0; i < x->count; i++) {
        fprintf(script, "%.15g %.15g %.15g\n", x->values[i], get(curve, first)->values[i],
                get(curve, second)->values[i]);
    }
    fputs("END\n", script);
}

static void put_panel(FILE *script, const alphacalc_record *panel, const char *name)
{
    const alphacalc_field *all = get(panel, "series");
    const alphacalc_field *band = get(panel, "band");
    const alphacalc_field *level = get(panel, "level");
    for (size_t series = 0; series < all->count; series++) {
        put_block(script, name, series, item(all, series), "y", "y");
    }
    if (band) {
        put_block(script, "band", 0, band->record, "low", "high");
        put_quoted(script, "plot $band0 using 1:2:3 with filledcurves lc '#c3dcec' title ",
                   get(band->record, "name")->text, ", ");
    }
    for (size_t series = 0; series < all->count; series++) {
        fprintf(script, "%s$%s%zu with %s lw 2 lc '%s' dt %s",
                series ? ", "
                : band ? ""
                       : "plot ",
                name, series,
                get(item(all, series), "x")->count <= FEW_POINTS ? "linespoints pt 7 ps 0.5"
                                                                 : "lines",
                colours[series % LENGTH(colours)], dashes[series % LENGTH(dashes)]);
        put_quoted(script, " title ", get(item(all, series), "name")->text, "");
    }
    if (level) {
        fprintf(script, ", %.15e with lines lw 1 lc '#777777' dt (5,5)",
                get(level->record, "at")->number);
        put_quoted(script, " title ", get(level->record, "label")->text, "");
    }
    fputs("\n", script);
}

static void put_curves(FILE *script, const alphacalc_record *figure)
{
    const alphacalc_field *below = get(figure, "below");
    put_quoted(script, "set title ", get(figure, "title")->text,
               "\nset border 3\nset grid lc '#e8e8e8' lt 1 lw 0.6\n"
               "set key outside right top samplen 2.5 spacing 1.3 Left reverse\n");
    if (!below) {
        put_panel(script, figure, "series");
        return;
    }
    fputs("set multiplot\nset lmargin at screen 0.16\nset rmargin at screen 0.78\n"
          "set bmargin at screen 0.36\nunset xlabel\nset format x ''\n",
          script);
    put_panel(script, figure, "series");
    fputs("set tmargin at screen 0.31\nset bmargin at screen 0.12\nunset title\nunset key\n"
          "unset logscale\nset format xy\n",
          script);
    set_axis(script, figure, "x");
    set_axis(script, below->record, "y");
    fprintf(script, "set ytics %.0e\n", get(get(below->record, "y")->record, "high")->number / 2.5);
    put_panel(script, below->record, "below");
    fputs("unset multiplot\n", script);
}

/* One box for each run of cells in the same phase. */
static void put_boxes(FILE *script, const alphacalc_field *cells, size_t width)
{
    for (size_t start = 0, end = 1; start < cells->count; start = end++) {
        while (end % width != 0 && cells->values[end] == cells->values[start]) {
            end++;
        }
        size_t row = start / width;
        double left = (double)(start % width) - 0.5;
        fprintf(script, "%.1f %.1f %.1f %.1f %g\n", left, left + (double)(end - start),
                (double)row - 0.5, (double)row + 0.5,
                isnan(cells->values[start]) ? -1 : cells->values[start]);
    }
}

static void put_phases(FILE *script, const alphacalc_record *figure, size_t down, size_t across)
{
    const alphacalc_field *phases = get(figure, "phases");
    const alphacalc_field *panels = get(figure, "series");
    fprintf(script,
            "set style fill solid border\nset cbrange [-0.5:%zu.5]\nset palette maxcolors %zu\n"
            "set cbtics scale 0\nset palette defined (",
            phases->count - 1, phases->count);
    for (size_t i = 0; i < phases->count; i++) {
        fprintf(script, "%zu '%s'%s", i, phase_colours[i % LENGTH(phase_colours)],
                i + 1 < phases->count ? ", " : ")\n");
    }
    for (size_t i = 0; i < phases->count; i++) {
        put_quoted(script, i ? "set cbtics add (" : "set cbtics (",
                   alphacalc_field_at(phases->record, i)->text, "");
        fprintf(script, " %zu)\n", i);
    }
    for (size_t i = 0; i < panels->count; i++) {
        fprintf(script, "$panel%zu << END\n", i);
        put_boxes(script, get(item(panels, i), "cells"),
                  get(get(figure, "x")->record, "values")->count);
        fputs("END\n", script);
    }
    fprintf(script, "set rmargin 6\nset multiplot layout %zu,%zu", down, across);
    put_quoted(script, " title ", get(figure, "title")->text, "\n");
    for (size_t i = 0; i < panels->count; i++) {
        put_quoted(script, "set title ", get(item(panels, i), "name")->text, " offset 0,-0.7\n");
        fprintf(script,
                "plot $panel%zu using 1:($5 < 0 ? NaN : $3):1:2:3:4:5 "
                "with boxxyerror lw 0.5 lc palette notitle\n",
                i);
    }
    fputs("unset multiplot\n", script);
}

exit_code plot_figure(const char *path, const alphacalc_record *figure)
{
    bool of_phases = strcmp(get(figure, "kind")->text, "phases") == 0;
    size_t panels = get(figure, "series")->count;
    size_t down = (panels + 1) / 2;
    FILE *script = of_phases ? gnuplot_begin(path, panels > 1 ? 9.6 : 6.4, 0.8 + 3.6 * (double)down)
                             : gnuplot_begin(path, 6.8, get(figure, "below") ? 4.8 : 4);
    if (!script) {
        return EXIT_UNWRITTEN;
    }
    fputs("set termoption noenhanced\nset tics nomirror out scale 0.6\n", script);
    set_axis(script, figure, "x");
    set_axis(script, figure, "y");
    if (of_phases) {
        put_phases(script, figure, down, panels > 1 ? 2 : 1);
    } else {
        put_curves(script, figure);
    }
    return gnuplot_finish(script, path);
}
