#include "commands/figure.h"

#include "commands/chart.h"
#include "core/numeric.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

/* As many labels as fit along a panel. */
enum { MOST_TICKS = 9 };

/* Rates above this are cut off, so that the crossing of 1 stays visible. */
#define HIGHEST_RATE 1e6

/* Heights that pass the marked level this many times get a log scale, which ends this far below. */
enum { LOG_SCALE_FROM = 15, LOG_SCALE_DEPTH = 50 };

static const struct {
    double up_to;
    const char *name;
} phases[] = {
    {0, "unstable"},  {1, "α ≤ 1"},       {2, "1 < α ≤ 2"},
    {4, "2 < α ≤ 4"}, {10, "4 < α ≤ 10"}, {INFINITY, "α > 10"},
};

/* A list can be typed in any order. */
typedef struct {
    size_t count;
    double *values; /* rising */
    size_t *order;  /* the place of each on the axis */
} sorted_axis;

static sorted_axis sort_axis(document *doc, const axis *along)
{
    size_t count = along->count;
    sorted_axis sorted = {count, document_alloc(doc, count * sizeof(double)),
                          document_alloc(doc, count * sizeof(size_t))};
    if (sorted.values && sorted.order) {
        for (size_t i = 0; i < count; i++) {
            sorted.values[i] = axis_value(along, i);
        }
        gsl_sort_index(sorted.order, sorted.values, 1, count);
        gsl_sort(sorted.values, 1, count);
    }
    return sorted;
}

static const char *label_of(const axis *along)
{
    const option_spec *spec = &option_specs[along->option];
    return spec->label ? spec->label : spec->name;
}

static const char *tick_label(document *doc, double value)
{
    return document_print(doc, value == floor(value) && fabs(value) < 1e6 ? "%.0f" : "%.4g", value);
}

/* Each value has a cell of its own, and only values have ticks, so nothing is shown of what lies
 * between them. Of many, evenly spaced ones with the shortest labels get the ticks. */
static void add_cell_axis(record *picture, const char *key, const axis *along, sorted_axis sorted)
{
    document *doc = picture->owner;
    size_t least = (sorted.count + MOST_TICKS - 1) / MOST_TICKS;
    size_t best[2] = {least, 0};
    double shortest = INFINITY;
    for (size_t stride = least; stride < 2 * least; stride++) {
        for (size_t first = 0; first < stride && first < MOST_TICKS; first++) {
            double characters = 0;
            size_t ticks = 0;
            for (size_t i = first; i < sorted.count; i += stride, ticks++) {
                characters += (double)strlen(spell(exact_cell(sorted.values[i])).text);
            }
            if (characters / (double)ticks < shortest) {
                shortest = characters / (double)ticks;
                best[0] = stride;
                best[1] = first;
            }
        }
    }
    record *described = chart_axis(picture, key, label_of(along), false,
                                   (interval){-0.5, (double)sorted.count - 0.5});
    record_put(described, "values", list_cell(sorted.values, sorted.count));
    record *ticks = record_list(described, "ticks");
    for (size_t i = best[1]; i < sorted.count; i += best[0]) {
        record *tick = record_nest(ticks, NULL);
        record_put(tick, "at", exact_cell((double)i));
        record_put(tick, "label", text_cell(tick_label(doc, sorted.values[i])));
    }
}

static bool is_drawn(double height)
{
    return height > 0 && isfinite(height);
}

/* The heights and the marked level, on a scale that suits them. */
static void add_height_axis(record *picture, const figure *plan, size_t count)
{
    double level = plan->of_indices ? 2 : 1;
    double low = level;
    double high = level;
    for (size_t i = 0; i < count; i++) {
        if (is_drawn(plan->heights[i])) {
            low = fmin(low, plan->heights[i]);
            high = fmin(fmax(high, plan->heights[i]), plan->of_indices ? INFINITY : HIGHEST_RATE);
        }
    }
    bool logarithmic = high > LOG_SCALE_FROM * level;
    double margin = high > low ? (high - low) / 12 : level / 10;
    interval limits = {plan->of_indices ? 0 : fmax(low - margin, 0), high + margin};
    if (logarithmic) {
        limits = (interval){fmax(low, level / LOG_SCALE_DEPTH) / 1.3, high * 1.3};
    }
    chart_axis(picture, "y", plan->of_indices ? "tail index α" : "growth per step λ(s)",
               logarithmic, limits);
    record *marked = record_nest(picture, "level");
    record_put(marked, "at", exact_cell(level));
    record_put(marked, "label", text_cell(plan->of_indices ? "α = 2" : "λ = 1"));
}

static double phase_of(double alpha)
{
    size_t phase = 0;
    while (alpha > phases[phase].up_to) {
        phase++;
    }
    return isnan(alpha) ? NAN : (double)phase;
}

static const char *series_name(document *doc, const figure *plan, size_t index)
{
    if (!plan->series) {
        return plan->name;
    }
    option_id id = plan->series->option;
    const char *word = option_specs[id].words[option_word(id, plan->series->items[index])];
    return option_is_switch(id) ? document_print(doc, "%s %s", option_flag(id), word) : word;
}

void add_figure(document *doc, const figure *plan)
{
    record *picture = doc->figure = record_new(doc);
    sorted_axis x = sort_axis(doc, plan->x);
    sorted_axis y = plan->y ? sort_axis(doc, plan->y) : (sorted_axis){1, NULL, &(size_t){0}};
    size_t count = plan->series ? plan->series->count : 1;
    size_t cells = x.count * y.count;
    double *shown = document_alloc(doc, cells * sizeof *shown);
    if (doc->out_of_memory) {
        return;
    }
    record_put(picture, "kind", text_cell(plan->y ? "phases" : "curves"));
    record_put(picture, "title", text_cell(plan->title));
    if (plan->y) {
        add_cell_axis(picture, "x", plan->x, x);
        add_cell_axis(picture, "y", plan->y, y);
        record *names = record_list(picture, "phases");
        for (size_t i = 0; i < LENGTH(phases); i++) {
            record_put(names, NULL, text_cell(phases[i].name));
        }
    } else {
        chart_axis(picture, "x", label_of(plan->x), plan->x->logarithmic,
                   (interval){x.values[0], x.values[x.count - 1]});
        add_height_axis(picture, plan, count * cells);
    }
    record *all = record_list(picture, "series");
    for (size_t index = 0; index < count; index++) {
        for (size_t i = 0; i < cells; i++) {
            double height = plan->heights[index * cells + y.order[i / x.count] * x.count +
                                          x.order[i % x.count]];
            shown[i] = plan->y ? phase_of(height) : is_drawn(height) ? height : NAN;
        }
        record *series = record_nest(all, NULL);
        record_put(series, "name", text_cell(series_name(doc, plan, index)));
        if (!plan->y) {
            record_put(series, "x", list_cell(x.values, x.count));
        }
        record_put(series, plan->y ? "cells" : "y", list_cell(shown, cells));
    }
}
