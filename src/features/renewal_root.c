/* Each round moves the unknown until the projected Perron root is 1, and adds the residual there to
 * the subspace. The unknown is held as its distance above the pole, which can have any size. */
#include "features/renewal_root.h"

#include "core/numeric.h"
#include "features/pole.h"
#include "features/subspace.h"

/* The relative uncertainty at which a Perron root is accepted. Each digit costs a round or two, so
 * less is asked where F takes more than DEAR multiplications. */
#define GOAL 1e-12
#define DEAR_GOAL 1e-9
#define DEAR 1e9

/* The uncertainty of a log root, as a share of it, that settles its sign: at the pole, where a
 * hidden eigenvalue would go unchecked, and in a reading that a search will follow up. */
#define POLE_SHARE 1e-6
#define PINNED_SHARE 0.04

/* The log of a root that is infinite past the pole, and of one that is 0. */
#define PAST_POLE 40
#define NO_SCATTER (-1e9)

/* A relative residual that is all rounding, and one that is if it stops falling. */
#define LEAST_RESIDUAL (8 * DBL_EPSILON)
#define STALLED_RESIDUAL 1e-12

/* No result is given from a root that is less certain than this; and no sign. */
#define WORST_UNCERTAINTY 1e-4
#define WORST_PINNED 0.5

/* Caps: on changes of scale before and after the first solution, on rounds within one scale, on
 * rounds without progress, and on steps towards one balance. */
enum { WARM_UPS = 3, PASSES = 12, ROUNDS = 2000, STALL = 4, BALANCE_STEPS = 200 };

/* The unknown is taken to wander once the residual has risen by this factor so many times. */
enum { SETBACK = 20, SETBACKS = 2 };

typedef struct {
    renewal *problem;
    subspace *space;
    double pole;
    double nearest; /* the least distance that the pole's rounding allows */
    bool is_pinned; /* the unknown stays, and the log of the root is what is wanted */
} search;

typedef struct {
    double distance;
    double log_root;
    double slope; /* of log_root by log distance, from the last secant */
} point;

/* The log of the root at a point to which the problem has been aimed, or NaN. */
typedef double root_measure(const search *self, point at);

static double loss_growth(const search *self, point at)
{
    (void)at;
    return subspace_log_loss_growth(self->space);
}

static double projected_root(const search *self, point at)
{
    (void)at;
    return subspace_log_root(self->space);
}

/* Moves to where the log of the root is `target`, or to the nearest distance if it is lower there,
 * by safeguarded secants. The problem is left aimed and measured at that point. False on failure.
 */
static bool balance(const search *self, root_measure *measure, bool wobbled, double target,
                    double tolerance, point *at)
{
    double low = 0;
    double high = INFINITY;
    double reach = 4;
    point last = {NAN, NAN, NAN};
    for (int i = 0; i < BALANCE_STEPS; i++) {
        double unknown = self->pole + at->distance;
        self->problem->aim(self->problem, unknown, wobbled);
        at->log_root = measure(self, *at);
        double miss = at->log_root - target;
        if (isnan(miss) || self->problem->work.left < 0) {
            return false;
        }
        if (self->is_pinned) {
            return true;
        }
        double slope = (at->log_root - last.log_root) / log(at->distance / last.distance);
        at->slope = slope < 0 && isfinite(slope) ? slope : at->slope;
        bool is_slow = fabs(miss) > fabs(last.log_root - target) / 2;
        *(miss > 0 ? &low : &high) = at->distance;
        double grain = 2 * DBL_EPSILON * (fabs(unknown) + at->distance);
        if (fabs(miss) <= tolerance || high <= self->nearest || high - low <= 2 * grain) {
            return true;
        }
        double step = clamp(-miss / at->slope, -reach, reach);
        double next =
            at->distance + copysign(larger(at->distance * fabs(expm1(step)), grain), miss);
        reach *= fabs(step) == reach ? 2 : 1;
        if (low > 0 && isfinite(high) && (!(next > low && next < high) || (is_slow && i % 2))) {
            next = sqrt(low) * sqrt(high);
        } else if (is_slow && !(low > 0 && isfinite(high)) && i > 1) {
            at->slope /= 2;
            next = at->distance *
                   exp(copysign(larger(fabs(step), 2 * fabs(log(at->distance / last.distance))),
                                miss));
        }
        last = *at;
        at->distance = clamp(next, self->nearest, larger(4 * at->distance, 1));
    }
    return false;
}

static alphacalc_status warm_up(const search *self, point *at)
{
    for (int round = 0;; round++) {
        alphacalc_status status = subspace_start(self->space);
        if (status != ALPHACALC_OK) {
            return status;
        }
        if (!balance(self, loss_growth, false, 0, 0.01, at)) {
            return ALPHACALC_NONE;
        }
        if (round == WARM_UPS || !subspace_adopt_image(self->space)) {
            return ALPHACALC_OK;
        }
    }
}

/* The uncertainty that will do where only the side of 1 on which the root lies matters. */
static double enough_for_sign(const search *self, const point *at)
{
    if (self->is_pinned) {
        return smaller(PINNED_SHARE * fabs(at->log_root), WORST_PINNED / 2);
    }
    return at->distance == self->nearest ? POLE_SHARE * clamp(-at->log_root, 0, 1) : 0;
}

static alphacalc_status converge(const search *self, double goal, point *at, ritz_quality *quality)
{
    double best = INFINITY;
    int stalled = 0;
    int setbacks = 0;
    double last = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double tolerance = clamp(quality->residual / 100, goal / 4, 0.01);
        if (!balance(self, projected_root, false, 0, tolerance, at)) {
            return ALPHACALC_NONE;
        }
        *quality = subspace_assess(self->space);
        setbacks += quality->residual > larger(SETBACK * last, STALLED_RESIDUAL);
        if (setbacks == SETBACKS && !self->is_pinned) {
            return ALPHACALC_NONE;
        }
        last = quality->residual;
        stalled = quality->residual < best / 2 ? 0 : stalled + 1;
        best = stalled ? best : quality->residual;
        bool is_done = quality->uncertainty <= larger(goal, enough_for_sign(self, at)) ||
                       quality->residual <= LEAST_RESIDUAL ||
                       (stalled >= STALL && quality->residual <= STALLED_RESIDUAL);
        alphacalc_status status = is_done ? ALPHACALC_REFUTED : subspace_expand(self->space);
        if (status == ALPHACALC_REFUTED && (tolerance <= goal / 4 || self->is_pinned)) {
            return ALPHACALC_OK;
        }
        if (status == ALPHACALC_REFUTED) {
            quality->residual = 0;
        } else if (status != ALPHACALC_OK) {
            return status;
        }
    }
    return ALPHACALC_NONE;
}

/* How far the unknown moves with the root's uncertainty, and with the rounding of the inputs. */
static double find_error(const search *self, point at, double uncertainty)
{
    point moved[3] = {at, at, at};
    const double targets[3] = {1.25 * uncertainty, -1.25 * uncertainty, 0};
    double shifts[3] = {0};
    for (int i = 0; i < 3 && at.log_root > -INFINITY; i++) {
        if (!balance(self, projected_root, i == 2, targets[i], uncertainty / 4, &moved[i])) {
            return NAN;
        }
        shifts[i] = fabs(moved[i].distance - at.distance);
    }
    double unseen = moved[0].distance <= 2 * self->nearest ? 2 * self->nearest : self->nearest;
    return larger(shifts[0], shifts[1]) + 2 * shifts[2] + unseen +
           8 * DBL_EPSILON * (fabs(self->pole) + at.distance);
}

/* What the search is for, with an error of NaN if the root is too uncertain. */
static alphacalc_estimate read_result(const search *self, point at, double uncertainty)
{
    if (!self->is_pinned) {
        double error = uncertainty <= WORST_UNCERTAINTY ? find_error(self, at, uncertainty) : NAN;
        return (alphacalc_estimate){self->pole + at.distance, error};
    }
    /* Even a great uncertainty leaves a bound from above. */
    point moved = at;
    double value = larger(at.log_root, NO_SCATTER);
    double error = 2 * log1p(uncertainty);
    bool is_sure = (uncertainty <= WORST_PINNED || value < -2 * error) &&
                   balance(self, projected_root, true, 0, 0, &moved);
    double shift = fabs(larger(moved.log_root, NO_SCATTER) - value);
    return (alphacalc_estimate){value, is_sure ? error + 2 * shift : NAN};
}

static alphacalc_status solve(const search *self, point at, alphacalc_estimate *result)
{
    renewal *problem = self->problem;
    alphacalc_status status = warm_up(self, &at);
    double goal = larger(problem->scatter_cost > DEAR ? DEAR_GOAL : GOAL, problem->rounding);
    ritz_quality quality = {.residual = 1};
    alphacalc_estimate before = {NAN, NAN};
    for (int pass = 0; pass < PASSES && status == ALPHACALC_OK; pass++) {
        if (goal > WORST_UNCERTAINTY && !self->is_pinned) {
            return ALPHACALC_NONE;
        }
        status = converge(self, pass > 0 ? 4 * goal : goal, &at, &quality);
        if (status != ALPHACALC_OK) {
            return status;
        }
        alphacalc_estimate found = read_result(self, at, quality.uncertainty + problem->rounding);
        double change = fabs(found.value - before.value);
        bool outweighs_noise = !problem->is_noisy || (self->is_pinned && fabs(found.value) > 1);
        /* A scale that is barely even inflates the uncertainty, which one more pass cures. */
        bool is_sharp =
            pass > 0 || quality.uncertainty <= larger(4 * goal, enough_for_sign(self, &at));
        if (quality.is_even && is_sharp && outweighs_noise && isfinite(found.error)) {
            *result = found;
            return ALPHACALC_OK;
        }
        if (change <= found.error + (pass > 1 ? before.error : found.error)) {
            *result = (alphacalc_estimate){found.value, found.error + change};
            return ALPHACALC_OK;
        }
        before = found;
        status = subspace_recentre(self->space);
    }
    return status == ALPHACALC_NO_MEMORY ? status : ALPHACALC_NONE;
}

/* A whole solve at one point; 0 if its sign is not sure. */
static double sure_root(const search *self, point at)
{
    search pinned = *self;
    pinned.is_pinned = true;
    alphacalc_estimate root = {NAN, NAN};
    solve(&pinned, at, &root);
    return fabs(root.value) <= root.error ? 0 : root.value;
}

/* Where many slow axes are nearly critical, the root hardly moves with the unknown while the
 * eigenvector does, and no one subspace serves. Sure signs then enclose the unknown. */
static alphacalc_status enclose(const search *self, point at, alphacalc_estimate *unknown)
{
    if (!balance(self, sure_root, false, 0, 0, &at)) {
        return ALPHACALC_NONE;
    }
    double width = at.distance * smaller(8 * GOAL / -at.slope, 1) +
                   4 * DBL_EPSILON * (fabs(self->pole) + at.distance);
    while (width < WORST_UNCERTAINTY) {
        point below = {at.distance - width, NAN, -1};
        point above = {at.distance + width, NAN, -1};
        if ((below.distance <= self->nearest || sure_root(self, below) > 0) &&
            sure_root(self, above) < 0) {
            *unknown = (alphacalc_estimate){self->pole + at.distance, width + 2 * self->nearest};
            return ALPHACALC_OK;
        }
        width *= 4;
    }
    return ALPHACALC_NONE;
}

static alphacalc_status run_search(search self, double distance, alphacalc_estimate *result)
{
    point start = {distance, NAN, -1};
    self.space = subspace_new(self.problem);
    alphacalc_status status = self.space ? solve(&self, start, result) : ALPHACALC_NO_MEMORY;
    if (status == ALPHACALC_NONE && !self.is_pinned && self.problem->rounding < WORST_UNCERTAINTY) {
        status = enclose(&self, start, result);
    }
    subspace_free(self.space);
    return status;
}

static search begin_search(renewal *problem, bool is_pinned)
{
    alphacalc_estimate pole = find_pole(problem);
    return (search){problem, NULL, pole.value, 4 * pole.error + 1e-300, is_pinned};
}

alphacalc_status renewal_root(renewal *problem, alphacalc_estimate *unknown)
{
    search self = begin_search(problem, false);
    return isnan(self.pole) ? ALPHACALC_NONE
                            : run_search(self, clamp(fabs(self.pole), self.nearest, 1), unknown);
}

alphacalc_status renewal_margin(renewal *problem, alphacalc_estimate *margin)
{
    search self = begin_search(problem, true);
    if (isnan(self.pole)) {
        return ALPHACALC_NONE;
    }
    if (self.pole > self.nearest) {
        *margin = (alphacalc_estimate){PAST_POLE + self.pole, self.nearest};
        return ALPHACALC_OK;
    }
    /* Within rounding of the pole, the root is only known to be at least that just above it. */
    alphacalc_status status = run_search(self, larger(-self.pole, self.nearest), margin);
    if (status == ALPHACALC_OK && -self.pole < self.nearest && margin->value < margin->error) {
        *margin = (alphacalc_estimate){0, PAST_POLE};
    }
    return status;
}
