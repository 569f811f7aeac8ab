/* Each round moves the unknown until the projected Perron root is 1, and adds the residual there to
 * the subspace. The unknown is held as its distance above the pole, which can have any size. */
#include "features/renewal_root.h"

#include "core/numeric.h"
#include "features/pole.h"
#include "features/subspace.h"

#include <stdlib.h>

/* The relative uncertainty at which a Perron root is accepted. Each digit costs a round or two, so
 * less is asked where F takes more than DEAR multiplications. */
#define GOAL 1e-12
#define DEAR_GOAL 1e-9
#define DEAR 1e9

/* A relative residual that is all rounding, and one that is if it stops falling. */
#define LEAST_RESIDUAL (8 * DBL_EPSILON)
#define STALLED_RESIDUAL 1e-12

/* No result is given from a root that is less certain than this. */
#define WORST_UNCERTAINTY 1e-4

/* Caps: on changes of scale before and after the first solution, on rounds within one scale, on
 * rounds without progress, and on steps towards one balance. */
enum { WARM_UPS = 3, PASSES = 12, ROUNDS = 2000, STALL = 4, BALANCE_STEPS = 200 };

typedef struct {
    renewal *problem;
    subspace *space;
    double pole;
    double nearest; /* the least distance that the pole's rounding allows */
} search;

typedef struct {
    double distance;
    double log_root;
    double slope; /* of log_root by log distance, from the last secant */
} point;

typedef double root_measure(subspace *space);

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
        at->log_root = measure(self->space);
        double miss = at->log_root - target;
        if (isnan(miss) || self->problem->work.left < 0) {
            return false;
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
        if (!balance(self, subspace_log_loss_growth, false, 0, 0.01, at)) {
            return ALPHACALC_NONE;
        }
        if (round == WARM_UPS || !subspace_adopt_image(self->space)) {
            return ALPHACALC_OK;
        }
    }
}

static alphacalc_status converge(const search *self, double goal, point *at, ritz_quality *quality)
{
    double best = INFINITY;
    int stalled = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double tolerance = clamp(quality->residual / 100, goal / 4, 0.01);
        if (!balance(self, subspace_log_root, false, 0, tolerance, at)) {
            return ALPHACALC_NONE;
        }
        *quality = subspace_assess(self->space);
        stalled = quality->residual < best / 2 ? 0 : stalled + 1;
        best = stalled ? best : quality->residual;
        /* Next to the pole it is enough to know that the root is below 1. */
        double enough = at->distance == self->nearest ? clamp(-at->log_root, 0, 1) * 1e-6 : 0;
        bool is_done = quality->uncertainty <= larger(goal, enough) ||
                       quality->residual <= LEAST_RESIDUAL ||
                       (stalled >= STALL && quality->residual <= STALLED_RESIDUAL);
        alphacalc_status status = is_done ? ALPHACALC_REFUTED : subspace_expand(self->space);
        if (status == ALPHACALC_REFUTED && tolerance <= goal / 4) {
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
    double shifts[3];
    for (int i = 0; i < 3; i++) {
        if (!balance(self, subspace_log_root, i == 2, targets[i], uncertainty / 4, &moved[i])) {
            return NAN;
        }
        shifts[i] = fabs(moved[i].distance - at.distance);
    }
    double unseen = moved[0].distance <= 2 * self->nearest ? 2 * self->nearest : 0;
    return larger(shifts[0], shifts[1]) + 2 * shifts[2] + unseen +
           8 * DBL_EPSILON * (fabs(self->pole) + at.distance);
}

static alphacalc_status solve(const search *self, alphacalc_estimate *unknown)
{
    renewal *problem = self->problem;
    point at = {clamp(fabs(self->pole), self->nearest, 1), NAN, -1};
    alphacalc_status status = warm_up(self, &at);
    double goal = larger(problem->scatter_cost > DEAR ? DEAR_GOAL : GOAL, problem->rounding);
    ritz_quality quality = {.residual = 1};
    alphacalc_estimate before = {NAN, NAN};
    for (int pass = 0; pass < PASSES && status == ALPHACALC_OK; pass++) {
        if (goal > WORST_UNCERTAINTY) {
            return ALPHACALC_NONE;
        }
        status = converge(self, pass > 0 ? 4 * goal : goal, &at, &quality);
        if (status != ALPHACALC_OK) {
            return status;
        }
        double uncertainty = quality.uncertainty + problem->rounding;
        alphacalc_estimate found = {self->pole + at.distance, NAN};
        if (uncertainty <= WORST_UNCERTAINTY || at.log_root == -INFINITY) {
            found.error = find_error(self, at, smaller(uncertainty, 1));
        }
        double change = fabs(found.value - before.value);
        if (quality.is_even && !problem->is_noisy && isfinite(found.error)) {
            *unknown = found;
            return ALPHACALC_OK;
        }
        if (change <= found.error + before.error) {
            *unknown = (alphacalc_estimate){found.value, found.error + change};
            return ALPHACALC_OK;
        }
        before = found;
        status = subspace_recentre(self->space);
    }
    return status == ALPHACALC_NO_MEMORY ? status : ALPHACALC_NONE;
}

alphacalc_status renewal_root(renewal *problem, alphacalc_estimate *unknown)
{
    alphacalc_estimate pole = find_pole(problem);
    if (isnan(pole.value)) {
        return ALPHACALC_NONE;
    }
    search self = {problem, subspace_new(problem), pole.value, 4 * pole.error + 1e-300};
    alphacalc_status status = self.space ? solve(&self, unknown) : ALPHACALC_NO_MEMORY;
    subspace_free(self.space);
    return status;
}
