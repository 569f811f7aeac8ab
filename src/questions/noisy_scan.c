/* The first zero of Monte Carlo readings.
 *
 * Data with a slow direction keeps log lambda just below 0 until it turns and rises, so a negative
 * sign may be out of reach however far away the zero is. Bisection therefore asks only whether a
 * reading is clearly positive. One that is not lies at most a short way past the zero, which the
 * slope on the positive side bounds, at least for s >= 1. */
#include "questions/scan.h"

static bool is_positive(reading at)
{
    return at.value > 1.5 * at.error;
}

/* The least slope that two readings allow. */
static double least_rise(reading near, reading far)
{
    return (far.value - far.error - near.value - near.error) / fabs(far.x - near.x);
}

static double first_slope(scan *path, reading other, reading positive)
{
    double slope = (positive.value - positive.error) / fabs(positive.x - other.x) / 2;
    double beyond = scan_clamp(path, positive.x + (positive.x - other.x) / 2);
    return beyond == positive.x
               ? slope
               : larger(slope, least_rise(positive, scan_read(path, beyond, INFINITY, 0)) / 2);
}

static alphacalc_status bisect(scan *path, reading other, reading positive,
                               alphacalc_estimate *zero)
{
    double slope = first_slope(path, other, positive);
    double outward = other.x > positive.x ? 1 : -1;
    double spacing = fabs(positive.x - other.x);
    double width = 0;
    bool is_weighed = false; /* `other` has had the full effort */
    for (int i = 0; i < 40 && path->status == ALPHACALC_OK; i++) {
        width = path->tol * larger(smaller(other.x, positive.x), spacing);
        bool is_narrow = fabs(positive.x - other.x) <= width;
        if (is_narrow && (is_weighed || other.value + other.error <= 0.8 * slope * width)) {
            break;
        }
        reading at = scan_read(path, is_narrow ? other.x : (other.x + positive.x) / 2,
                               slope * width / 3, 0.6);
        if (!is_positive(at)) {
            other = at;
            is_weighed = true;
            continue;
        }
        if (positive.value - at.value > 4 * (positive.error + at.error)) {
            slope = least_rise(at, positive) / 1.5;
        }
        positive = at;
        if (is_narrow) {
            other = scan_read(path, scan_clamp(path, at.x + 2 * outward * width), INFINITY, 0);
            is_weighed = false;
        }
    }
    double end = scan_clamp(path, other.x + outward * larger(other.value + other.error, 0) / slope);
    bool is_placed = !is_positive(other);
    if (path->s < 1) {
        /* Below the first moment the turn is so gradual that only a sure sign will do. */
        reading outer = scan_read(path, scan_clamp(path, other.x + 0.8 * outward * width),
                                  slope * width / 6, 0.6);
        is_placed &= outer.value + outer.error < 0;
        end = other.value + other.error < 0 ? other.x : outer.x;
    }
    alphacalc_estimate found = {(end + positive.x) / 2, fabs(end - positive.x) / 2};
    if (path->status != ALPHACALC_OK) {
        return path->status;
    }
    if (!is_placed || (found.error > width && !problem_has(path->trial, OPTION_SAMPLES))) {
        return problem_say(
            path->trial, ALPHACALC_INACCURATE,
            "the accuracy was not reached: --%s is at %s %.3g, but beside that the "
            "rate is too close to 0, as it is when the data has a very slow direction; "
            "allow a larger --tol",
            option_specs[path->option].name, outward < 0 ? "most" : "least", positive.x);
    }
    *zero = found;
    return ALPHACALC_OK;
}

alphacalc_status scan_first_noisy_zero(scan *path, reading first, alphacalc_estimate *zero)
{
    reading last = first;
    for (size_t i = 0; i < path->count && path->status == ALPHACALC_OK; i++) {
        reading next = i > 0 ? scan_read(path, path->points[i], INFINITY, 0) : first;
        if (!is_positive(next) && next.value + next.error > 0) {
            next = scan_read(path, next.x, next.error / 3, 0.6);
        }
        if (i > 0 && is_positive(last) != is_positive(next)) {
            return is_positive(next) ? bisect(path, last, next, zero)
                                     : bisect(path, next, last, zero);
        }
        last = next;
    }
    return path->status == ALPHACALC_OK ? ALPHACALC_NONE : path->status;
}
