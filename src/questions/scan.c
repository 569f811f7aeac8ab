#include "questions/scan.h"

#include "core/numeric.h"
#include "solve/root.h"

#include <gsl/gsl_roots.h>

/* Caps on iterations. Golden sections narrow an interval 2e8 times, past which a smooth maximum
 * shows no change in doubles; bisection reaches the last bit; Brent's method needs about ten. */
enum { GOLDEN_SECTIONS = 40, BISECTIONS = 60, BRENT_STEPS = 200, NEWTON_STEPS = 6 };

/* A slope is first taken over this share of the points' spacing, where curvature changes it by far
 * less than SLOPE_SLACK of itself. The width grows tenfold, up to WIDENINGS times, until the
 * difference stands clear of the errors. */
#define SLOPE_WIDTH 1e-5
#define SLOPE_SLACK 0.05
#define TOLS_IN_A_SLOPE 2000.0 /* the least width, where --tol is loose */
enum { WIDENINGS = 8 };

/* How far into its interval an end is probed. A turn before that is a millionth of the bend high.
 */
#define END_PROBE 1e-3

/* A zero's error is checked this many errors to either side, where a reading has a sure sign. */
#define CHECKED_ERRORS 8.0

/* The relative accuracy of a zero if a sampled rate turns out to be exact: that of quad. */
#define EXACT_TOL 1e-10

/* Stands for the log of 0, on which GSL's solver would abort. It is below that of any double. */
#define LOG_OF_ZERO (-1e30)

alphacalc_status scan_move(scan *path, double x, const setting **run)
{
    problem_put(path->trial, path->option, x);
    alphacalc_status status = setting_of(path->trial, run);
    /* A range that grows with eta can outgrow a walk's stride, which is no fault of the input. */
    return status == ALPHACALC_BAD_INPUT && problem_has(path->trial, OPTION_STRIDE)
               ? ALPHACALC_INACCURATE
               : status;
}

reading scan_read(scan *path, double x, double goal, double share)
{
    const setting *run = NULL;
    rate *source = NULL;
    growth result = {0};
    if (path->status == ALPHACALC_OK) {
        path->status = scan_move(path, x, &run);
    }
    if (path->status == ALPHACALC_OK && path->s == 2 && run->model->variance_margin) {
        alphacalc_estimate margin;
        alphacalc_status status = run->model->variance_margin(run, &margin);
        if (status == ALPHACALC_OK) {
            path->noisy = false;
            path->tol = smaller(run->tol, EXACT_TOL);
            return (reading){x, larger(LOG_OF_ZERO, margin.value), margin.error,
                             margin.error < fabs(margin.value) / 4 ? 0 : margin.error};
        }
        path->status = status == ALPHACALC_NONE ? ALPHACALC_OK : status;
    }
    if (path->status == ALPHACALC_OK &&
        (path->status = model_open_rate(run, &source)) == ALPHACALC_OK) {
        double wanted = 0;
        do {
            path->status = source->evaluate(source, path->s, &result);
            wanted = larger(larger(goal, share * fabs(result.value)), result.rounding);
        } while (path->status == ALPHACALC_OK && result.error > wanted &&
                 rate_refine(source, result.error / wanted));
        path->noisy = source->sampled && result.error > 0;
        /* A rate that is exact at this s owes nothing to Monte Carlo's loose tolerance. */
        path->tol = source->sampled && !path->noisy ? smaller(run->tol, EXACT_TOL) : run->tol;
        source->destroy(source);
    }
    return path->status == ALPHACALC_OK ? (reading){x, larger(LOG_OF_ZERO, result.value),
                                                    total_error(&result), result.rounding}
                                        : (reading){x, NAN, NAN, NAN};
}

static reading first_reading(scan *path, double x)
{
    return scan_read(path, x, INFINITY, 0);
}

double scan_maximize(scan *path, double (*height)(scan *path, double x), double low, double high,
                     double enough)
{
    const double golden = 0.3819660112501051;
    double best = low + golden * (high - low);
    double best_height = height(path, best);
    for (int i = 0; i < GOLDEN_SECTIONS && best_height <= enough; i++) {
        double x = best + golden * ((best - low > high - best ? low : high) - best);
        double x_height = height(path, x);
        if (x_height > best_height) {
            *(x > best ? &low : &high) = best;
            best = x;
            best_height = x_height;
        } else {
            *(x > best ? &high : &low) = x;
        }
    }
    return best;
}

static double value_at(scan *path, double x)
{
    return first_reading(path, x).value;
}

static double depth_at(scan *path, double x)
{
    return -value_at(path, x);
}

typedef struct {
    scan *path;
    reading ends[2], last;
} bracket;

/* GSL's handler would abort on a bracket that has changed or on a NaN, so the ends are not read
 * again, and a failure reads as a zero. So does a value that is lost in its error. */
static double bracket_value(double x, void *context)
{
    bracket *span = context;
    for (int i = 0; i < 2; i++) {
        if (x == span->ends[i].x) {
            return span->ends[i].value;
        }
    }
    span->last = first_reading(span->path, x);
    return fabs(span->last.value) > span->last.error ? span->last.value : 0;
}

static double narrow(scan *path, reading low, reading high)
{
    bracket span = {path, {low, high}, low};
    double storage[16]; /* gsl_root_fsolver_alloc would abort if memory ran out */
    gsl_root_fsolver solver = {.type = gsl_root_fsolver_brent, .state = storage};
    gsl_function function = {bracket_value, &span};
    gsl_root_fsolver_set(&solver, &function, low.x, high.x);
    for (int i = 0;
         i < BRENT_STEPS && solver.x_upper - solver.x_lower > 8 * ROUNDOFF * solver.x_upper; i++) {
        gsl_root_fsolver_iterate(&solver);
    }
    return solver.root;
}

/* The slope at x from a difference that stands clear of the errors, with its own error. */
static alphacalc_estimate slope_at(scan *path, double x, double width)
{
    alphacalc_estimate slope = {0, INFINITY};
    for (int i = 0; i < WIDENINGS && !(slope.error < fabs(slope.value) / 4); i++) {
        reading low = scan_read(path, scan_clamp(path, x - width), 0, 0.01);
        reading high = scan_read(path, scan_clamp(path, x + width), 0, 0.01);
        double span = high.x - low.x;
        slope =
            (alphacalc_estimate){(high.value - low.value) / span, (low.error + high.error) / span};
        slope.error += fabs(slope.value) * SLOPE_SLACK;
        width *= 10;
    }
    return slope;
}

static alphacalc_status give_up(scan *path, double x)
{
    if (path->status == ALPHACALC_OK && context_seconds_left(&path->trial->caller) <= 0) {
        return problem_say(path->trial, ALPHACALC_INACCURATE,
                           "the budget ran out while --%s was near %.3g; raise --budget or --tol",
                           option_specs[path->option].name, x);
    }
    return path->status != ALPHACALC_OK
               ? path->status
               : problem_say(
                     path->trial, ALPHACALC_INACCURATE,
                     "the accuracy was not reached: --%s is near %.3g, where alpha changes by "
                     "less than its error; allow a larger --tol",
                     option_specs[path->option].name, x);
}

/* Whether the readings on both sides of a zero lie on the line that its error was taken from. */
static bool is_straight(scan *path, alphacalc_estimate zero, alphacalc_estimate slope)
{
    for (int side = -1; side <= 1; side += 2) {
        double x = scan_clamp(path, zero.value + CHECKED_ERRORS * side * zero.error);
        reading at = scan_read(path, x, 0, 0.25);
        double offset = at.x - zero.value;
        double allowed = at.error + fabs(slope.value) * zero.error + slope.error * fabs(offset);
        if (!(fabs(at.value - slope.value * offset) <= allowed)) {
            return false;
        }
    }
    return true;
}

/* Polishes a zero by Newton steps at rising effort, and gives it an error. False if that fails. */
static bool polish(scan *path, double x, double spacing, alphacalc_estimate *zero)
{
    alphacalc_estimate slope =
        slope_at(path, x, spacing * clamp(TOLS_IN_A_SLOPE * path->tol, SLOPE_WIDTH, SLOPE_SLACK));
    double least_slope = fabs(slope.value) - slope.error;
    for (int i = 0; i < NEWTON_STEPS && least_slope > 0 && path->status == ALPHACALC_OK; i++) {
        double goal = path->tol * larger(x, spacing);
        reading at = scan_read(path, x, 0.7 * goal * least_slope, 0.5);
        double step = at.value / slope.value;
        x = scan_clamp(path, x - step);
        double error = (at.error + fabs(step) * slope.error) / least_slope + ROUNDOFF * x;
        if (error <= goal || error <= 3 * (at.rounding / least_slope + ROUNDOFF * x)) {
            *zero = (alphacalc_estimate){x, error};
            return is_straight(path, *zero, slope);
        }
    }
    return false;
}

/* The last value, going from `from` towards `to`, whose reading surely has this sign. */
static double last_sure(scan *path, double from, double to, double sign)
{
    for (int i = 0; i < BISECTIONS; i++) {
        reading at = scan_read(path, from + (to - from) / 2, 0, 0.5);
        *(sign * at.value > at.error ? &from : &to) = at.x;
    }
    return from;
}

/* The zero near x, between two readings. Where the curve bends too sharply for Newton's method, as
 * it can just below p = 1, the sure signs enclose it. */
static alphacalc_status settle(scan *path, double x, reading low, reading high,
                               alphacalc_estimate *zero)
{
    double spacing = high.x - low.x;
    alphacalc_estimate found;
    if (!polish(path, x, spacing, &found)) {
        double from = last_sure(path, low.x, high.x, copysign(1, low.value));
        double to = last_sure(path, high.x, low.x, -copysign(1, low.value));
        found = (alphacalc_estimate){(from + to) / 2, fabs(to - from) / 2 + ROUNDOFF * to};
        if (path->status != ALPHACALC_OK ||
            found.error > larger(path->tol, 4 * ROUNDOFF) * larger(x, spacing)) {
            return give_up(path, x);
        }
    }
    *zero = found;
    return ALPHACALC_OK;
}

static bool differ_in_sign(reading first, reading second)
{
    return (first.value < 0) != (second.value < 0);
}

/* How far from the first point, which reads as zero, the readings stay lost in their errors. alpha
 * can be level there, as it is at R = 0. */
static double distance_lost(scan *path, reading first)
{
    double distance = path->points[1] - first.x;
    for (int i = 0; i < BISECTIONS; i++) {
        reading nearer = scan_read(path, first.x + distance / 2, 0, 0.5);
        if (!(fabs(nearer.value) > nearer.error + 2 * first.error)) {
            break;
        }
        distance /= 2;
    }
    return distance;
}

/* Whether the curve nears zero on leaving an end, where no further point would show a turn. */
static bool heads_for_zero(scan *path, reading end, reading inner)
{
    reading probe = first_reading(path, end.x + END_PROBE * (inner.x - end.x));
    return differ_in_sign(end, probe) || fabs(probe.value) + probe.error < fabs(end.value);
}

/* Whether the readings are known to be noisy, without the cost of one. */
static bool is_bracketed(scan *path)
{
    const setting *run = NULL;
    rate *source = NULL;
    if (path->s != 2 && setting_of(path->trial, &run) == ALPHACALC_OK && run->method == METHOD_MC &&
        model_open_rate(run, &source) == ALPHACALC_OK) {
        path->noisy = source->enclose != NULL;
        path->tol = run->tol;
        source->destroy(source);
    }
    return source && path->noisy;
}

alphacalc_status scan_first_zero(scan *path, alphacalc_estimate *zero)
{
    if (is_bracketed(path)) {
        return scan_first_noisy_zero(path, zero);
    }
    reading before = first_reading(path, path->points[0]);
    reading last = before;
    if (path->noisy) {
        return scan_first_noisy_zero(path, zero);
    }
    if (fabs(last.value) <= last.error) {
        last = before = scan_read(path, last.x, 0, 1);
    }
    if (fabs(last.value) <= last.error) {
        *zero = (alphacalc_estimate){last.x, distance_lost(path, last)};
        return path->status;
    }
    for (size_t i = 1; i < path->count && path->status == ALPHACALC_OK; i++) {
        reading next = scan_read(path, path->points[i], 0, 1);
        bool leaves = fabs(last.value) + last.error + next.error < fabs(next.value);
        if (!differ_in_sign(last, next) &&
            (leaves ? fabs(last.value) < fabs(before.value) ||
                          (i == 1 && heads_for_zero(path, last, next))
                    : i + 1 == path->count && heads_for_zero(path, next, last))) {
            /* The curve turned back between the points, and may have crossed zero first. */
            reading turn =
                first_reading(path, scan_maximize(path, last.value < 0 ? value_at : depth_at,
                                                  before.x, next.x, 0));
            if (differ_in_sign(last, turn) && fabs(turn.value) > turn.error) {
                last = turn.x > last.x ? last : before;
                next = turn;
            }
        }
        if (path->status == ALPHACALC_OK && differ_in_sign(last, next)) {
            return settle(path, narrow(path, last, next), last, next, zero);
        }
        before = last;
        last = next;
    }
    if (path->status == ALPHACALC_OK && fabs(last.value) <= last.error) {
        return settle(path, last.x, before, last, zero);
    }
    return path->status == ALPHACALC_OK ? ALPHACALC_NONE : path->status;
}
