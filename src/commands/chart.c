#include "commands/chart.h"

#include "commands/inputs.h"
#include "commands/typeset.h"

/* gnuplot takes what lies further from 1 than this for no number. */
#define DRAWN_RANGE 1e290

/* In inches: what labels take from the width, and with the title and legend from the height. */
#define MARGIN_ACROSS 0.6
#define MARGIN_DOWN 0.8

/* More markers than this would hide a curve's dashes. */
enum { FEW_POINTS = 20 };

/* Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and markers do the
 * same in grey. A pattern is lengths on and off, in line widths. */
static const struct {
    const char *colour, *marker;
    double dashes[6];
    size_t dash_count;
} styles[MOST_CURVES] = {
    {"#000000", "circle", {0}, 0},
    {"#0072b2", "square", {5, 2}, 2},
    {"#d55e00", "triangle", {1, 1.5}, 2},
    {"#009e73", "diamond", {6, 1.5, 1, 1.5}, 4},
    {"#cc79a7", "open circle", {2.5, 2.5}, 2},
    {"#e69f00", "open square", {4, 1.5, 1, 1.5, 1, 1.5}, 6},
    {"#56b4e9", "open triangle", {11, 2}, 2},
    {"#777777", "open diamond", {1, 1.5, 1, 5}, 4},
};

record *chart_begin(const question *q, const char *kind, const char *title, double width,
                    double height)
{
    const request *job = q->job;
    record *picture = q->doc->figure = record_new(q->doc);
    const char *given = input_word(job->problem, OPTION_TITLE);
    record_put(picture, "kind", text_cell(kind));
    typeset_put(picture, "title", given ? typeset_text(q->doc, given) : title);
    record_put(picture, "width", exact_cell(job->given[OPTION_SIZE] ? job->view.width : width));
    record_put(picture, "height", exact_cell(job->given[OPTION_SIZE] ? job->view.height : height));
    return picture;
}

axis_room chart_room(const document *doc, bool is_upright, double share)
{
    const alphacalc_field *side =
        alphacalc_field_named(doc->figure, is_upright ? "height" : "width");
    double margin = is_upright ? MARGIN_DOWN : MARGIN_ACROSS;
    return (axis_room){side ? share * (side->number - margin) : 0, is_upright};
}

record *chart_bare_axis(record *panel, const char *key, chart_scale scale)
{
    record *along = record_nest(panel, key);
    typeset_put(along, "label", typeset_math(panel->owner, scale.label));
    record_put(along, "log", truth_cell(scale.logarithmic));
    record_put(along, "low", exact_cell(scale.limits.low));
    record_put(along, "high", exact_cell(scale.limits.high));
    return along;
}

void chart_axis(record *panel, const char *key, chart_scale scale)
{
    interval *limits = &scale.limits;
    if (scale.logarithmic) {
        limits->low = clamp(limits->low, 1 / DRAWN_RANGE, DRAWN_RANGE / 10);
        limits->high = clamp(limits->high, 10 / DRAWN_RANGE, DRAWN_RANGE);
    }
    if (!(limits->high > limits->low)) {
        limits->high = limits->low > 0 ? 2 * limits->low : 1;
    }
    interval ticked = scale.ticked.high > scale.ticked.low ? scale.ticked : *limits;
    (scale.logarithmic ? add_log_ticks : add_linear_ticks)(
        chart_bare_axis(panel, key, scale), ticked, scale.is_whole,
        chart_room(panel->owner, *key == 'y', scale.share > 0 ? scale.share : 1));
}

void chart_points(record *into, const char *key, const double *values, size_t count)
{
    double *drawn = document_alloc(into->owner, (count + 1) * sizeof *drawn);
    for (size_t i = 0; drawn && i < count; i++) {
        drawn[i] = isfinite(values[i]) ? values[i] : NAN;
    }
    record_put(into, key, list_cell(drawn, count));
}

/* Few points are all marked. Of many, only those between two gaps, which a line would not show. */
static void put_marked(record *curve, const double *y, size_t count)
{
    double *marked = document_alloc(curve->owner, (count + 1) * sizeof *marked);
    size_t marks = 0;
    for (size_t i = 0; marked && i < count; i++) {
        marked[marks] = (double)i;
        marks += count <= FEW_POINTS || (isfinite(y[i]) && (i == 0 || !isfinite(y[i - 1])) &&
                                         (i + 1 == count || !isfinite(y[i + 1])));
    }
    record_put(curve, "marked", list_cell(marked, marks));
}

record *chart_curve(record *series, const char *name, const double *x, const double *y,
                    size_t count)
{
    size_t style = series->count % MOST_CURVES;
    record *curve = record_nest(series, NULL);
    typeset_put(curve, "name", name);
    record_put(curve, "colour", text_cell(styles[style].colour));
    record_put(curve, "dashes", list_cell(styles[style].dashes, styles[style].dash_count));
    record_put(curve, "marker", text_cell(styles[style].marker));
    put_marked(curve, y, count);
    chart_points(curve, "x", x, count);
    chart_points(curve, "y", y, count);
    return curve;
}

void chart_band(record *panel, const char *name, const double *x, const double *low,
                const double *high, size_t count)
{
    record *band = record_nest(panel, "band");
    typeset_put(band, "name", name);
    record_put(band, "colour", text_cell("#c3dcec"));
    chart_points(band, "x", x, count);
    chart_points(band, "low", low, count);
    chart_points(band, "high", high, count);
}

void chart_level(record *panel, double at, const char *label)
{
    record *level = record_nest(panel, "level");
    record_put(level, "at", exact_cell(at));
    typeset_put(level, "label", typeset_math(panel->owner, label));
}

interval chart_cover(interval limits, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] > 0) {
            double value = clamp(values[i], 1 / DRAWN_RANGE, DRAWN_RANGE);
            limits = (interval){smaller(limits.low, value), larger(limits.high, value)};
        }
    }
    return limits;
}
