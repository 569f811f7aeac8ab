#include "models/isotropic/panels.h"

#include "core/numeric.h"
#include "model/setting.h"

#include <stdlib.h>

/* In a mean of h: a panel this far below the heaviest, as a log, is left out, and one across which
 * log h changes by this much is halved unseen. In nats: the first is below the square of a
 * rounding, and 17 nodes resolve the second to 1e-11. */
#define NEGLIGIBLE 80.0
#define TOO_STEEP 6.0

/* Below this s, log h seldom spans NEGLIGIBLE, and looking at the ends first would not pay. */
#define SCREENED_ORDER 30.0

/* A rule's error follows the largest values in its panel, wherever the stepsizes crowd. It may be
 * this many times the error of the values that carry the weight. */
#define MOST_MAGNIFICATION 64.0

typedef enum { UNSEEN, ENDS_SEEN, SEEN } progress;

typedef struct {
    rule rule;
    step_point points[RULE_NODES];
    progress state;
    bool left_out, final;
    double error, noise;   /* of the rule and of the method, times the mass */
    double weighted_noise; /* the method's, by the shares of the nodes */
} panel;

struct panels {
    const setting *run;
    rule_maker maker;
    bool pointwise; /* a light panel must be as good as a heavy one */
    size_t count;
    panel *items[MOST_PANELS];
};

static void start_panel(const setting *run, const rule *part, panel *item)
{
    item->rule = *part;
    item->state = UNSEEN;
    item->left_out = false;
    item->final = part->exact;
    for (size_t j = 0; j < part->count; j++) {
        step_point_init(&item->points[j], run, run->plan.scale * part->nodes[j]);
    }
}

panels *panels_new(const setting *run)
{
    panels *set = calloc(1, sizeof *set);
    if (!set) {
        return NULL;
    }
    set->run = run;
    set->items[set->count++] = malloc(sizeof(panel));
    if (!rule_maker_init(&set->maker, &run->plan) || !set->items[0]) {
        panels_free(set);
        return NULL;
    }
    rule all = rule_for_all(&set->maker);
    start_panel(run, &all, set->items[0]);
    return set;
}

void panels_free(panels *set)
{
    if (set) {
        for (size_t i = 0; i < set->count; i++) {
            free(set->items[i]);
        }
        rule_maker_free(&set->maker);
        free(set);
    }
}

/* Halves the panel if it can, and says so in *changed. */
static alphacalc_status split(panels *set, panel *item, bool *changed)
{
    rule halves[2];
    if (item->final || set->count == MOST_PANELS || !rule_split(&set->maker, &item->rule, halves)) {
        item->final = true;
        return ALPHACALC_OK;
    }
    panel *added = malloc(sizeof *added);
    if (!added) {
        return context_no_memory(set->run->caller);
    }
    start_panel(set->run, &halves[0], item);
    start_panel(set->run, &halves[1], added);
    set->items[set->count++] = added;
    *changed = true;
    return ALPHACALC_OK;
}

static double end_value(const panel *item, bool upper)
{
    return item->points[upper ? item->rule.count - 1 : 0].result.value;
}

static double log_bound(const panel *item)
{
    return log(item->rule.mass) + larger(end_value(item, false), end_value(item, true));
}

/* At a large s nearly all of a mean of h comes from the ends of the range. There h is convex in the
 * stepsize, so a panel's two ends bound it, and two evaluations settle most panels. */
static alphacalc_status screen(panels *set, step_method *method, double s, bool *changed)
{
    double heaviest = -INFINITY;
    for (size_t i = 0; i < set->count; i++) {
        panel *item = set->items[i];
        for (size_t end = 0; item->state == UNSEEN && end < 2; end++) {
            alphacalc_status status =
                evaluate_steps(method, item->points + end * (item->rule.count - 1), 1, s);
            if (status != ALPHACALC_OK) {
                return status;
            }
        }
        item->state = item->state == UNSEEN ? ENDS_SEEN : item->state;
        heaviest = larger(heaviest, log_bound(item));
    }
    alphacalc_status status = ALPHACALC_OK;
    for (size_t i = 0, count = set->count; i < count && status == ALPHACALC_OK; i++) {
        panel *item = set->items[i];
        item->left_out = log_bound(item) < heaviest - NEGLIGIBLE;
        if (!item->left_out && fabs(end_value(item, true) - end_value(item, false)) > TOO_STEEP &&
            log_bound(item) > heaviest - 2 * TOO_STEEP) {
            status = split(set, item, changed);
        }
    }
    return status;
}

/* Sets the panel's errors and returns its part of the mean, all in units of e^unit for h. */
static double assess(const panels *set, panel *item, bool of_h, double unit, bool sampled)
{
    double values[RULE_NODES];
    double sum = 0;
    double size = 0;
    item->noise = item->weighted_noise = 0;
    for (size_t j = 0; j < item->rule.count; j++) {
        const step_point *point = &item->points[j];
        double log_h = point->result.value;
        double h = of_h ? exp(log_h - unit) : 1;
        values[j] = !of_h ? log_h : unit == 0 ? expm1(log_h) : h;
        sum += item->rule.shares[j] * h;
        double noise =
            8 * ROUNDOFF * fabs(values[j]) +
            h * (total_error(&point->result) + (sampled ? sampling_error(point->deviations) : 0));
        size += fabs(values[j]) / (double)item->rule.count;
        item->noise += noise;
        item->weighted_noise += fabs(item->rule.shares[j]) * noise;
    }
    item->noise *= item->rule.mass / (double)item->rule.count;
    /* Together the shares are off by a few roundings of the whole mass. */
    item->error = item->rule.exact
                      ? 0
                      : item->rule.mass *
                            (rule_interpolation_error(&set->maker, values) + 4 * ROUNDOFF * size);
    return sum;
}

/* Evaluates the panels that count, and halves those whose rule is worse than their values. */
static alphacalc_status refine(panels *set, step_method *method, double s, bool of_h, double *error,
                               bool *changed)
{
    double unit = -INFINITY;
    for (size_t i = 0; i < set->count; i++) {
        panel *item = set->items[i];
        if (!item->left_out && item->state != SEEN) {
            alphacalc_status status = evaluate_steps(method, item->points, item->rule.count, s);
            if (status != ALPHACALC_OK) {
                return status;
            }
            item->state = SEEN;
        }
        for (size_t j = 0; !item->left_out && j < item->rule.count; j++) {
            unit = larger(unit, item->points[j].result.value);
        }
    }
    unit = fabs(unit) < 2 ? 0 : unit;
    double mean = 0;
    double noise = 0;
    double weighted_noise = 0;
    *error = 0;
    for (size_t i = 0; i < set->count; i++) {
        panel *item = set->items[i];
        if (!item->left_out) {
            mean += assess(set, item, of_h, unit, method->sampled);
            noise += item->noise;
            weighted_noise += item->weighted_noise;
            *error += item->error;
        }
    }
    *error = mean > 0 ? *error / mean : INFINITY;
    alphacalc_status status = ALPHACALC_OK;
    for (size_t i = 0, count = set->count; i < count && status == ALPHACALC_OK; i++) {
        panel *item = set->items[i];
        double allowed = larger(item->noise, set->pointwise ? 0 : noise / (double)count);
        if (!item->left_out &&
            item->error > smaller(allowed, MOST_MAGNIFICATION * weighted_noise)) {
            status = split(set, item, changed);
        }
    }
    return status;
}

alphacalc_status panels_evaluate(panels *set, step_method *method, double s, bool of_h,
                                 double *error)
{
    for (size_t i = 0; i < set->count; i++) {
        set->items[i]->state = UNSEEN;
    }
    alphacalc_status status = ALPHACALC_OK;
    for (bool changed = true; changed && status == ALPHACALC_OK;) {
        changed = false;
        for (size_t i = 0; i < set->count; i++) {
            set->items[i]->left_out = false;
        }
        if (of_h && s > SCREENED_ORDER) {
            status = screen(set, method, s, &changed);
        }
        if (!changed && status == ALPHACALC_OK) {
            status = refine(set, method, s, of_h, error, &changed);
        }
    }
    return status;
}

size_t panels_list(const panels *set, const step_point **points, double *shares)
{
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        const panel *item = set->items[i];
        /* A panel that is left out still has its share, which one end stands for. */
        for (size_t j = 0; j < (item->left_out ? 1 : item->rule.count); j++) {
            points[count] = &item->points[j];
            shares[count++] = item->left_out ? item->rule.mass : item->rule.shares[j];
        }
    }
    return count;
}

static int by_stepsize(const void *left, const void *right)
{
    double x = ((const interpolant *)left)->low;
    double y = ((const interpolant *)right)->low;
    return (x > y) - (x < y);
}

static void list_interpolants(const panels *set, interpolant *curves)
{
    for (size_t i = 0; i < set->count; i++) {
        const panel *item = set->items[i];
        double values[RULE_NODES];
        double noise = 0;
        for (size_t j = 0; j < RULE_NODES; j++) {
            values[j] = item->points[j].result.value;
            noise = larger(noise, total_error(&item->points[j].result));
        }
        curves[i] = rule_interpolant(&set->maker, &item->rule, values, noise);
    }
    qsort(curves, set->count, sizeof *curves, by_stepsize);
}

static const interpolant *curve_at(const interpolant *curve, size_t count, double eta)
{
    for (; count > 1; count -= count / 2) {
        curve += curve[count / 2].low <= eta ? count / 2 : 0;
    }
    return curve;
}

/* Neighbours in a list mostly share a panel, and are then evaluated in vectors. */
enum { BLOCK = 128 };

static void interpolate_block(const interpolant *curves, size_t panel_count, const schedule *plan,
                              size_t first, size_t count, alphacalc_estimate *restrict log_h)
{
    double low = INFINITY;
    double high = 0;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        low = smaller(low, schedule_step(plan, first + i));
        high = larger(high, schedule_step(plan, first + i));
    }
    const interpolant *shared = curve_at(curves, panel_count, low);
    if (shared == curve_at(curves, panel_count, high)) {
        for (size_t i = 0; i < count; i++) {
            log_h[i] = interpolant_at(shared, schedule_step(plan, first + i));
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        double eta = schedule_step(plan, first + i);
        log_h[i] = interpolant_at(curve_at(curves, panel_count, eta), eta);
    }
}

/* The panels cover the whole interval of the stepsizes, so the list is read only once. */
static alphacalc_status interpolate_states(const setting *run, step_method *method, double s,
                                           state_visitor *visit, void *context)
{
    const schedule *plan = &run->plan;
    setting whole = *run;
    whole.plan = (schedule){LAW_UNIFORM, .scale = 1, .lowest = plan->lowest,
                            .highest = plan->highest, .centre = plan->centre};
    panels *set = panels_new(&whole);
    interpolant *curves = malloc(MOST_PANELS * sizeof *curves);
    alphacalc_status status = set && curves ? ALPHACALC_OK : context_no_memory(run->caller);
    if (status == ALPHACALC_OK) {
        set->pointwise = true;
        status = panels_evaluate(set, method, s, false, &(double){0});
    }
    if (status == ALPHACALC_OK) {
        list_interpolants(set, curves);
        for (size_t first = 0; first < plan->states; first += BLOCK) {
            alphacalc_estimate log_h[BLOCK];
            size_t count = plan->states - first < BLOCK ? plan->states - first : BLOCK;
            interpolate_block(curves, set->count, plan, first, count, log_h);
            visit(context, first, count, log_h);
        }
    }
    free(curves);
    panels_free(set);
    return status;
}

alphacalc_status each_log_h(const setting *run, double s, size_t most_direct, state_visitor *visit,
                            void *context)
{
    const schedule *plan = &run->plan;
    step_method *method = quad_method_new(run);
    alphacalc_status status = method ? ALPHACALC_OK : context_no_memory(run->caller);
    bool direct = plan->states <= most_direct || plan->lowest == plan->highest;
    alphacalc_estimate log_h = {0};
    for (size_t i = 0; direct && i < plan->states && status == ALPHACALC_OK; i++) {
        if (i == 0 || plan->steps[i] != plan->steps[i - 1]) {
            status = evaluate_step(method, run, schedule_step(plan, i), s, &log_h);
        }
        visit(context, i, 1, &log_h);
    }
    if (!direct && status == ALPHACALC_OK) {
        status = interpolate_states(run, method, s, visit, context);
    }
    free(method);
    return status;
}
