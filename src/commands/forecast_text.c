/* The answer of `forecast` for people: in words, and as a figure. */
#include "commands/forecast.h"

#include "commands/chart.h"
#include "commands/quantities.h"

/* The table shows the run in so many parts, and the figure in at most so many. */
enum { TABLE_PARTS = 10, MOST_DRAWN = 2000 };

/* Losses that span more than this ratio are drawn on a log scale. */
#define LOG_SCALE_FROM 8.

/* The figure's height in inches, and the stepsizes' share of it. */
#define TWO_PANEL_HEIGHT 4.0
#define LOWER_SHARE 0.27

static const char *spell_loss(document *doc, double loss)
{
    return document_print(doc, loss >= 1000 && loss < 1e6 ? "%.0f" : "%.4g", loss);
}

static const char *spell_mean(document *doc, const loss_forecast *found, size_t step,
                              quantity log_loss)
{
    double loss = found->series[SERIES_MEAN].values[step - 1];
    return isnormal(loss) || !isfinite(log_loss.at.value)
               ? spell_loss(doc, loss)
               : document_print(doc, "10^%.0f", log_loss.at.value / M_LN10);
}

static void open_with_sentence(document *doc, const loss_forecast *found)
{
    quantity median = series_at(&found->series[SERIES_MEDIAN], found->steps - 1);
    const char *typical = spell_quantity(doc, median, (interval){0, INFINITY}, spell_loss);
    const spike_level *level = found->levels;
    const char *risk =
        level ? spell_quantity(doc, level->risk, (interval){0, 1}, spell_chance) : NULL;
    const char *ends =
        typical ? document_print(doc, "a typical run ends at %s", typical)
        : quantity_has_value(found->log_final_loss)
            ? document_print(doc, "the mean ends at %s",
                             spell_mean(doc, found, found->steps, found->log_final_loss))
            : "its end was not reached";
    say(doc, "The loss starts at %s, and after %zu step%s %s, where the best is %s%s.",
        spell_loss(doc, found->first_loss.at.value), found->steps, found->steps == 1 ? "" : "s",
        ends, spell_loss(doc, found->optimal_loss.at.value),
        risk ? document_print(doc,
                              "; the risk that it passes %.10g times its start on the way is %s",
                              level->loss_ratio, risk)
             : "");
    paragraph(doc);
}

static void explain_mean(document *doc, const loss_forecast *found)
{
    size_t rare = step_of_rare_runs(found);
    if (found->peak_step > 0) {
        say(doc, "The mean loss ends at %s, and is highest after step %zu, at %s.",
            spell_mean(doc, found, found->steps, found->log_final_loss), found->peak_step,
            spell_mean(doc, found, found->peak_step, found->log_peak_loss));
    }
    if (rare > 0) {
        double mean = found->series[SERIES_MEAN].values[rare - 1];
        double ratio = mean / found->series[SERIES_MEDIAN].values[rare - 1];
        bool is_beyond = mean > series_at(&found->series[SERIES_HIGH], rare - 1).known.high;
        say(doc,
            "The mean rests on rare runs: after step %zu it is %s times the loss of a typical "
            "run%s.",
            rare, spell_roughly(doc, ratio),
            is_beyond ? ", and fewer than 1 run in 200 reaches it" : "");
    }
}

static void add_step(document *doc, const loss_forecast *found, size_t step)
{
    static const char *const titles[SERIES_COUNT] = {"mean loss", "typical", "99% from", "to"};
    record *row = record_new(doc);
    record_add(row, NULL, "step", FOR_PEOPLE, exact_cell((double)(step + 1)));
    record_add(row, NULL, "η", FOR_PEOPLE,
               estimate_cell(CELL_VALUE, (alphacalc_estimate){found->stepsizes[step], 0}, 3));
    for (series_id id = 0; id < SERIES_COUNT; id++) {
        add_quantity(row, "loss", titles[id], FOR_PEOPLE, series_at(&found->series[id], step));
    }
    document_add_row(doc, FOR_PEOPLE, row);
}

void explain_forecast(const question *q, const loss_forecast *found)
{
    document *doc = q->doc;
    open_with_sentence(doc, found);
    describe_run(q, found->steps);
    explain_mean(doc, found);
    for (size_t step = 0; step < found->steps; step++) {
        bool ends_part =
            (step + 1) * TABLE_PARTS / found->steps > step * TABLE_PARTS / found->steps;
        if (step == 0 || ends_part || step + 1 == found->peak_step) {
            add_step(doc, found, step);
        }
    }
    paragraph(doc);
    for (size_t i = 0; i < found->level_count; i++) {
        record *row = record_new(doc);
        record_add(row, NULL, "loss / start above", FOR_PEOPLE,
                   exact_cell(found->levels[i].loss_ratio));
        add_quantity(row, "risk", "risk", FOR_PEOPLE, found->levels[i].risk);
        document_add_row(doc, FOR_PEOPLE, row);
    }
    say(doc,
        "The mean is exact. The typical loss is the median of %zu simulated runs; it, the band and "
        "any risk have 99%% intervals.",
        found->runs);
    explain_status(doc, q->status);
}

/* Of each stretch of steps, the largest value stands for all; or the least, if `sign` is -1. */
static double *thinned(document *doc, const double *values, size_t steps, size_t count, double sign)
{
    double *kept = document_alloc(doc, count * sizeof *kept);
    for (size_t i = 0; kept && i < count; i++) {
        kept[i] = NAN;
        for (size_t step = i * steps / count; step < (i + 1) * steps / count; step++) {
            kept[i] = sign * fmax(sign * kept[i], sign * values[step]);
        }
    }
    return kept;
}

void draw_forecast(const question *q, const loss_forecast *found)
{
    document *doc = q->doc;
    size_t steps = found->steps;
    size_t count = steps < MOST_DRAWN ? steps : MOST_DRAWN;
    double *x = document_alloc(doc, count * sizeof *x);
    double *stepsizes = thinned(doc, found->stepsizes, steps, count, 1);
    double *y[SERIES_COUNT];
    for (series_id id = 0; id < SERIES_COUNT; id++) {
        y[id] = thinned(doc, found->series[id].values, steps, count, id == SERIES_LOW ? -1 : 1);
    }
    if (doc->out_of_memory) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        size_t last = (i + 1) * steps / count;
        x[i] = (double)last;
    }
    double optimal = found->optimal_loss.at.value;
    interval losses = chart_cover((interval){INFINITY, 0}, &optimal, 1);
    for (series_id id = 0; id < SERIES_COUNT; id++) {
        losses = chart_cover(losses, y[id], count);
    }
    losses = losses.high > 0 ? losses : (interval){0, 1};
    bool logarithmic = losses.low > 0 && losses.high > LOG_SCALE_FROM * losses.low;
    double margin = larger(losses.high - losses.low, losses.high / 1000) / 20;
    losses = logarithmic ? (interval){losses.low / 1.3, losses.high * 1.3}
                         : (interval){larger(losses.low - margin, 0), losses.high + margin};

    /* An area can't have gaps. */
    for (size_t i = 0; i < count; i++) {
        for (series_id id = SERIES_LOW; id <= SERIES_HIGH; id++) {
            y[id][i] = isnan(y[id][i]) ? losses.low : clamp(y[id][i], losses.low, losses.high);
        }
    }
    record *picture = chart_begin(q, "curves", spell_own_title(q), USUAL_WIDTH, TWO_PANEL_HEIGHT);
    chart_axis(picture, "x", (chart_scale){"step", {0, (double)steps}, .is_whole = true});
    chart_axis(picture, "y", (chart_scale){"loss", losses, logarithmic, .share = 1 - LOWER_SHARE});
    record *series = record_list(picture, "series");
    chart_curve(series, "mean", x, y[SERIES_MEAN], count);
    chart_curve(series, "median", x, y[SERIES_MEDIAN], count);
    chart_band(picture, "99% of runs", x, y[SERIES_LOW], y[SERIES_HIGH], count);
    if (optimal > 0) {
        chart_level(picture, optimal, "optimal");
    }
    const schedule *plan = &q->problem->setting.plan;
    record *below = record_nest(picture, "below");
    record_put(below, "share", exact_cell(LOWER_SHARE));
    chart_axis(below, "y",
               (chart_scale){plan->law == LAW_CYCLE ? "stepsize" : "mean η",
                             {0, 1.1 * plan->highest},
                             .share = LOWER_SHARE});
    chart_curve(record_list(below, "series"), "stepsize", x, stepsizes, count);
}
