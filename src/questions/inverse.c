/* The value of an option that gives a chosen alpha, and the ends of the regimes. */
#include "core/numeric.h"
#include "questions/scan.h"

#include <string.h>

/* The range of p that is searched; past the second, p is within four roundings of 1. */
#define LEAST_P 1e-12
#define ALMOST_ONE (1 - 4 * DBL_EPSILON)

/* Points for each doubling of the option, by what a reading costs. */
enum { QUAD_DENSITY = 16, COSTLY_DENSITY = 3 };

/* The momentum's range. Nesterov's starts above 0. */
#define LEAST_NESTEROV 1e-9

/* A reading of the transfer operator takes a millisecond for each step of a cycle, and a sampled
 * one more. A cycle with more steps than this gets fewer points for its resonances, in proportion.
 */
#define SHORT_CYCLE 8.0

/* The most states whose dips get points of their own. A dip is at most 10 s / states deep, at
 * b = 1e9; in a longer schedule the dips overlap. */
enum { MOST_DIPS = 200 };

/* A dip this near to a point, as a share of the interval that it falls in, needs no other. */
#define NEAR_A_POINT 0.01

/* The last stepsize times the variance, a tenth of the largest allowed. Past FAR_ABOVE times the
 * variance's end, and FAR_BELOW times less than a safe stepsize, one point a doubling is enough. */
#define LAST_STEP 1e49
enum { FAR_ABOVE = 100, FAR_BELOW = 64 };

/* Resonances are looked for up to this multiple of the variance's end, with at most so many points.
 */
enum { RESONANT_UP_TO = 4, MOST_RESONANT_POINTS = 700 };

/* A tail that is light so little below a value, relative, and unstable so little above, leaps. */
#define LEAP_WIDTH 1e-9

/* The accuracy of the two digits with which a sampled reach is quoted. */
#define REACH_TOL 0.03

static void add_point(scan *path, double x)
{
    if (path->count < MOST_SCAN_POINTS && (path->count == 0 || x > path->points[path->count - 1])) {
        path->points[path->count++] = x;
    }
}

static bool uses_transfer_operator(const setting *run)
{
    return run->method == METHOD_QUAD && optimizer_has_momentum(&run->sgd);
}

static bool reads_margin(const scan *path, const setting *run)
{
    return path->s == 2 && run->model->variance_margin;
}

/* With momentum an axis swings at the frequency sqrt(eta curvature), and changing stepsizes can
 * resonate with it in windows as narrow as 1 - beta. Returns half of that width in sqrt(eta), or
 * INFINITY where the scan does not look so closely. */
static double resonance_width(const scan *path, const setting *run, double variance_end)
{
    bool has_order =
        run->plan.law == LAW_CHAIN || (run->plan.law == LAW_CYCLE && run->plan.states > 1);
    bool can_resonate = has_order && (uses_transfer_operator(run) || run->model->variance_margin);
    if (!(reads_margin(path, run) || can_resonate) || !optimizer_has_momentum(&run->sgd)) {
        return INFINITY;
    }
    double trace = run->sgd.loss_scale * run->model->variance(run) + run->sgd.decay;
    return (1 - run->sgd.beta) / 2 / sqrt(smaller(trace, 4 / variance_end));
}

/* Stepsizes from where every moment up to s is finite to where none is. With a fixed range the
 * lowest stepsize grows geometrically, since it is the one that can still contract. */
static alphacalc_status place_stepsizes(scan *path, const setting *run, int density)
{
    double variance = run->model->variance(run);
    double variance_end = 0;
    alphacalc_status status = run->model->variance_end(run, &variance_end);
    if (status != ALPHACALC_OK) {
        return status;
    }
    double safe =
        smaller(variance_end, (1 - run->sgd.beta) * run->b / (variance * larger(path->s, 2))) / 4;
    double width = resonance_width(path, run, variance_end);
    double dearness =
        reads_margin(path, run) ? 1 : larger(schedule_period(&run->plan) / SHORT_CYCLE, 1);
    safe = smaller(safe, square(run->method == METHOD_MC ? dearness * width : width));
    width =
        run->plan.law == LAW_CYCLE || run->plan.law == LAW_CHAIN
            ? larger(width, dearness * sqrt(RESONANT_UP_TO * variance_end) / MOST_RESONANT_POINTS)
            : INFINITY;
    double least = 0;
    double excess = safe * run->eta / run->plan.highest;
    if (problem_has(path->trial, OPTION_RANGE) && run->range > 0) {
        least = run->range;
        excess = smaller(safe, least) / 4;
        add_point(path, least);
    }
    /* No stepsize reaches a dip within the first doubling, so half the points serve there. */
    double smooth_below = least == 0 && run->method != METHOD_MC ? 2 * excess : 0;
    double last = LAST_STEP / variance * run->eta / run->plan.highest;
    while (least + excess < last && path->count < MOST_SCAN_POINTS) {
        add_point(path, least + excess);
        bool far = excess > FAR_ABOVE * variance_end || excess < safe / FAR_BELOW;
        double x = least + excess;
        double most =
            x < RESONANT_UP_TO * variance_end ? square(sqrt(x) + width) - least : INFINITY;
        excess *= far ? 2 : exp2((excess < smooth_below ? 2.0 : 1.0) / density);
        excess = smaller(excess, most);
    }
    return ALPHACALC_OK;
}

static alphacalc_status place_points(scan *path, const setting *run)
{
    path->costly = uses_transfer_operator(run);
    int density = run->method == METHOD_QUAD && !path->costly ? QUAD_DENSITY : COSTLY_DENSITY;
    if (path->option == OPTION_ETA) {
        return place_stepsizes(path, run, density);
    }
    if (path->option == OPTION_MOMENTUM) {
        double most = option_specs[OPTION_MOMENTUM].high;
        add_point(path, run->sgd.nesterov ? LEAST_NESTEROV : 0);
        for (int i = 1; 1 - exp2(-(double)i / density) < most; i++) {
            add_point(path, 1 - exp2(-(double)i / density));
        }
        add_point(path, most);
        return ALPHACALC_OK;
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
        p *= density == QUAD_DENSITY ? 4 : 16;
    }
    for (int i = path->option == OPTION_P; i <= 4 * density; i++) {
        add_point(path, (path->option == OPTION_P ? 1 : run->eta) * (i / (4.0 * density)));
    }
    return ALPHACALC_OK;
}

static void insert_point(scan *path, double x)
{
    size_t i = 0;
    while (i < path->count && path->points[i] < x) {
        i++;
    }
    double *next = path->points + i;
    if (i > 0 && i < path->count && path->count < MOST_SCAN_POINTS &&
        smaller(x - next[-1], *next - x) > NEAR_A_POINT * (*next - next[-1])) {
        memmove(next + 1, next, (path->count++ - i) * sizeof *next);
        *next = x;
    }
}

/* With a large batch, log h has a narrow dip where a step all but solves the problem: at half the
 * stepsize that ends the variance. Adds the values of eta or R that put a state there. Each
 * stepsize is affine in either, so two settings give them. */
static alphacalc_status add_dips(scan *path, const setting *run)
{
    size_t states = run->plan.states;
    double variance_end = 0;
    alphacalc_status status =
        states > MOST_DIPS ? ALPHACALC_OK : run->model->variance_end(run, &variance_end);
    if (states > MOST_DIPS || status == ALPHACALC_BAD_INPUT) {
        return ALPHACALC_OK;
    }
    double x[2] = {path->points[0], path->points[path->count > 1]};
    double steps[2][MOST_DIPS];
    for (int i = 0; i < 2 && status == ALPHACALC_OK; i++) {
        problem_put(path->trial, path->option, x[i]);
        status = setting_of(path->trial, &run);
        for (size_t j = 0; j < states && status == ALPHACALC_OK; j++) {
            steps[i][j] = schedule_step(&run->plan, j);
        }
    }
    for (size_t j = 0; j < states && status == ALPHACALC_OK; j++) {
        insert_point(path, x[0] + (x[1] - x[0]) * (variance_end / 2 - steps[0][j]) /
                                      (steps[1][j] - steps[0][j]));
    }
    return status;
}

/* Sets up a scan on a copy of the problem. */
static alphacalc_status open_scan(alphacalc_problem *problem, option_id option, double s,
                                  scan *path)
{
    path->trial = alphacalc_copy(problem);
    path->option = option;
    path->s = s;
    path->count = 0;
    path->floor = 0;
    path->noisy = false;
    if (!path->trial) {
        return path->status = problem_no_memory(problem);
    }
    /* Any value serves to check the other options. */
    if (option == OPTION_ETA) {
        problem_put_any_eta(path->trial);
    } else {
        problem_put(path->trial, option,
                    option == OPTION_RANGE ? 0 : smaller(option_specs[option].high, 1));
    }
    const setting *run = NULL;
    path->status = setting_of(path->trial, &run);
    if (path->status == ALPHACALC_OK) {
        context_start(run->caller, run->budget);
        path->status = place_points(path, run);
    }
    if (path->status == ALPHACALC_OK && run->method != METHOD_MC && !uses_transfer_operator(run) &&
        (option == OPTION_ETA || option == OPTION_RANGE)) {
        path->status = add_dips(path, run);
    }
    return path->status;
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
    bool is_rough = path->noisy || path->costly;
    size_t stride = is_rough ? (path->count + 2) / 4 : 1;
    double reach[2] = {INFINITY, 0};
    size_t where[2] = {0, 0};
    if (is_rough && !problem_has(path->trial, OPTION_SAMPLES)) {
        problem_put(path->trial, OPTION_TOL, larger(path->tol, REACH_TOL));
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
    for (int most = 0; most < 2 && !is_rough && path->option != OPTION_B; most++) {
        size_t i = where[most];
        if (i > 0 && i + 1 < path->count && reach[most] > 0) {
            double x = scan_maximize(path, most ? alpha_at : negated_alpha_at, path->points[i - 1],
                                     path->points[i + 1], INFINITY);
            reach[most] = (most ? fmax : fmin)(reach[most], alpha_at(path, x));
        }
    }
    const char *name = option_specs[path->option].name;
    if (reach[1] == 0) {
        return problem_say(path->trial, ALPHACALC_NONE,
                           "no --%s gives alpha = %g: every value is unstable", name, path->s);
    }
    /* An end that would round to the target gets more digits. */
    bool is_close = fmin(fabs(reach[0] / path->s - 1), fabs(reach[1] / path->s - 1)) < 0.05;
    int digits = !is_rough ? 6 : is_close ? 4 : 2;
    return problem_say(path->trial, ALPHACALC_NONE,
                       "no --%s gives alpha = %g: it can reach alpha from %.*g to %.*g%s", name,
                       path->s, digits, reach[0], digits, reach[1],
                       path->option == OPTION_P ? ", for p from 1e-12 to 1" : "");
}

/* Lingering once in 1e16 steps can outweigh all else at a large s. alpha then leaps between the
 * last p below 1 and p = 1, and no p gives the values in between. */
static alphacalc_status check_leap_at_one(scan *path, alphacalc_estimate *p)
{
    if (path->noisy || p->value + p->error < ALMOST_ONE) {
        return ALPHACALC_OK;
    }
    reading at_one = scan_read(path, 1, 0, 0.5);
    reading below = scan_read(path, ALMOST_ONE, 0, 0.5);
    if (fabs(at_one.value) <= at_one.error + path->tol * path->s ||
        copysign(1, at_one.value) * below.value > below.error) {
        return path->status;
    }
    *p = (alphacalc_estimate){NAN, NAN};
    double alpha_below = alpha_at(path, ALMOST_ONE);
    return problem_say(path->trial, ALPHACALC_INACCURATE,
                       "the crossing lies within rounding of p = 1: alpha leaps from %.4g at "
                       "p = 1 - 1e-15 to %.6g at p = 1, so no --p gives alpha = %g",
                       alpha_below, alpha_at(path, 1), path->s);
}

/* Where batches do not scatter, all moments end together, and no value gives a finite alpha. Only
 * data that is not isotropic can be so. */
static alphacalc_status check_leap_from_light(scan *path, alphacalc_estimate *zero)
{
    const setting *run = NULL;
    rate *source = NULL;
    double x = zero->value;
    double reach = LEAP_WIDTH * x;
    if (zero->error > reach || !problem_model(path->trial)->exact_variance_end) {
        return ALPHACALC_OK;
    }
    problem_put(path->trial, path->option, scan_clamp(path, x - reach));
    if (setting_of(path->trial, &run) != ALPHACALC_OK ||
        run->model->open_rate(run, &source) != ALPHACALC_OK) {
        return ALPHACALC_OK;
    }
    bool is_light = isinf(source->guess(source));
    source->destroy(source);
    if (!is_light || alpha_at(path, scan_clamp(path, x + reach)) != 0) {
        return ALPHACALC_OK;
    }
    *zero = (alphacalc_estimate){NAN, NAN};
    const char *name = option_specs[path->option].name;
    return problem_say(
        path->trial, ALPHACALC_NONE,
        "no --%s gives alpha = %g: the tail leaps from light to unstable at --%s %.6g", name,
        path->s, name, x);
}

/* The end of the variance, which at a constant stepsize the model can know without a scan. */
static alphacalc_status first_zero_at_two(scan *path, alphacalc_estimate *zero)
{
    const setting *run = NULL;
    if (setting_of(path->trial, &run) == ALPHACALC_OK && run->model->exact_variance_end &&
        run->kind == SCHEDULE_CONSTANT && !run->sgd.momenta) {
        return run->model->exact_variance_end(run, zero);
    }
    return scan_first_zero(path, zero);
}

/* The first zero of an open scan. Where sampling is dear, a lower moment is not looked at before
 * the variance has ended. */
static alphacalc_status first_zero(scan *path, alphacalc_estimate *zero)
{
    const setting *run = NULL;
    double s = path->s;
    if (path->option != OPTION_ETA || s > 2) {
        return scan_first_zero(path, zero);
    }
    if (s == 2) {
        return first_zero_at_two(path, zero);
    }
    if (!problem_has(path->trial, OPTION_RANGE) && setting_of(path->trial, &run) == ALPHACALC_OK &&
        run->model->exact_variance_end) {
        alphacalc_estimate end = {0};
        scan at_two = {.trial = path->trial, .option = OPTION_ETA, .s = 2};
        if (place_points(&at_two, run) == ALPHACALC_OK &&
            first_zero_at_two(&at_two, &end) == ALPHACALC_OK) {
            path->floor = end.value - end.error;
        }
    }
    return scan_first_zero(path, zero);
}

alphacalc_status alphacalc_tune(alphacalc_problem *problem, const char *name, double alpha,
                                alphacalc_estimate *value)
{
    *value = (alphacalc_estimate){NAN, NAN};
    option_id option = option_named(name);
    if (option != OPTION_ETA && option != OPTION_RANGE && option != OPTION_P &&
        option != OPTION_B && option != OPTION_MOMENTUM) {
        return problem_say(problem, ALPHACALC_BAD_INPUT, "--for takes %s, not '%.60s'",
                           option_specs[OPTION_FOR].accepts, name);
    }
    if (!(alpha >= LEAST_ORDER && alpha <= ALPHA_LIMIT)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--alpha takes a tail index above 0 and up to 1e9, not %g", alpha);
    }
    if ((option == OPTION_B || option == OPTION_MOMENTUM) && !problem_has(problem, OPTION_ETA) &&
        !problem_has(problem, OPTION_STEPS)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--for %s needs --eta or --steps, as the default stepsize moves with %s",
                           name, name);
    }
    if (option == OPTION_MOMENTUM && problem_has(problem, OPTION_MOMENTA)) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "--for momentum finds one momentum for all steps, so it takes no "
                           "--momenta or --momentum-column");
    }
    scan path;
    alphacalc_status status = open_scan(problem, option, alpha, &path);
    if (status == ALPHACALC_OK) {
        status = option == OPTION_B ? first_batch(&path, value) : first_zero(&path, value);
    }
    if (status == ALPHACALC_OK && option == OPTION_P) {
        status = check_leap_at_one(&path, value);
    }
    if (status == ALPHACALC_NONE) {
        status = explain_reach(&path);
    } else if (status == ALPHACALC_OK && (option == OPTION_ETA || option == OPTION_RANGE)) {
        status = check_leap_from_light(&path, value);
    }
    return problem_close_copy(problem, path.trial, status);
}

alphacalc_status alphacalc_regime_end(alphacalc_problem *problem, double s, alphacalc_estimate *eta)
{
    *eta = (alphacalc_estimate){NAN, NAN};
    if (!(s == 0 || (s >= LEAST_ORDER && s <= ALPHA_LIMIT))) {
        return problem_say(problem, ALPHACALC_BAD_INPUT,
                           "the order of a moment is 0 or from 1e-100 to 1e9, not %g", s);
    }
    scan path;
    alphacalc_status status = open_scan(problem, OPTION_ETA, s, &path);
    if (status == ALPHACALC_OK) {
        bool ended = problem_has(problem, OPTION_RANGE) &&
                     scan_read(&path, path.points[0], 1e-4, 1).value > 0;
        status = ended ? ALPHACALC_NONE : first_zero(&path, eta);
    }
    if (status == ALPHACALC_NONE) {
        problem_say(path.trial, status, "it has ended already at eta = --range");
    }
    return problem_close_copy(problem, path.trial, status);
}
