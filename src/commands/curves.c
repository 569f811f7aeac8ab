/* A figure with a curve for each group of rows. */
#include "commands/chart.h"
#include "commands/figure.h"
#include "commands/inputs.h"
#include "commands/typeset.h"

#include <stdlib.h>
#include <string.h>

/* Heights that span this ratio get a log scale, which ends this far below the marked level. Typed
 * values of x that span it get one if that spreads them more evenly. */
enum { LOG_SCALE_FROM = 15, LOG_SCALE_DEPTH = 50 };

/* Shares of an axis: the margin around the heights; a lane for the stretches of one curve; the most
 * that a stretch reaches past its points, and its least length; and the least error that shows. */
#define MARGIN 0.06
#define LANE 0.05
#define OVERHANG 0.05
#define SHORTEST 0.01
#define VISIBLE 2e-4

typedef struct {
    const char *key, *label, *level_label;
    double level;
    double highest; /* beyond it heights are cut off, so that the crossing of the level shows */
} height_kind;

static const height_kind height_kinds[] = {
    {"alpha", "tail index α", "α = 2", 2, INFINITY},
    {"isotropic_alpha", "isotropic tail index α", "α = 2", 2, INFINITY},
    {"rate", "growth per step λ(s)", "λ = 1", 1, 1e6},
    {"log_rate", "log λ(s)", "λ = 1", 0, INFINITY},
    {"rho", "mean log growth ρ", "ρ = 0", 0, INFINITY},
    {"eta_variance", "η at which the variance ends", NULL, NAN, INFINITY},
    {"eta_mean", "η at which the mean ends", NULL, NAN, INFINITY},
    {"eta_stable", "η at which stationarity ends", NULL, NAN, INFINITY},
};

static const struct {
    const char *name, *colour;
    bool is_below; /* the heights */
} stretch_kinds[GAP_OTHER] = {
    [GAP_UNSTABLE] = {"unstable", "#f5cdc8", true},
    [GAP_LIGHT] = {"light tail", "#f7ecb5", false},
    [GAP_INACCURATE] = {"inaccurate", "#d8cfee", false},
    [GAP_OPEN_ABOVE] = {"no upper bound", "#a796d4", false},
    [GAP_OPEN_BELOW] = {"no lower bound", "#a796d4", true},
};

typedef struct {
    const char *name;
    size_t count;
    double *x, *y, *low, *high;
    gap_kind *gaps; /* GAP_OTHER where there is a height */
} curve;

/* Positions along an axis run from 0 to 1. */
static double value_at(chart_scale scale, double position)
{
    interval ends = scale.limits;
    return scale.logarithmic ? exp(log(ends.low) * (1 - position) + log(ends.high) * position)
                             : ends.low * (1 - position) + ends.high * position;
}

static double position_of(chart_scale scale, double value)
{
    interval ends = scale.limits;
    return scale.logarithmic ? (log(value) - log(ends.low)) / (log(ends.high) - log(ends.low))
                             : (value - ends.low) / (ends.high - ends.low);
}

static height_kind kind_of(const sheet *rows, bool has_several)
{
    const sheet_result *result = &rows->results[0];
    height_kind kind = {result->key, result->title, NULL, NAN, INFINITY};
    for (size_t i = 0; i < LENGTH(height_kinds); i++) {
        kind = strcmp(result->key, height_kinds[i].key) == 0 ? height_kinds[i] : kind;
    }
    if (strcmp(result->key, "value") == 0 || has_several) {
        kind.label = option_specs[has_several ? OPTION_ETA : rows->job->sought].label;
    }
    return kind;
}

static curve read_curve(const figure *picture, size_t first, size_t count, size_t result)
{
    document *doc = picture->plan.doc;
    double *numbers = document_alloc(doc, 4 * count * sizeof *numbers);
    gap_kind *gaps = document_alloc(doc, count * sizeof *gaps);
    if (!numbers || !gaps) {
        return (curve){0};
    }
    curve line = {"",  count, numbers, numbers + count, numbers + 2 * count, numbers + 3 * count,
                  gaps};
    for (size_t i = 0; i < count; i++) {
        size_t row = picture->order[first + i];
        cell value = sheet_cell_at(picture->plan.rows, row, result);
        double y = value.text                   ? strtod(value.text, NULL)
                   : value.kind == CELL_NUMERAL ? NAN
                                                : cell_number(value);
        double error = value.kind == CELL_ERROR ? 0 : value.number.error;
        interval known = value.is_bracket ? value.known : (interval){y - error, y + error};
        bool is_bounded = isfinite(known.low) || isfinite(known.high);
        line.x[i] = figure_coordinate(picture, row, picture->x);
        line.y[i] = isfinite(y) ? y : NAN;
        line.low[i] = is_bounded ? known.low : NAN;
        line.high[i] = is_bounded ? known.high : NAN;
        gaps[i] = isnan(y) ? gap_of(value) : GAP_OTHER;
    }
    return line;
}

static chart_scale scale_across(const figure *picture)
{
    const sheet *rows = picture->plan.rows;
    const sheet_input *input = &rows->inputs[picture->x];
    chart_scale scale = {input_label(input), {INFINITY, -INFINITY}, .is_whole = true};
    for (size_t i = 0; i < picture->count; i++) {
        double x = figure_coordinate(picture, picture->order[i], picture->x);
        scale.limits = (interval){smaller(scale.limits.low, x), larger(scale.limits.high, x)};
        scale.is_whole &= x == floor(x);
    }
    const axis *along = request_axis(rows->job, input->id);
    if (along && !along->items) {
        scale.logarithmic = along->logarithmic;
    } else if (scale.limits.low > 0 && scale.limits.high > LOG_SCALE_FROM * scale.limits.low) {
        chart_scale spread = {.limits = scale.limits, .logarithmic = true};
        double excess = 0; /* of the mean positions on the two scales over the middle */
        for (size_t i = 0; i < picture->count; i++) {
            double x = figure_coordinate(picture, picture->order[i], picture->x);
            excess += position_of(scale, x) + position_of(spread, x) - 1;
        }
        scale.logarithmic = excess < 0;
    }
    return scale;
}

/* The heights, their errors and the marked level, on a scale that suits them. */
static chart_scale scale_up(const curve *curves, size_t count, height_kind kind, bool is_index)
{
    interval span = {fmin(kind.level, INFINITY), fmax(kind.level, -INFINITY)};
    for (const curve *line = curves; line < curves + count; line++) {
        for (size_t i = 0; i < line->count; i++) {
            const double heights[] = {line->y[i], line->low[i], line->high[i]};
            for (size_t k = 0; k < LENGTH(heights); k++) {
                if (isfinite(heights[k]) && (heights[k] > 0 || !(kind.level > 0))) {
                    span = (interval){smaller(span.low, heights[k]),
                                      clamp(heights[k], span.high, kind.highest)};
                }
            }
        }
    }
    span = span.low <= span.high ? span : (interval){0, 1};
    double base = kind.level > 0 ? kind.level : span.low;
    chart_scale scale = {kind.label, span,
                         .logarithmic = span.low > 0 && span.high > LOG_SCALE_FROM * base};
    if (scale.logarithmic) {
        scale.limits.low = larger(span.low, base / LOG_SCALE_DEPTH);
    } else if (span.high - span.low <= VISIBLE * fabs(span.high)) {
        double reach = span.high != 0 ? fabs(span.high) / 10 : 1;
        scale.limits = (interval){span.low - reach, span.high + reach};
    }
    bool starts_at_0 = is_index && !scale.logarithmic;
    scale.limits.low = starts_at_0 ? 0 : scale.limits.low;
    double low = value_at(scale, -MARGIN);
    scale.limits = (interval){span.low >= 0 ? larger(low, 0) : low, value_at(scale, 1 + MARGIN)};
    return scale;
}

/* Returns whether its error shows. An end that is not known lies at the edge. */
static bool add_errors(record *series, const curve *line, chart_scale up)
{
    bool shows = false;
    for (size_t i = 0; i < line->count; i++) {
        if (!isnan(line->low[i])) {
            line->low[i] = clamp(line->low[i], up.limits.low, up.limits.high);
            line->high[i] = clamp(line->high[i], up.limits.low, up.limits.high);
            shows |= position_of(up, line->high[i]) - position_of(up, line->low[i]) > VISIBLE;
        }
    }
    if (shows) {
        chart_points(series, "low", line->low, line->count);
        chart_points(series, "high", line->high, line->count);
    }
    return shows;
}

/* A point stands for half the way to its neighbour, if that is near. */
static double reach_of(const curve *line, chart_scale across, size_t point, size_t neighbour)
{
    double own = position_of(across, line->x[point]);
    return own + clamp((position_of(across, line->x[neighbour]) - own) / 2, -OVERHANG, OVERHANG);
}

/* Each curve gets a lane of its own, below the heights or above them, for where it has none.
 * Returns how many lanes there are. */
static size_t add_stretches(record *list, const curve *curves, size_t count, bool is_below,
                            chart_scale across, chart_scale up)
{
    size_t lanes = 0;
    for (size_t index = 0; index < count; index++) {
        const curve *line = &curves[index];
        size_t before = list->count;
        double inner = LANE * ((double)lanes + 0.3);
        double outer = LANE * ((double)lanes + 1.1);
        for (size_t first = 0, end = 1; first < line->count; first = end++) {
            while (end < line->count && line->gaps[end] == line->gaps[first]) {
                end++;
            }
            gap_kind kind = line->gaps[first];
            if (kind == GAP_OTHER || stretch_kinds[kind].is_below != is_below) {
                continue;
            }
            double from = reach_of(line, across, first, first > 0 ? first - 1 : first);
            double to = reach_of(line, across, end - 1, end < line->count ? end : end - 1);
            double lack = larger(SHORTEST - (to - from), 0) / 2;
            record *stretch = record_nest(list, NULL);
            typeset_put(stretch, "name", stretch_kinds[kind].name);
            record_put(stretch, "colour", text_cell(stretch_kinds[kind].colour));
            record_put(stretch, "series", exact_cell((double)index));
            record_put(stretch, "from", exact_cell(value_at(across, larger(from - lack, 0))));
            record_put(stretch, "to", exact_cell(value_at(across, smaller(to + lack, 1))));
            record_put(stretch, "low", exact_cell(value_at(up, is_below ? -outer : 1 + inner)));
            record_put(stretch, "high", exact_cell(value_at(up, is_below ? -inner : 1 + outer)));
            record_put(stretch, "at",
                       exact_cell(value_at(up, is_below ? -(inner + outer) / 2
                                                        : 1 + (inner + outer) / 2)));
        }
        lanes += list->count > before;
    }
    return lanes;
}

/* One group alone has a curve for each of the command's main results. */
static size_t read_curves(const figure *picture, size_t results, curve curves[MOST_CURVES])
{
    const arrangement *plan = &picture->plan;
    const size_t *groups = plan->groups.of_row;
    size_t count = 0;
    for (size_t first = 0, end = 1; first < picture->count; first = end++) {
        size_t group = groups[picture->order[first]];
        while (end < picture->count && groups[picture->order[end]] == group) {
            end++;
        }
        for (size_t result = 0; result < results; result++) {
            curves[count] = read_curve(picture, first, end - first, result);
            curves[count++].name =
                results > 1 ? plan->rows->results[result].title : picture->names[group];
        }
    }
    return count;
}

void add_curves(const question *q, const figure *picture)
{
    const sheet *rows = picture->plan.rows;
    const request *job = q->job;
    bool has_one = picture->plan.groups.count > 1 || job->view.shown_count > 0 || job->view.pivot;
    size_t results = has_one ? 1 : rows->result_count;
    curve curves[MOST_CURVES];
    size_t count = read_curves(picture, results, curves);
    if (q->doc->out_of_memory) {
        return;
    }
    height_kind kind = kind_of(rows, results > 1);
    chart_scale across = scale_across(picture);
    chart_scale up = scale_up(curves, count, kind, sheet_cell_at(rows, 0, 0).kind == CELL_INDEX);
    record *chart = chart_begin(q, "curves", picture->title, USUAL_WIDTH, USUAL_HEIGHT);
    record *series = record_list(chart, "series");
    bool has_errors = false;
    for (const curve *line = curves; line < curves + count; line++) {
        has_errors |=
            add_errors(chart_curve(series, line->name, line->x, line->y, line->count), line, up);
    }
    if (has_errors) {
        typeset_put(chart, "interval", may_sample(job) ? "99% interval" : "error bound");
    }
    if (kind.level_label) {
        chart_level(chart, kind.level, kind.level_label);
    }
    record *stretches = record_list(chart, "stretches");
    double below = (double)add_stretches(stretches, curves, count, true, across, up);
    double above = (double)add_stretches(stretches, curves, count, false, across, up);
    below = below > 0 ? LANE * (below + 0.4) : 0;
    above = above > 0 ? LANE * (above + 0.4) : 0;
    up.ticked = up.limits;
    up.limits = (interval){value_at(up, -below), value_at(up, 1 + above)};
    up.share = 1 / (1 + below + above);
    chart_axis(chart, "x", across);
    chart_axis(chart, "y", up);
}
