/* The positive root of log lambda.
 *
 * log lambda is convex and vanishes at 0, so g(s) = log lambda(s) / s rises, starts at rho, and has
 * no root but alpha. GSL's Newton solver runs on g, which is nearly straight; where its step would
 * leave what convexity allows, it is handed the slope of a safe step instead. */
#include "solve/root.h"

#include "core/numeric.h"
#include "solve/bracket.h"

#include <gsl/gsl_roots.h>

enum { MOST_EVALUATIONS = 200, MOST_RETREATS = 5 };

/* A smaller alpha is reported only as lying below this. */
#define ALPHA_FLOOR 1e-100

/* The relative accuracy that a tiny alpha is given where that is possible. */
#define TINY_ALPHA_TOL 1e-6

/* Within this share of alpha, its tangent can stand for log lambda. Else only sure signs count. */
#define STRAIGHT_SHARE 0.05

typedef struct {
    rate *source;
    alphacalc_status status;
    double s;
    growth at;
    double low, high; /* log lambda is surely negative at one, and positive at the other */
    double tangent;   /* the least zero of a tangent, which convexity puts above alpha */
    bool g_misled;
} search;

/* s times the slope of g. */
static double g_slope(const search *state)
{
    return state->at.slope - state->at.value / state->s;
}

static void visit(search *state, double s)
{
    state->s = s;
    state->status = state->source->evaluate(state->source, s, &state->at);
    const growth *at = &state->at;
    if (state->status != ALPHACALC_OK) {
        return;
    }
    if (fabs(at->value) > total_error(at) * (state->source->sampled ? 2 : 1)) {
        *(at->value < 0 ? &state->low : &state->high) = s;
    }
    if (at->slope > 2 * at->slope_error) {
        double unsure = clamp(2 * at->slope_error / at->slope, 1e-8, 0.5);
        double zero = larger(s - at->value / at->slope, s * unsure);
        state->tangent = state->source->sampled ? zero : smaller(state->tangent, zero);
    }
}

static double next_point(search *state)
{
    double s = state->s;
    double high = smaller(state->high, 8 * s);
    double slope = g_slope(state);
    double newton = slope > 0 ? s - state->at.value / slope : NAN;
    bool by_tangent = state->tangent > state->low && state->tangent < state->high;
    if (newton > state->low && newton < high && !(state->g_misled && by_tangent) &&
        (!by_tangent || state->source->sampled || newton <= state->tangent)) {
        return newton;
    }
    /* Where the far hump takes over, g bends sharply and log lambda itself is the straighter. */
    state->g_misled = state->high < INFINITY && state->low > 0;
    if (by_tangent && state->tangent != s && (state->high < INFINITY || state->tangent < high)) {
        return state->tangent;
    }
    if (state->high == INFINITY) {
        return high;
    }
    return state->low > 0 ? sqrt(state->low) * sqrt(state->high) : smaller(s, state->high) / 8;
}

static bool has_converged(const search *state)
{
    const growth *at = &state->at;
    double slope = g_slope(state);
    double reach = (state->source->sampled ? 3 : 1) * total_error(at);
    return slope > 0 && fabs(at->value) <= larger(reach, 8 * ROUNDOFF * state->s * slope) &&
           fabs(at->value) < slope * state->s / 2;
}

static bool is_over(const search *state)
{
    return state->status != ALPHACALC_OK || has_converged(state) || state->low >= ALPHA_LIMIT ||
           state->high <= ALPHA_FLOOR || state->high - state->low <= 8 * ROUNDOFF * state->low;
}

/* GSL calls its error handler for a zero slope or a value that is not finite, so it sees neither.
 */
static void value_and_slope(double s, void *context, double *value, double *slope)
{
    search *state = context;
    if (s != state->s) {
        visit(state, clamp(s, ALPHA_FLOOR, ALPHA_LIMIT));
    }
    *value = 0;
    *slope = 1;
    if (!is_over(state)) {
        double g = state->at.value / state->s;
        double safe_slope = g / (s - next_point(state));
        *value = isnormal(safe_slope) ? g : 0;
        *slope = isnormal(safe_slope) ? safe_slope : 1;
    }
}

static double value_only(double s, void *context)
{
    double value = 0;
    double slope = 0;
    value_and_slope(s, context, &value, &slope);
    return value;
}

static double slope_only(double s, void *context)
{
    double value = 0;
    double slope = 0;
    value_and_slope(s, context, &value, &slope);
    return slope;
}

static void iterate(search *state)
{
    double storage[8]; /* gsl_root_fdfsolver_alloc would abort if memory ran out */
    gsl_root_fdfsolver solver = {.type = gsl_root_fdfsolver_newton, .state = storage};
    gsl_function_fdf function = {value_only, slope_only, value_and_slope, state};
    gsl_root_fdfsolver_set(&solver, &function, state->s);
    for (int i = 0; i < MOST_EVALUATIONS && !is_over(state); i++) {
        gsl_root_fdfsolver_iterate(&solver);
    }
}

/* The root, and in *rounding the part of its error that more effort would not reduce. */
static alphacalc_estimate conclude(const search *state, double *rounding)
{
    const growth *at = &state->at;
    if (!has_converged(state)) {

        *rounding = ALPHA_FLOOR / 2;
        return state->high <= ALPHA_FLOOR ? (alphacalc_estimate){*rounding, *rounding}
                                          : (alphacalc_estimate){state->s, INFINITY};
    }
    double slope = g_slope(state);
    double step = at->value / slope;
    double least_slope = larger(slope - at->slope_error, state->source->sampled ? 0 : slope / 4);
    *rounding = at->rounding / least_slope + 2 * ROUNDOFF * state->s;
    double from_step = fabs(step) * (at->slope_error / least_slope + fabs(step) / state->s);
    double error = least_slope > 0 ? at->error / least_slope + from_step + *rounding : INFINITY;
    *rounding = isfinite(*rounding) ? *rounding : 0;
    return (alphacalc_estimate){state->s - step, error};
}

bool rate_refine(rate *source, double factor)
{
    return source->refine(source, clamp(1.25 * factor, 1.25, source->sampled ? 4 : 1e4));
}

alphacalc_status rate_enclose(rate *source, double s, enclosure *known)
{
    if (source->enclose) {
        return source->enclose(source, s, known);
    }
    growth at = {0};
    alphacalc_status status = source->evaluate(source, s, &at);
    double value = at.value / (s > 0 ? s : 1);
    double error = total_error(&at) / (s > 0 ? s : 1);
    *known = (enclosure){value - error, value + error, value, error, s > 0 ? at.slope : NAN};
    return status;
}

alphacalc_status say_bracket(call_context *caller, const char *prefix, const char *name)
{
    bool is_late = context_seconds_left(caller) <= 0;
    const char *cause = is_late ? "the budget ran out" : "the accuracy was not reached";
    const char *advice =
        is_late ? "raise --budget or --tol" : "allow a larger --tol, or a long --budget";
    if (isinf(caller->known.high)) {
        return context_say(caller, ALPHACALC_INACCURATE, "%s: %s%s is at least %.4g; %s", cause,
                           prefix, name, caller->known.low, advice);
    }
    return context_say(caller, ALPHACALC_INACCURATE, "%s: %s%s lies between %.4g and %.4g; %s",
                       cause, prefix, name, caller->known.low, caller->known.high, advice);
}

alphacalc_status find_rho(const setting *run, rate *source, alphacalc_estimate *rho)
{
    growth drift;
    do {
        alphacalc_status status = source->evaluate(source, 0, &drift);
        if (status != ALPHACALC_OK) {
            return status;
        }
        *rho = (alphacalc_estimate){drift.value, total_error(&drift)};
        if (fabs(rho->value) > rho->error) {
            return rho->value < 0 ? ALPHACALC_OK : ALPHACALC_UNSTABLE;
        }
    } while (drift.error > drift.rounding / 4 && rate_refine(source, INFINITY));
    if (drift.error > drift.rounding / 4 && context_seconds_left(run->caller) <= 0) {
        run->caller->known_rho = (interval){rho->value - rho->error, rho->value + rho->error};
        run->caller->known = (interval){0, INFINITY};
        *rho = (alphacalc_estimate){NAN, NAN};
        return say_bracket(run->caller, "", "alpha");
    }
    return context_say(run->caller, ALPHACALC_BORDERLINE, "rho is within its error of 0");
}

/* The factor by which the part of the error that effort reduces exceeds what `goal` leaves it. If
 * rounding alone exceeds the goal, it need only be small beside that. */
static double shortfall(double error, double rounding, double goal)
{
    return (error - rounding) / (rounding < goal ? goal - rounding : rounding);
}

static alphacalc_status find_root(const setting *run, search *state, alphacalc_estimate *alpha)
{
    rate *source = state->source;
    for (int retreats = 0;;) {
        iterate(state);
        interval *known = &run->caller->known;
        *known = (interval){larger(known->low, state->low), smaller(known->high, state->high)};
        double below = larger(known->low, 1);
        /* A moment that is out of reach may lie far past the root. */
        if (state->status == ALPHACALC_INACCURATE && !source->sampled && state->s > 2 * below &&
            retreats++ < MOST_RETREATS) {
            visit(state, larger(sqrt(below * state->s), state->s / 4));
            continue;
        }
        if (state->status != ALPHACALC_OK) {
            bool is_bounded = state->status == ALPHACALC_INACCURATE && known->low > 0;
            return is_bounded
                       ? context_say(
                             run->caller, state->status,
                             "alpha is at least %.4g, and the moment of order %.4g is out of reach",
                             known->low, state->s)
                       : state->status;
        }
        if (state->low >= ALPHA_LIMIT) {
            return context_say(run->caller, ALPHACALC_ABOVE_LIMIT, "alpha is above 1e9");
        }
        double rounding = 0;
        *alpha = conclude(state, &rounding);
        double goal = run->tol * larger(1, alpha->value);
        double wish =
            source->sampled ? goal : smaller(goal, larger(run->tol, TINY_ALPHA_TOL) * alpha->value);
        double factor = shortfall(alpha->error, rounding, larger(wish, 1.1 * rounding));
        factor = larger(factor * (wish < goal), shortfall(alpha->error, rounding, goal));
        if (factor <= 1) {
            return ALPHACALC_OK;
        }
        if (!rate_refine(source, factor)) {
            bool accepted = source->sampled && run->samples > 0 && alpha->error < alpha->value;
            if (accepted || shortfall(alpha->error, rounding, goal) <= 1 ||
                alpha->error <= 1.5 * rounding) {
                return ALPHACALC_OK;
            }
            if (!(alpha->error < STRAIGHT_SHARE * larger(alpha->value, 1))) {
                return say_bracket(run->caller, "", "alpha");
            }
            *known = (interval){larger(alpha->value - alpha->error, known->low),
                                smaller(alpha->value + alpha->error, known->high)};
            return context_say(run->caller, ALPHACALC_INACCURATE,
                               "the accuracy was not reached: alpha is near %.6g with an error of "
                               "%.2g; allow a larger --tol%s",
                               alpha->value, alpha->error,
                               source->sampled ? ", or give more --samples" : "");
        }
        *state = (search){.source = source, .high = INFINITY, .tangent = INFINITY};
        visit(state, clamp(alpha->value, ALPHA_FLOOR, ALPHA_LIMIT));
    }
}

alphacalc_status find_alpha(const setting *run, rate *source, alphacalc_estimate *alpha,
                            alphacalc_estimate *rho)
{
    *alpha = *rho = (alphacalc_estimate){NAN, NAN};
    if (source->enclose) {
        return bracket_alpha(run, source, alpha, rho);
    }
    search state = {.source = source, .high = INFINITY, .tangent = INFINITY};
    double start = source->guess(source);
    /* The tuned kernel finds rho on the way, so s comes first. */
    if (isfinite(start)) {
        visit(&state, start);
    }
    if (state.status == ALPHACALC_NO_MEMORY) {
        return state.status;
    }
    alphacalc_status status = find_rho(run, source, rho);
    if (status != ALPHACALC_OK) {
        return status;
    }
    if (!isfinite(start)) {
        return context_say(run->caller, ALPHACALC_LIGHT, "there is no power-law tail");
    }
    run->caller->known = (interval){0, INFINITY};
    run->caller->known_rho = (interval){rho->value - rho->error, rho->value + rho->error};
    status = find_root(run, &state, alpha);
    if (status != ALPHACALC_OK) {
        *alpha = (alphacalc_estimate){NAN, NAN};
    }
    /* rho has had only the effort that its sign needed. It may as well have alpha's. */
    growth drift;
    if (status == ALPHACALC_OK && source->sampled && rho->error > fabs(rho->value) / 10 &&
        source->evaluate(source, 0, &drift) == ALPHACALC_OK &&
        total_error(&drift) < smaller(rho->error, -drift.value)) {
        *rho = (alphacalc_estimate){drift.value, total_error(&drift)};
    }
    return status;
}
