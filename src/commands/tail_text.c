/* The answer of `tail` for people: in words, and as a figure. */
#include "commands/tail.h"

#include "commands/chart.h"
#include "commands/quantities.h"
#include "commands/typeset.h"

#include <ctype.h>

static const interval chances = {0, 1};

/* The figure ends at this chance, unless a level lies deeper. */
#define LOWEST_DRAWN 1e-9

static const char *spell_frequency(document *doc, quantity share)
{
    if (share.at.value > 0.1) {
        return document_print(doc, "on %s of the steps", spell_chance(doc, share.at.value));
    }
    if (share.at.error < share.at.value) {
        return document_print(doc, "on 1 step in %s", spell_roughly(doc, 1 / share.at.value));
    }
    return share.known.high < 1  ? document_print(doc, "on fewer than 1 step in %s",
                                                  spell_roughly(doc, 1 / share.known.high))
           : share.known.low > 0 ? document_print(doc, "on more than 1 step in %s",
                                                  spell_roughly(doc, 1 / share.known.low))
                                 : "on an unknown share of the steps";
}

static void open_with_level(const question *q, const tail_answer *found, const law_level *level)
{
    document *doc = q->doc;
    double ratio = level_as(q, found, level, OF_LOSS).at.value;
    const char *event =
        level->kind == OF_LOSS
            ? document_print(doc, "The loss is above %.10g times its best", ratio)
        : isfinite(ratio)
            ? document_print(doc, "The loss is above %s times its best (‖x‖ > %.10g)",
                             spell_roughly(doc, ratio), level->value)
            : document_print(doc, "The distance to the optimum is above %.10g", level->value);
    const char *wait = spell_quantity(doc, level->wait, (interval){1, INFINITY}, spell_roughly);
    /* The mean wait then rests on the few runs that fall below the level at once. */
    bool starts_above = q->problem->setting.start > level_as(q, found, level, OF_DISTANCE).at.value;
    const char *risk = spell_quantity(doc, level->risk, chances, spell_chance);
    say(doc, "%s %s%s%s.", event, spell_frequency(doc, level->probability),
        starts_above ? "; the run starts above that"
        : !wait      ? ""
        : level->wait.known.high < 1.5
            ? "; it is there from the first step"
            : document_print(doc, "; the first such spike comes after %s%s steps",
                             isdigit((unsigned char)*wait) ? "about " : "", wait),
        risk ? document_print(doc, ", and the risk of one within %.0f steps is %s",
                              q->problem->setting.iterations, risk)
             : "");
}

static void open_with_quantiles(document *doc, const stationary_law *law)
{
    bool of_loss = !isnan(law->quantiles[OF_LOSS][0].known.low);
    const quantity *quantiles = law->quantiles[of_loss ? OF_LOSS : OF_DISTANCE];
    interval possible = {of_loss, INFINITY};
    const char *median = spell_quantity(doc, quantiles[0], possible, spell_roughly);
    const char *rare = spell_quantity(doc, quantiles[QUANTILES - 1], possible, spell_roughly);
    if (!median || !rare) {
        say(doc, "SGD settles into a stationary law, but the runs did not show it.");
    } else if (of_loss) {
        say(doc,
            "On a typical step the loss is %s times its best; 1 step in 10,000 reaches %s times.",
            median, rare);
    } else {
        say(doc,
            "On a typical step the distance to the optimum is %s; 1 step in 10,000 reaches %s.",
            median, rare);
    }
}

static void explain_power_law(document *doc, const tail_answer *found)
{
    const stationary_law *law = &found->law;
    cell alpha = found->index.alpha;
    if (found->index.status > ALPHACALC_OK) {
        explain_status(doc, found->index.status);
        return;
    }
    say(doc, "Far out, P(‖x‖ > u) nears C u^(−α), for the distance ‖x‖ to the optimum.");
    say(doc, "α: %s", spell_with_error(doc, (quantity){alpha.number, alpha.known}));
    quantity constant = quantity_exp(law->log_constant);
    if (!isfinite(law->log_constant.known.low)) {
        say(doc, "C is unknown%s.",
            law->is_sampled ? ": the runs did not reach the power law, so nothing is extrapolated"
                            : "");
        return;
    }
    bool is_huge = quantity_has_value(law->log_constant) && !quantity_has_value(constant);
    say(doc, is_huge ? "log C: %s" : "C: %s",
        spell_with_error(doc, is_huge ? law->log_constant : constant));
    const char *onset = spell_quantity(doc, law->onset, (interval){0, INFINITY}, spell_roughly);
    if (onset) {
        say(doc, "The power law is within 10%% from a distance of %s%s.", onset,
            isinf(law->onset.known.high) && !law->is_sampled
                ? ", where chances are too small to matter"
                : "");
    }
}

static void add_tables(const question *q, const tail_answer *found)
{
    document *doc = q->doc;
    const stationary_law *law = &found->law;
    bool has_extrapolated = false;
    bool are_clustered = true;
    for (size_t i = 0; i < QUANTILES; i++) {
        record *row = record_new(doc);
        record_add(row, NULL, "share of steps below", FOR_PEOPLE, exact_cell(quantile_shares[i]));
        add_quantity(row, "distance", "‖x‖", FOR_PEOPLE, law->quantiles[OF_DISTANCE][i]);
        add_quantity(row, "loss_ratio", "loss / best", FOR_PEOPLE, law->quantiles[OF_LOSS][i]);
        document_add_row(doc, FOR_PEOPLE, row);
    }
    paragraph(doc);
    for (size_t i = 0; i < law->level_count; i++) {
        has_extrapolated |= law->levels[i].is_extrapolated;
        are_clustered &= law->levels[i].wait.known.high * law->levels[i].probability.known.high > 1;
    }
    for (const law_level *level = law->levels; level < law->levels + law->level_count; level++) {
        record *row = record_new(doc);
        /* The level that was computed from the other has a key, and so is rounded. */
        record_add(row, level->kind == OF_LOSS ? "distance" : NULL, "‖x‖ above", FOR_PEOPLE,
                   exact_cell(level_as(q, found, level, OF_DISTANCE).at.value));
        record_add(row, level->kind == OF_LOSS ? NULL : "loss_ratio", "loss / best", FOR_PEOPLE,
                   exact_cell(level_as(q, found, level, OF_LOSS).at.value));
        add_level_results(q, row, FOR_PEOPLE, level);
        record_add(row, NULL, "from", has_extrapolated ? FOR_PEOPLE : 0,
                   text_cell(level->is_extrapolated ? "α" : "runs"));
        document_add_row(doc, FOR_PEOPLE, row);
    }
    if (law->level_count > 0 && are_clustered) {
        say(doc, "Spikes come in clusters, so the wait for the first is longer than 1 over their "
                 "share.");
    }
    if (has_extrapolated) {
        say(doc, "Rows from α are extrapolated with the power law, from levels that the runs did "
                 "reach.");
    }
    if (law->is_sampled) {
        say(doc,
            "Sampled from %.0f runs, of %s steps in all. Errors are 99%% intervals, and what was "
            "not seen is only bounded.",
            law->runs, spell_roughly(doc, law->steps));
    }
}

void explain_tail(const question *q, const tail_answer *found)
{
    document *doc = q->doc;
    const stationary_law *law = &found->law;
    if (!found->has_law) {
        say(doc,
            found->index.status == ALPHACALC_UNSTABLE
                ? "SGD diverges here, so there is no stationary law; forecast shows how fast the "
                  "loss grows."
                : "It is unknown whether SGD settles here, so no stationary law is given; forecast "
                  "shows a run of a given length.");
    } else if (law->level_count > 0) {
        const law_level *level = law->levels;
        while (level->kind != law->levels[law->level_count - 1].kind) {
            level++;
        }
        open_with_level(q, found, level); /* the first of the loss, if there is one */
    } else {
        open_with_quantiles(doc, law);
    }
    paragraph(doc);
    describe_problem(q);
    if (found->has_law) {
        explain_power_law(doc, found);
        add_tables(q, found);
    } else if (q->status == ALPHACALC_OK) {
        explain_status(doc, found->index.status);
    }
    explain_status(doc, q->status);
}

void draw_tail(const question *q, const stationary_law *law)
{
    document *doc = q->doc;
    const law_curve *curve = &law->curve;
    double lowest = LOWEST_DRAWN;
    for (size_t i = 0; i < law->level_count; i++) {
        lowest = fmin(lowest, law->levels[i].probability.at.value / 10);
    }
    size_t count = 2;
    while (count < curve->count && curve->chance[count - 1] > lowest) {
        count++;
    }
    record *picture = chart_begin(q, "curves", spell_own_title(q), USUAL_WIDTH, USUAL_HEIGHT);
    chart_axis(picture, "x",
               (chart_scale){
                   curve->kind == OF_LOSS ? "loss over its best, u" : "distance to the optimum, u",
                   chart_cover((interval){INFINITY, 0}, curve->at, count), .logarithmic = true});
    chart_axis(picture, "y",
               (chart_scale){
                   "share of steps above u", {curve->chance[count - 1], 1.5}, .logarithmic = true});
    record *series = record_list(picture, "series");
    chart_curve(series, law->is_sampled ? "sampled" : "solved", curve->at, curve->chance, count);
    if (curve->kind == OF_DISTANCE && quantity_has_value(law->log_constant)) {
        cell alpha = estimate_cell(CELL_VALUE, law->alpha, 4);
        alpha.is_alone = true;
        double line[CURVE_POINTS];
        for (size_t i = 0; i < count; i++) {
            line[i] = exp(
                smaller(law->log_constant.at.value - law->alpha.value * log(curve->at[i]), 600));
        }
        chart_curve(series,
                    typeset_math(doc, document_print(doc, "power law, α = %s", spell(alpha).text)),
                    curve->at, line, count);
    }
    if (law->is_sampled) {
        double ends[2][CURVE_POINTS];
        for (size_t i = 0; i < count; i++) {
            ends[0][i] = larger(curve->band[i].low, curve->chance[count - 1] / 10);
            ends[1][i] = curve->band[i].high;
        }
        chart_band(picture, "99% interval", curve->at, ends[0], ends[1], count);
    }
}
