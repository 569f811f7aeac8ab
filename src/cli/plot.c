#include "cli/plot.h"

#include "cli/gnuplot.h"
#include "cli/page.h"

#include <math.h>
#include <string.h>

/* Widths are in points. */
#define LEVEL_STYLE "lines lw 0.6 lc '#666666' dt (6,3)"
#define CONTOUR_STYLE "lines lw 1 lc 'black'"
#define HATCHING_STYLE "lines lw 0.5 lc '#666666'"
#define HATCHED_STYLE "boxes fs pattern 5 lc '#666666' lw 0.5"
#define CURVE_WIDTH 1.2
#define ERROR_OPACITY 0.22

/* In ems: between two panels, and the line of a panel's name. */
#define PANEL_GAP 1.2
#define HEADING 1.3

typedef struct {
    char text[STYLE_SIZE];
} style;

static int point_type(const char *marker)
{
    static const struct {
        const char *name;
        int type;
    } markers[] = {{"circle", 7},        {"square", 5},       {"triangle", 9},
                   {"diamond", 13},      {"open circle", 6},  {"open square", 4},
                   {"open triangle", 8}, {"open diamond", 12}};
    size_t i = 0;
    while (i + 1 < LENGTH(markers) && strcmp(marker, markers[i].name) != 0) {
        i++;
    }
    return markers[i].type;
}

static style line_style(const alphacalc_record *curve, bool with_marker)
{
    const alphacalc_field *dashes = get(curve, "dashes");
    style made;
    int used =
        snprintf(made.text, STYLE_SIZE, "%s lw %g lc '%s'", with_marker ? "linespoints" : "lines",
                 CURVE_WIDTH, get(curve, "colour")->text);
    for (size_t i = 0; i < dashes->count; i++) {
        used += snprintf(made.text + used, STYLE_SIZE - (size_t)used, "%s%g%s", i ? "," : " dt (",
                         dashes->values[i], i + 1 == dashes->count ? ")" : "");
    }
    if (with_marker) {
        snprintf(made.text + used, STYLE_SIZE - (size_t)used, " pt %d ps 0.45",
                 point_type(get(curve, "marker")->text));
    }
    return made;
}

static style area_style(const char *kind, const char *colour, double opacity)
{
    style made;
    snprintf(made.text, STYLE_SIZE, "%s fs transparent solid %g noborder fc '%s'", kind, opacity,
             colour);
    return made;
}

/* x and two of the record's arrays, at the points `chosen` or at all. A blank line is a gap. */
static void put_block(FILE *script, const char *name, size_t index, const alphacalc_record *curve,
                      const char *first, const char *second, const alphacalc_field *chosen)
{
    const double *columns[] = {get(curve, "x")->values, get(curve, first)->values,
                               get(curve, second)->values};
    fprintf(script, "$%s%zu << END\nNaN NaN NaN\n\n", name, index);
    for (size_t k = 0; k < (chosen ? chosen : get(curve, "x"))->count; k++) {
        size_t i = chosen ? (size_t)chosen->values[k] : k;
        if (isnan(columns[0][i]) || isnan(columns[1][i]) || isnan(columns[2][i])) {
            putc('\n', script);
        } else {
            fprintf(script, "%.15g %.15g %.15g\n", columns[0][i], columns[1][i], columns[2][i]);
        }
    }
    fputs("END\n", script);
}

static void put_data(FILE *script, const alphacalc_record *panel)
{
    const alphacalc_field *all = get(panel, "series");
    const alphacalc_field *stretches = get(panel, "stretches");
    for (size_t i = 0; i < all->count; i++) {
        const alphacalc_record *curve = item(all, i);
        put_block(script, "curve", i, curve, "y", "y", NULL);
        put_block(script, "marks", i, curve, "y", "y", get(curve, "marked"));
        if (get(curve, "low")) {
            put_block(script, "errors", i, curve, "low", "high", NULL);
            put_block(script, "bars", i, curve, "low", "high", get(curve, "marked"));
        }
    }
    if (get(panel, "band")) {
        put_block(script, "band", 0, get(panel, "band")->record, "low", "high", NULL);
    }
    for (size_t i = 0; stretches && i < stretches->count; i++) {
        const alphacalc_record *stretch = item(stretches, i);
        fprintf(script, "$stretch%zu << END\n", i);
        for (int end = 0; end < 2; end++) {
            fprintf(script, "%.15g %.15g %.15g %.15g\n", get(stretch, end ? "to" : "from")->number,
                    get(stretch, "low")->number, get(stretch, "high")->number,
                    get(stretch, "at")->number);
        }
        fputs("END\n", script);
    }
}

/* From the back to the front. */
static void put_curves(FILE *script, const alphacalc_record *panel)
{
    const alphacalc_field *all = get(panel, "series");
    const alphacalc_field *band = get(panel, "band");
    const alphacalc_field *level = get(panel, "level");
    const alphacalc_field *stretches = get(panel, "stretches");
    put_data(script, panel);
    fputs("plot ", script);
    if (band) {
        fprintf(script, "$band0 using 1:2:3 with %s notitle, ",
                area_style("filledcurves", get(band->record, "colour")->text, 1).text);
    }
    for (size_t i = 0; stretches && i < stretches->count; i++) {
        const alphacalc_record *stretch = item(stretches, i);
        fprintf(script,
                "$stretch%zu using 1:2:3 with %s notitle, $stretch%zu using 1:4 with %s notitle, ",
                i, area_style("filledcurves", get(stretch, "colour")->text, 1).text, i,
                line_style(item(all, (size_t)get(stretch, "series")->number), false).text);
    }
    for (size_t i = 0; i < all->count; i++) {
        const char *colour = get(item(all, i), "colour")->text;
        if (get(item(all, i), "low")) {
            fprintf(script,
                    "$errors%zu using 1:2:3 with %s notitle, "
                    "$bars%zu using 1:2:(0):($3-$2) with vectors nohead lw 0.6 lc '%s' notitle, ",
                    i, area_style("filledcurves", colour, ERROR_OPACITY).text, i, colour);
        }
    }
    if (level) {
        fprintf(script, "%.15e with " LEVEL_STYLE " notitle, ", get(level->record, "at")->number);
    }
    for (size_t i = 0; i < all->count; i++) {
        const alphacalc_record *curve = item(all, i);
        fprintf(script,
                "$curve%zu with %s notitle, $marks%zu with points lw 0.8 pt %d ps 0.45 lc '%s' "
                "notitle, ",
                i, line_style(curve, false).text, i, point_type(get(curve, "marker")->text),
                get(curve, "colour")->text);
    }
}

static void list_area(page *paper, const alphacalc_record *area, bool is_struck)
{
    page_list(paper, get(area, "name_tex")->text,
              area_style("boxes", get(area, "colour")->text, 1).text, is_struck);
}

static void draw_curves(page *paper)
{
    const alphacalc_record *figure = paper->figure;
    const alphacalc_field *all = get(figure, "series");
    const alphacalc_field *stretches = get(figure, "stretches");
    const alphacalc_field *below = get(figure, "below");
    for (size_t i = 0; i < all->count; i++) {
        page_list(paper, get(item(all, i), "name_tex")->text,
                  line_style(item(all, i), get(item(all, i), "marked")->count > 0).text, false);
    }
    if (get(figure, "level")) {
        page_list(paper, get(get(figure, "level")->record, "label_tex")->text, LEVEL_STYLE, false);
    }
    if (get(figure, "band")) {
        list_area(paper, get(figure, "band")->record, false);
    }
    if (get(figure, "interval")) {
        page_list(paper, get(figure, "interval_tex")->text,
                  area_style("boxes", "black", ERROR_OPACITY).text, false);
    }
    for (size_t i = 0; stretches && i < stretches->count; i++) {
        list_area(paper, item(stretches, i), true);
    }
    page_begin(paper);
    fputs("set grid lc '#ececec' lt 1 lw 0.4\n", paper->script);
    const alphacalc_record *x = get(figure, "x")->record;
    frame upper = paper->room;
    if (below) {
        frame lower = paper->room;
        upper.bottom += get(below->record, "share")->number * (upper.top - upper.bottom);
        lower.top = upper.bottom - PANEL_GAP * paper->em;
        page_panel(paper, lower, x, true, get(below->record, "y")->record, true, NULL);
        put_curves(paper->script, below->record);
        page_end_plot(paper, false);
    }
    page_panel(paper, upper, x, !below, get(figure, "y")->record, true, NULL);
    put_curves(paper->script, figure);
    page_end_plot(paper, true);
}

/* One box for each run of cells in the same phase. */
static void put_boxes(FILE *script, const alphacalc_record *figure, const alphacalc_field *cells)
{
    size_t width = get(get(figure, "x")->record, "values")->count;
    const alphacalc_record *colours = get(figure, "colours")->record;
    fputs("$cells << END\n0 0 0 0 0\n", script);
    for (size_t start = 0, end = 1; start < cells->count; start = end++) {
        while (end % width != 0 && cells->values[end] == cells->values[start]) {
            end++;
        }
        size_t row = start / width;
        double left = (double)(start % width) - 0.5;
        if (!isnan(cells->values[start])) {
            fprintf(script, "%.1f %.1f %.1f %.1f 0x%s\n", left, left + (double)(end - start),
                    (double)row - 0.5, (double)row + 0.5,
                    alphacalc_field_at(colours, (size_t)cells->values[start])->text + strlen("#"));
        }
    }
    fputs("END\n", script);
}

static void draw_phases(page *paper)
{
    const alphacalc_record *figure = paper->figure;
    const alphacalc_field *phases = get(figure, "phases_tex");
    const alphacalc_field *panels = get(figure, "series");
    for (size_t i = 0; i < phases->count; i++) {
        const char *colour = alphacalc_field_at(get(figure, "colours")->record, i)->text;
        page_list(paper, alphacalc_field_at(phases->record, i)->text,
                  area_style("boxes", colour, 1).text, false);
    }
    for (size_t i = 0; i < panels->count; i++) {
        const alphacalc_field *contour = get(item(panels, i), "contour");
        page_list(paper, contour ? get(contour->record, "name_tex")->text : "", CONTOUR_STYLE,
                  false);
        const alphacalc_field *hatching = get(item(panels, i), "hatching");
        page_list(paper, hatching ? get(hatching->record, "name_tex")->text : "", HATCHED_STYLE,
                  false);
    }
    page_begin(paper);
    size_t across = (size_t)get(figure, "columns")->number;
    size_t down = (panels->count + across - 1) / across;
    frame room = paper->room;
    double gap = PANEL_GAP * paper->em;
    double width = (room.right - room.left + gap) / (double)across;
    double height = (room.top - room.bottom + gap / 2) / (double)down;
    for (size_t i = 0; i < panels->count; i++) {
        const alphacalc_record *panel = item(panels, i);
        const alphacalc_field *contour = get(panel, "contour");
        const alphacalc_field *hatching = get(panel, "hatching");
        size_t row = i / across;
        double left = room.left + width * (double)(i % across);
        double top = room.top - height * (double)row;
        page_panel(
            paper,
            (frame){left, left + width - gap, top - height + gap / 2, top - HEADING * paper->em},
            get(figure, "x")->record, i + across >= panels->count, get(figure, "y")->record,
            i % across == 0, get(panel, "name_tex")->text);
        put_boxes(paper->script, figure, get(panel, "cells"));
        if (contour) {
            put_block(paper->script, "contour", 0, contour->record, "y", "y", NULL);
        }
        if (hatching) {
            put_block(paper->script, "hatching", 0, hatching->record, "y", "y", NULL);
        }
        /* Without borders, seams would show between the boxes. */
        fprintf(paper->script,
                "plot $cells every ::1 using 1:3:1:2:3:4:5 with boxxyerror fs solid border lw 0.3 "
                "lc rgb variable notitle, %s%s",
                hatching ? "$hatching0 with " HATCHING_STYLE " notitle, " : "",
                contour ? "$contour0 with " CONTOUR_STYLE " notitle, " : "");
        page_end_plot(paper, i + 1 == panels->count);
    }
}

exit_code plot_figure(const char *path, const alphacalc_record *figure)
{
    page paper = {.script = gnuplot_begin(),
                  .path = path,
                  .figure = figure,
                  .width = get(figure, "width")->number,
                  .height = get(figure, "height")->number};
    if (!paper.script) {
        return EXIT_UNWRITTEN;
    }
    (strcmp(get(figure, "kind")->text, "phases") == 0 ? draw_phases : draw_curves)(&paper);
    fputs("unset multiplot\n", paper.script);
    return gnuplot_finish(paper.script, path);
}
