/* A figure with a panel for each group of rows, and in it a cell for each row. */
#include "commands/chart.h"
#include "commands/figure.h"
#include "commands/typeset.h"

#include <gsl/gsl_sort_double.h>
#include <stdlib.h>

/* The colours get lighter with the tail, so they keep their order in grey. */
static const struct {
    double up_to;
    const char *name, *colour;
} phases[] = {
    {0, "unstable", "#4a4a4a"},  {1, "α ≤ 1", "#c0303a"},       {2, "1 < α ≤ 2", "#ee7f4f"},
    {4, "2 < α ≤ 4", "#86b8dc"}, {10, "4 < α ≤ 10", "#b9d7eb"}, {INFINITY, "α > 10", "#e4eff7"},
};

/* In inches: each further row of panels, and a figure with two in a row. */
#define PANEL_HEIGHT 2.2
#define PAIR_WIDTH 6.4

/* Across a panel: more would merge into a grey at half a column's width. */
enum { MOST_DIAGONALS = 20 };

typedef struct {
    double *values; /* rising */
    size_t count;
} cell_axis;

static cell_axis values_of(const figure *picture, size_t input)
{
    cell_axis along = {document_alloc(picture->plan.doc, picture->count * sizeof(double)), 0};
    if (!along.values) {
        return along;
    }
    for (size_t i = 0; i < picture->count; i++) {
        along.values[i] = figure_coordinate(picture, picture->order[i], input);
    }
    gsl_sort(along.values, 1, picture->count);
    for (size_t i = 0; i < picture->count; i++) {
        if (i == 0 || along.values[i] != along.values[along.count - 1]) {
            along.values[along.count++] = along.values[i];
        }
    }
    return along;
}

static int compare_numbers(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

static size_t place_of(cell_axis along, double value)
{
    const double *found = bsearch(&value, along.values, along.count, sizeof value, compare_numbers);
    return (size_t)(found - along.values);
}

static double phase_at(double alpha)
{
    size_t phase = 0;
    while (alpha > phases[phase].up_to) {
        phase++;
    }
    return isnan(alpha) ? NAN : (double)phase;
}

/* A bracket has a phase if it lies within one. An alpha between 2 and 4 is not 2 itself, but one
 * from 0 may be unstable. */
static double phase_of(cell index)
{
    gap_kind gap = gap_of(index);
    if (gap == GAP_UNSTABLE || gap == GAP_LIGHT) {
        return phase_at(gap == GAP_LIGHT ? INFINITY : 0);
    }
    if (!isnan(index.number.value) || !index.is_bracket) {
        return phase_at(index.number.value);
    }
    double low = index.known.low;
    double phase = phase_at(low > 0 ? nextafter(low, INFINITY) : low);
    return phase == phase_at(index.known.high) ? phase : NAN;
}

static bool are_across_2(double first, double second)
{
    return !isnan(first + second) &&
           (phases[(size_t)first].up_to <= 2) != (phases[(size_t)second].up_to <= 2);
}

/* The edges between cells on either side of alpha = 2: two points and a gap for each. With NULL for
 * `x`, it only counts. */
static size_t trace_edges(const double *cells, size_t width, size_t count, double *x, double *y)
{
    size_t points = 0;
    for (size_t i = 0; i < count; i++) {
        for (int is_above = 0; is_above < 2; is_above++) {
            size_t row = i / width;
            size_t next = i + (is_above ? width : 1);
            if (next >= count || (!is_above && next % width == 0) ||
                !are_across_2(cells[i], cells[next])) {
                continue;
            }
            if (x) {
                x[points + 1] = (double)(i % width) + 0.5;
                y[points + 1] = (double)row + 0.5;
                x[points] = x[points + 1] - is_above;
                y[points] = y[points + 1] - !is_above;
                x[points + 2] = y[points + 2] = NAN;
            }
            points += 3;
        }
    }
    return points;
}

/* Whether a cell is struck through. A blank one alone would pass for the lightest phase. The
 * diagonals of a fine grid are spaced out, but each run of blank cells in a row has one. */
static bool is_hatched(const double *cells, size_t width, size_t spacing, size_t i)
{
    size_t column = i % width;
    size_t offset = (column + spacing - i / width % spacing) % spacing;
    if (!isnan(cells[i]) || offset == 0 || (column > 0 && isnan(cells[i - 1]))) {
        return isnan(cells[i]) && offset == 0;
    }
    bool meets_diagonal = column + spacing - offset < width;
    for (size_t step = 1; meets_diagonal && step <= spacing - offset; step++) {
        meets_diagonal = isnan(cells[i + step]);
    }
    return !meets_diagonal;
}

/* As trace_edges(), for the diagonals of those cells. */
static size_t trace_hatching(const double *cells, size_t width, size_t count, double *x, double *y)
{
    size_t points = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_hatched(cells, width, (width + MOST_DIAGONALS - 1) / MOST_DIAGONALS, i)) {
            continue;
        }
        size_t row = i / width;
        for (size_t k = 0; x && k < 3; k++) {
            double shift = k < 2 ? (double)k - 0.5 : NAN;
            x[points + k] = (double)(i % width) + shift;
            y[points + k] = (double)row + shift;
        }
        points += 3;
    }
    return points;
}

typedef size_t tracer(const double *cells, size_t width, size_t count, double *x, double *y);

static void add_panel(record *panels, const char *name, const double *cells, size_t width,
                      size_t count)
{
    record *panel = record_nest(panels, NULL);
    typeset_put(panel, "name", name);
    record_put(panel, "cells", list_cell(cells, count));
    static const struct {
        const char *key, *name;
        tracer *trace;
    } overlays[] = {{"contour", "α = 2", trace_edges}, {"hatching", "no answer", trace_hatching}};
    for (size_t i = 0; i < LENGTH(overlays); i++) {
        size_t points = overlays[i].trace(cells, width, count, NULL, NULL);
        double *x = document_alloc(panels->owner, (2 * points + 1) * sizeof *x);
        if (x && points > 0) {
            overlays[i].trace(cells, width, count, x, x + points);
            record *lines = record_nest(panel, overlays[i].key);
            typeset_put(lines, "name", typeset_math(panels->owner, overlays[i].name));
            record_put(lines, "x", list_cell(x, points));
            record_put(lines, "y", list_cell(x + points, points));
        }
    }
}

static void add_cell_axis(record *chart, const char *key, const sheet_input *input, cell_axis along,
                          size_t panels)
{
    record *described = chart_bare_axis(
        chart, key,
        (chart_scale){.label = input_label(input), .limits = {-0.5, (double)along.count - 0.5}});
    record_put(described, "values", list_cell(along.values, along.count));
    /* Panels lose some of their room to the gaps between them. */
    add_cell_ticks(described, along.values, along.count,
                   chart_room(chart->owner, *key == 'y', panels > 1 ? 0.85 / (double)panels : 1));
}

alphacalc_status add_phases(const question *q, const figure *picture)
{
    const arrangement *plan = &picture->plan;
    document *doc = q->doc;
    cell_axis x = values_of(picture, picture->x);
    cell_axis y = values_of(picture, picture->y);
    size_t panels = plan->groups.count;
    size_t count = x.count * y.count;
    if (panels * count > MOST_KEPT_ROWS || (!doc->out_of_memory && count == 0)) {
        return problem_say(q->job->problem, ALPHACALC_BAD_INPUT,
                           "--plot needs %s and %s on a grid of at most 250,000 points",
                           plan->rows->inputs[picture->x].key, plan->rows->inputs[picture->y].key);
    }
    double *cells = document_alloc(doc, panels * count * sizeof *cells);
    if (!cells) {
        return problem_no_memory(q->job->problem);
    }
    for (size_t i = 0; i < panels * count; i++) {
        cells[i] = NAN;
    }
    for (const size_t *row = picture->order; row < picture->order + picture->count; row++) {
        cells[plan->groups.of_row[*row] * count +
              place_of(y, figure_coordinate(picture, *row, picture->y)) * x.count +
              place_of(x, figure_coordinate(picture, *row, picture->x))] =
            phase_of(sheet_cell_at(plan->rows, *row, 0));
    }
    size_t across = panels > 1 ? 2 : 1;
    size_t down = (panels + 1) / 2;
    record *chart = chart_begin(q, "phases", picture->title, panels > 1 ? PAIR_WIDTH : USUAL_WIDTH,
                                USUAL_HEIGHT + PANEL_HEIGHT * (double)(down - 1));
    record_put(chart, "columns", exact_cell((double)across));
    add_cell_axis(chart, "x", &plan->rows->inputs[picture->x], x, across);
    add_cell_axis(chart, "y", &plan->rows->inputs[picture->y], y, down);
    record *names = record_list(chart, "phases");
    record *typeset = record_list(chart, "phases_tex");
    record *colours = record_list(chart, "colours");
    for (size_t i = 0; i < LENGTH(phases); i++) {
        record_put(names, NULL, text_cell(phases[i].name));
        record_put(typeset, NULL, text_cell(typeset_math(doc, phases[i].name)));
        record_put(colours, NULL, text_cell(phases[i].colour));
    }
    record *series = record_list(chart, "series");
    for (size_t i = 0; i < panels; i++) {
        add_panel(series, picture->names[i], cells + i * count, x.count, count);
    }
    return ALPHACALC_OK;
}
