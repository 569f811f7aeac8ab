#include "commands/chart.h"

#include "core/numeric.h"

/* gnuplot takes what lies further from 1 than this for no number. */
#define DRAWN_RANGE 1e290

record *chart_begin(document *doc, const char *title)
{
    record *picture = doc->figure = record_new(doc);
    record_put(picture, "kind", text_cell("curves"));
    record_put(picture, "title", text_cell(title));
    return picture;
}

record *chart_axis(record *panel, const char *key, const char *label, bool logarithmic,
                   interval limits)
{
    record *along = record_nest(panel, key);
    record_put(along, "label", text_cell(label));
    record_put(along, "log", truth_cell(logarithmic));
    record_put(along, "low", exact_cell(limits.low));
    record_put(along, "high", exact_cell(limits.high));
    return along;
}

static void put_points(record *into, const char *key, const double *values, size_t count)
{
    double *drawn = document_alloc(into->owner, (count + 1) * sizeof *drawn);
    for (size_t i = 0; drawn && i < count; i++) {
        drawn[i] = isfinite(values[i]) ? values[i] : NAN;
    }
    record_put(into, key, list_cell(drawn, count));
}

void chart_curve(record *series, const char *name, const double *x, const double *y, size_t count)
{
    record *curve = record_nest(series, NULL);
    record_put(curve, "name", text_cell(name));
    put_points(curve, "x", x, count);
    put_points(curve, "y", y, count);
}

void chart_band(record *panel, const char *name, const double *x, const double *low,
                const double *high, size_t count)
{
    record *band = record_nest(panel, "band");
    record_put(band, "name", text_cell(name));
    put_points(band, "x", x, count);
    put_points(band, "low", low, count);
    put_points(band, "high", high, count);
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
