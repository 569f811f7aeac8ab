/* The value of an option that gives a chosen alpha, and the ends of the regimes. */
#include "core/numeric.h"
#include "questions/scan.h"

#include <stdlib.h>

#define LEAST_P 1e-12

static void add_point(scan *path, double x)
{
    if (path->count < MOST_SCAN_POINTS && (path->count == 0 || x > path->points[path->count - 1])) {
        path->points[path->count++] = x;
    }
}

/* Stepsizes from where every moment up to s is finite to where none is. With a fixed range the
 * lowest stepsize grows geometrically, since it is the one that can still contract. */
static alphacalc_status plan_stepsizes(scan *path, const setting *run, int density)
{
    double variance = run->model->variance(run);
    double variance_end = 0;
    alphacalc_status status = run->model->variance_end(run, &variance_end);
    if (status != ALPHACALC_OK) {
        return status;
    }
    double safe = smaller(variance_end, run->b / (variance * larger(path->s, 2))) / 4;
    double least = 0;
    double excess = safe * run->eta / run->plan.highest;
    if (problem_has(path->trial, OPTION_RANGE) && run->range > 0) {
        least = run->range;
        excess = smaller(safe, least) / 4;
        add_point(path, least);
    }
    double last = 1e49 / variance * run->eta / run->plan.highest;
    while (least + excess < last && path->count < MOST_SCAN_POINTS) {
        add_point(path, least + excess);
        bool far = excess > 100 * variance_end || excess < safe / 64;
        excess *= far ? 2 : exp2(1.0 / density);
    }
    return ALPHACALC_OK;
}

static alphacalc_status plan_points(scan *path, const setting *run)
{
    int density = run->method == METHOD_QUAD ? 16 : 3;
    if (path->option == OPTION_ETA) {
        return plan_stepsizes(path, run, density);
    }
    if (path->option == OPTION_B) {
        for (double b = 1; b < 1e9;) {
            add_point(path, b);
            b = ceil(b * (1 + 1.0 / density));
        }
        add_point(path, 1e9);
        return ALPHACALC_OK;
    }
    for (double p = LEAST_P; path->option == OPTION_P && p < 0.25 / density;) {
        add_point(path, p);
        p *= density > 3 ? 4 : 16;
    }
    for (int i = path->option == OPTION_P; i <= 4 * density; i++) {
        add_point(path, (path->option == OPTION_P ? 1 : run->eta) * (i / (4.0 * density)));
    }
    return ALPHACALC_OK;
}

/* Sets up a scan on a copy of the problem. */
static alphacalc_status open_scan(alphacalc_problem *problem, option_id option, double s,
                                  scan *path)
{
    path->trial = alphacalc_copy(problem);
    path->option = option;
    path->s = s;
    path->count = 0;
    path->noisy = false;
    if (!path->trial) {
        return path->status = problem_no_memory(problem);
    }
    /* Any value serves to check the other options. */
    if (option == OPTION_ETA) {
        const option_value *range = &problem->options[OPTION_RANGE];
        problem_unset(path->trial, option);
        if (range->given && range->number > 0) {
            problem_put(path->trial, option, range->number);
        }
    } else {
        problem_put(path->trial, option, option == OPTION_RANGE ? 0 : 1);
    }
    const setting *run = NULL;
    path->status = setting_of(path->trial, &run);
    return path->status == ALPHACALC_OK ? path->status = plan_points(path, run) : path->status;
}

static alphacalc_status close_scan(alphacalc_problem *problem, scan *path, alphacalc_status status)
{
    if (path->trial) {
        problem_say(problem, status, "%s", path->trial->caller.message);
    }
    alphacalc_free(path->trial);
    return status;
}

/* Whether batch size b gives alpha >= s: surely if `doubt` is 1, and possibly if it is -1. */
static bool is_enough(scan *path, double b, double doubt)
{
    reading at = scan_read(path, b, INFINITY, 0);
    if (fabs(at.value) < at.error) {
        at = scan_read(path, b, at.error / 8, 1);
    }
    return !(at.value + doubt * at.error > 0);
}

static double least_batch(scan *path, double doubt)
{
    size_t i = 0;
    while (i < path->count && !is_enough(path, path->points[i], doubt)) {
        i++;
    }
    if (i == path->count) {
        return INFINITY;
    }
    double enough = path->points[i];
    for (double too_few = i > 0 ? path->points[i - 1] : 0; enough - too_few > 1;) {
        double middle = floor((too_few + enough) / 2);
        *(is_enough(path, middle, doubt) ? &enough : &too_few) = middle;
    }
    return enough;
}

static alphacalc_status first_batch(scan *path, alphacalc_estimate *value)
{
    double possibly = least_batch(path, -1);
    double surely = path->noisy && isfinite(possibly) ? least_batch(path, 1) : possibly;
    if (path->status != ALPHACALC_OK || isinf(surely)) {
        return path->status != ALPHACALC_OK ? path->status : ALPHACALC_NONE;
    }
    *value = (alphacalc_estimate){surely, fabs(surely - possibly)};
    return ALPHACALC_OK;
}

/* alpha, taken as 0 if unstable; NaN if it can't be had. */
static double alpha_at(scan *path, double x)
{
    alphacalc_estimate alpha;
    alphacalc_estimate rho;
    problem_put(path->trial, path->option, x);
    alphacalc_status status = alphacalc_solve(path->trial, &alpha, &rho);
    if (status == ALPHACALC_UNSTABLE || status == ALPHACALC_BORDERLINE) {
        return 0;
    }
    return status > ALPHACALC_OK ? INFINITY : alpha.value;
}

static double negated_alpha_at(scan *path, double x)
{
    return -alpha_at(path, x);
}

static alphacalc_status explain_reach(scan *path)
{
    size_t stride = path->noisy ? (path->count + 2) / 4 : 1;
    double reach[2] = {INFINITY, 0};
    size_t where[2] = {0, 0};
    if (path->noisy && !problem_has(path->trial, OPTION_SAMPLES)) {
        problem_put(path->trial, OPTION_TOL, larger(path->tol, 0.03));
    }
    for (size_t step = 0; step + 1 < path->count + stride; step += stride) {
        size_t i = step < path->count ? step : path->count - 1;
        double alpha = alpha_at(path, path->points[i]);
        for (int most = 0; most < 2; most++) {
            if (most ? alpha > reach[most] : alpha < reach[most]) {
                reach[most] = alpha;
                where[most] = i;
            }
        }
    }
    for (int most = 0; most < 2 && !path->noisy && path->option != OPTION_B; most++) {
        size_t i = where[most];
        if (i > 0 && i + 1 < path->count && reach[most] > 0) {
            double x = scan_summit(path, most ? alpha_at : negated_alpha_at, path->points[i - 1],
                                   path->points[i + 1], INFINITY);
            reach[most] = (most ? fmax : fmin)(reach[most], alpha_at(path, x));
        }
    }
    const char *name = option_specs[path->option].name;
    if (reach[1] == 0) {
        return problem_say(path->trial, ALPHACALC_NONE,
                           "no --%s gives alpha = %g: every value is unstable", name, path->s);
    }
    return problem_say(path->trial, ALPHACALC_NONE,
                       "no --%s gives alpha = %g: it can reach alpha from %.*g to %.*g%s", name,
                       path->s, path->noisy ? 2 : 6, reach[0], path->noisy ? 2 : 6, reach[1],
                       path->option == OPTION_P ? ", for p from 1e-12 to 1" : "");
}

alphacalc_status alphacalc_tune(alphacalc_problem *problem, const char *name, double alpha,
                                alphacalc_estimate *value)
{
    *value = (alphacalc_estimate){NAN, NAN};
    option_id option = option_named(name);
    if (option != OPTION_ETA && option != OPTION_RANGE && option != OPTION_P &&
        option != OPTION_B) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--for takes eta, range, p or b, not '%.60s'", name);
    }
    if (!(alpha >= 1e-100 && alpha <= ALPHA_LIMIT)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--alpha takes a tail index above 0 and up to 1e9, not %g", alpha);
    }
    if (option == OPTION_B && !problem_has(problem, OPTION_ETA) &&
        !problem_has(problem, OPTION_STEPS)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--for b needs --eta or --steps, as the default stepsize moves with b");
    }
    scan path;
    alphacalc_status status = open_scan(problem, option, alpha, &path);
    if (status == ALPHACALC_OK) {
        status = option == OPTION_B ? first_batch(&path, value) : scan_first_zero(&path, value);
    }
    return close_scan(problem, &path, status == ALPHACALC_NONE ? explain_reach(&path) : status);
}

alphacalc_status alphacalc_regime_end(alphacalc_problem *problem, double s, alphacalc_estimate *eta)
{
    *eta = (alphacalc_estimate){NAN, NAN};
    if (!(s == 0 || (s >= 1e-100 && s <= ALPHA_LIMIT))) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "the order of a moment is 0 or from 1e-100 to 1e9, not %g", s);
    }
    scan path;
    alphacalc_status status = open_scan(problem, OPTION_ETA, s, &path);
    if (status == ALPHACALC_OK) {
        bool ended = problem_has(problem, OPTION_RANGE) &&
                     scan_read(&path, path.points[0], 1e-4, 1).value > 0;
        status = ended ? ALPHACALC_NONE : scan_first_zero(&path, eta);
    }
    if (status == ALPHACALC_NONE) {
        problem_say(path.trial, status, "it has ended already at eta = --range");
    }
    return close_scan(problem, &path, status);
}
