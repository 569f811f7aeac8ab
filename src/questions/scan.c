#include "questions/scan.h"

#include "core/numeric.h"
#include "solve/root.h"

#include <gsl/gsl_roots.h>

reading scan_read(scan *path, double x, double goal, double share)
{
    const setting *run = NULL;
    rate *source = NULL;
    growth result = {0};
    if (path->status == ALPHACALC_OK) {
        problem_put(path->trial, path->option, x);
        path->status = setting_of(path->trial, &run);
    }
    if (path->status == ALPHACALC_OK &&
        (path->status = run->model->open_rate(run, &source)) == ALPHACALC_OK) {
        double wanted = 0;
        do {
            path->status = source->evaluate(source, path->s, &result);
            wanted = larger(larger(goal, share * fabs(result.value)), result.rounding);
        } while (path->status == ALPHACALC_OK && result.error > wanted &&
                 rate_refine(source, result.error / wanted));
        path->noisy = source->sampled && result.error > 0;
        /* A rate that is exact at this s owes nothing to Monte Carlo's loose tolerance. */
        path->tol = source->sampled && !path->noisy ? smaller(run->tol, 1e-10) : run->tol;
        source->destroy(source);
    }
    return path->status == ALPHACALC_OK
               ? (reading){x, result.value, total_error(&result), result.rounding}
               : (reading){x, NAN, NAN, NAN};
}

static reading glance(scan *path, double x)
{
    return scan_read(path, x, INFINITY, 0);
}

double scan_summit(scan *path, double (*height)(scan *path, double x), double low, double high,
                   double enough)
{
    const double golden = 0.3819660112501051;
    double best = low + golden * (high - low);
    double best_height = height(path, best);
    for (int i = 0; i < 40 && best_height <= enough; i++) {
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
    return glance(path, x).value;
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
    span->last = glance(span->path, x);
    return fabs(span->last.value) > span->last.error ? span->last.value : 0;
}

static double narrow(scan *path, reading low, reading high)
{
    bracket span = {path, {low, high}, low};
    double storage[16]; /* gsl_root_fsolver_alloc would abort if memory ran out */
    gsl_root_fsolver solver = {.type = gsl_root_fsolver_brent, .state = storage};
    gsl_function function = {bracket_value, &span};
    gsl_root_fsolver_set(&solver, &function, low.x, high.x);
    for (int i = 0; i < 200 && solver.x_upper - solver.x_lower > 8 * ROUNDOFF * solver.x_upper;
         i++) {
        gsl_root_fsolver_iterate(&solver);
    }
    return solver.root;
}

/* The slope at x from a difference that stands clear of the errors, with its own error. */
static alphacalc_estimate slope_at(scan *path, double x, double width)
{
    alphacalc_estimate slope = {0, INFINITY};
    for (int i = 0; i < 8 && !(slope.error < fabs(slope.value) / 4); i++) {
        reading low = scan_read(path, scan_clamp(path, x - width), 0, 0.01);
        reading high = scan_read(path, scan_clamp(path, x + width), 0, 0.01);
        double span = high.x - low.x;
        slope =
            (alphacalc_estimate){(high.value - low.value) / span, (low.error + high.error) / span};
        /* Curvature changes the slope across the span by far less than this. */
        slope.error += fabs(slope.value) / 20;
        width *= 10;
    }
    return slope;
}

static alphacalc_status give_up(scan *path, double x)
{
    return path->status != ALPHACALC_OK
               ? path->status
               : problem_say(
                     path->trial, ALPHACALC_INACCURATE,
                     "the accuracy was not reached: --%s is near %.3g, where alpha changes by "
                     "less than its error; allow a larger --tol",
                     option_specs[path->option].name, x);
}

/* Polishes a zero by Newton steps at rising effort, and gives it an error. */
static alphacalc_status settle(scan *path, double x, double spacing, alphacalc_estimate *zero)
{
    alphacalc_estimate slope = slope_at(path, x, spacing * 1e-5);
    double least_slope = fabs(slope.value) - slope.error;
    for (int i = 0; i < 6 && least_slope > 0 && path->status == ALPHACALC_OK; i++) {
        double goal = path->tol * larger(x, spacing);
        reading at = scan_read(path, x, 0.7 * goal * least_slope, 0.5);
        double step = at.value / slope.value;
        x = scan_clamp(path, x - step);
        double error = (at.error + fabs(step) * slope.error) / least_slope + ROUNDOFF * x;
        if (error <= goal || error <= 3 * (at.rounding / least_slope + ROUNDOFF * x)) {
            *zero = (alphacalc_estimate){x, error};
            return ALPHACALC_OK;
        }
    }
    return give_up(path, x);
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
    for (int i = 0; i < 50; i++) {
        reading nearer = scan_read(path, first.x + distance / 2, 0, 0.5);
        if (!(fabs(nearer.value) > nearer.error + 2 * first.error)) {
            break;
        }
        distance /= 2;
    }
    return distance;
}

alphacalc_status scan_first_zero(scan *path, alphacalc_estimate *zero)
{
    reading before = glance(path, path->points[0]);
    reading last = before;
    if (path->noisy) {
        return scan_first_noisy_zero(path, last, zero);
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
        if (!differ_in_sign(last, next) && fabs(last.value) < fabs(before.value) &&
            fabs(last.value) + last.error + next.error < fabs(next.value)) {
            /* The curve turned back between the points, and may have crossed zero first. */
            reading turn = glance(
                path, scan_summit(path, last.value < 0 ? value_at : depth_at, before.x, next.x, 0));
            if (differ_in_sign(last, turn)) {
                last = turn.x > last.x ? last : before;
                next = turn;
            }
        }
        if (path->status == ALPHACALC_OK && differ_in_sign(last, next)) {
            return settle(path, narrow(path, last, next), next.x - last.x, zero);
        }
        before = last;
        last = next;
    }
    if (path->status == ALPHACALC_OK && fabs(last.value) <= last.error) {
        return settle(path, last.x, last.x - before.x, zero);
    }
    return path->status == ALPHACALC_OK ? ALPHACALC_NONE : path->status;
}
