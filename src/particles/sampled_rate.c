/* A population seldom crosses from one direction that could carry the moment to another, so each
 * gets its own. One start that grows shows that the moment does. That it shrinks takes all of them,
 * except those that have joined another. */
#include "particles/sampled_rate.h"

#include "core/numeric.h"
#include "core/random.h"
#include "particles/ranking.h"
#include "particles/start.h"

#include <stdlib.h>

/* The nanoseconds that one start may take for one order: at first, and at most. */
#define FIRST_WORK 2e7
#define MOST_WORK 3e10

/* --samples is raised to this many steps of one particle, for each start. */
#define FEWEST_SAMPLES 25000

/* The directions are ranked again once the order has changed by this ratio. */
#define RANKING_RATIO 1.3

/* Two starts whose overlap exceeds this are one, for orders up to JOINED_RATIO times as high. */
#define JOINED 0.85
#define JOINED_RATIO 1.1

/* A start that is not the likeliest to decide gets this share of the work. */
#define RIVAL_SHARE 0.25

/* A sign is taken early only if it has this share of the error to spare, since it is looked at
 * after every window. */
#define EARLY_MARGIN 0.5

/* Below this order, the slowest axis has a say in the sign. */
#define KICKED_ORDER 1.5

/* rho is wanted only roughly: to this share of itself, or from this share of a dear first reading.
 */
#define RHO_TOL 0.1
#define RHO_SHARE 0.25

/* A negative rate is well short of another if it is this many times as large. */
#define SHORT_RATIO 1.2

/* A reading that falls below the tangent is taken again so many times, with more particles. */
enum { MOST_RETRIES = 2 };

enum { MOST_STARTS = 2 * MOST_CHOSEN + 2 };

typedef struct {
    start particles;
    bool is_wanted;
    double shrinks_up_to, joined_up_to; /* the orders at which it need not be run */
} entry;

typedef struct {
    rate base;
    const setting *run;
    row_law *rows;
    uint64_t seed;
    bool is_prepared;
    moment task;
    double effort; /* in units of the first */
    entry starts[MOST_STARTS];
    size_t count;
    double ranked_s;
    entry *favourite; /* the one that last grew */
    double grown_s;   /* the order of the last growth, or 0 */
    enclosure grown;
} sampled_rate;

static entry *start_along(sampled_rate *self, const candidate *direction, bool is_slowest)
{
    entry *spare = &self->starts[self->count < MOST_STARTS ? self->count : 0];
    for (entry *item = self->starts; item < self->starts + self->count; item++) {
        if (item->particles.direction == direction && item->particles.is_slowest == is_slowest) {
            return item;
        }
        bool is_idle = !item->is_wanted && item != self->favourite && !item->particles.is_slowest;
        spare = self->count == MOST_STARTS && is_idle ? item : spare;
    }
    self->count += self->count < MOST_STARTS;
    start_free(&spare->particles);
    *spare = (entry){.particles = {.direction = direction, .is_slowest = is_slowest}};
    return spare;
}

static bool choose_starts(sampled_rate *self, double s)
{
    const row_law *rows = self->rows;
    if (!self->task.has_sign && s < RANKING_RATIO * self->ranked_s &&
        self->ranked_s < RANKING_RATIO * s) {
        return true;
    }
    for (size_t i = 0; i < self->count; i++) {
        self->starts[i].is_wanted = &self->starts[i] == self->favourite && !self->task.has_sign;
        self->starts[i].joined_up_to = 0;
    }
    bool is_isotropic = rows_are_isotropic(rows);
    const candidate *chosen[MOST_CHOSEN];
    bool is_plain = is_isotropic || self->task.has_sign;
    size_t count = is_plain ? 0 : choose_directions(&self->task.sgd, s, chosen);
    for (size_t i = 0; i < count; i++) {
        start_along(self, chosen[i], false)->is_wanted = true;
    }
    start_along(self, NULL, false)->is_wanted = true;
    if (!is_isotropic) {
        start_along(self, &rows->candidates[self->task.norms.slowest], true)->is_wanted = true;
    }
    self->ranked_s = self->task.has_sign ? 0 : s;
    return is_plain || count > 0;
}

/* A slow axis that no noise sustains shrinks. Its kicks from the fast axes, which are worth about
 * pace^(s - 1), matter to the sign only at a low order. */
static bool takes_part(const sampled_rate *self, const entry *item)
{
    double s = self->task.s;
    bool value_matters = self->base.value_matters;
    return item->is_wanted && s > item->joined_up_to &&
           (value_matters || s > item->shrinks_up_to) &&
           (!item->particles.is_slowest || value_matters ||
            (self->task.reads_both && s < KICKED_ORDER));
}

/* Below s = 2 the norm of a state that is spread over directions that hardly mix, as in a one-hot
 * table with a little noise, outgrows each of them for a long time: by d^(1 - s/2) in all. A row
 * lies along one of them. */
static double spreading(const sampled_rate *self, const start *particles)
{
    double s = larger(self->task.s, 0.1);
    bool is_one_direction = particles->direction && particles->direction->row;
    if (self->rows->is_gaussian || s >= 2 || is_one_direction) {
        return 0;
    }
    return (1 / s - 0.5) * log((double)self->rows->dimension) / larger(particles->age, 1);
}

/* The fast norm undervalues the slow axes, so it gives a lower limit. The whole norm may be off
 * either way; then the fast starts err in one direction and the slowest in the other, as in the
 * bounds of Collatz and Wielandt. It is right where the moment is known to shrink. */
static enclosure combine(const sampled_rate *self, enclosure known)
{
    enclosure found = {-INFINITY, -INFINITY, -INFINITY, INFINITY, NAN};
    double best = -INFINITY;
    bool best_rises = false;
    double slow_low = -INFINITY;
    double fast_low = -INFINITY;
    for (const entry *item = self->starts; item < self->starts + self->count; item++) {
        const start *particles = &item->particles;
        if (!takes_part(self, item)) {
            continue;
        }
        const enclosure *whole = &particles->limits[WHOLE_NORM];
        found.high = larger(found.high, whole->high);
        if (particles->is_slowest) {
            slow_low = whole->low;
        } else {
            double doubt = spreading(self, particles);
            found.low = larger(found.low, particles->limits[FAST_NORM].low - doubt);
            fast_low = larger(fast_low, whole->low - doubt);
        }
        /* A noisy start is a poor guide, so half of its error counts against it. One that rises and
         * may be positive guides a search for the sign. */
        bool rises = whole->slope > 0 && whole->high > 0 && !self->base.value_matters;
        if (rises > best_rises ||
            (rises == best_rises && whole->likely - whole->noise / 2 > best)) {
            best = whole->likely - whole->noise / 2;
            best_rises = rises;
            found.likely = whole->likely;
            found.noise = whole->noise;
            found.slope = whole->slope;
        }
    }
    bool is_trusted = known.high < 0 || (!self->task.reads_both && slow_low < 0);
    found.low = larger(found.low, is_trusted ? slow_low : smaller(slow_low, fast_low));
    return found;
}

static double most_steps(const sampled_rate *self)
{
    const moment *task = &self->task;
    double least = least_steps(&task->sgd) * (task->has_sign ? RHO_SHARE : 1);
    return self->run->samples > 0 ? larger(self->run->samples, FEWEST_SAMPLES)
                                  : self->effort * larger(FIRST_WORK / step_work(task), least);
}

static bool is_settled(const sampled_rate *self, enclosure found, enclosure known)
{
    if (!self->base.value_matters) {
        return found.low > EARLY_MARGIN * found.noise;
    }
    double high = smaller(known.high, found.high);
    double low = larger(known.low, found.low);
    double scale = smaller(fabs(low), fabs(high));
    double goal = self->task.s > RHO_ORDER ? self->run->tol * fmax(scale, fabs(found.slope))
                                           : RHO_TOL * scale;
    return found.high <= known.low || (low > -INFINITY && high - low < 1.8 * goal);
}

/* Whether a start can still lift the rate above what has been shown. */
static bool is_open(const sampled_rate *self, const entry *item, enclosure found)
{
    const enclosure *own = &item->particles.limits[WHOLE_NORM];
    double bar = self->base.value_matters ? found.low : -EARLY_MARGIN * own->noise;
    return takes_part(self, item) && (!item->particles.has_reading || own->high > bar);
}

/* The open start whose sign, or else whose value, is likeliest to decide. */
static entry *find_leader(sampled_rate *self, enclosure found)
{
    entry *leader = NULL;
    double best = -INFINITY;
    for (entry *item = self->starts; item < self->starts + self->count; item++) {
        const enclosure *own = &item->particles.limits[WHOLE_NORM];
        bool is_doubted = own->low > 0 && !self->base.value_matters;
        double claim = is_doubted ? -DBL_MAX : self->base.value_matters ? own->high : own->likely;
        if (is_open(self, item, found) && (!leader || claim > best)) {
            leader = item;
            best = claim;
        }
    }
    return leader;
}

/* NULL once the effort is spent, or no start is open. */
static entry *next_start(sampled_rate *self, enclosure found, enclosure known)
{
    entry *unread = NULL;
    for (entry *item = self->starts; item < self->starts + self->count; item++) {
        bool goes_first = known.high < 0 ? item->particles.is_slowest : item == self->favourite;
        if (takes_part(self, item) && !item->particles.has_reading && (!unread || goes_first)) {
            unread = item;
        }
    }
    if (unread) {
        return unread;
    }
    entry *leader = find_leader(self, found);
    if (!leader) {
        return NULL;
    }
    bool is_spent = leader->particles.steps >= most_steps(self);
    if (is_spent && !self->base.value_matters && leader->particles.limits[WHOLE_NORM].high > 0) {
        return NULL;
    }
    entry *next = is_spent ? NULL : leader;
    double least = is_spent ? most_steps(self) : RIVAL_SHARE * leader->particles.steps;
    for (entry *item = self->starts; item < self->starts + self->count; item++) {
        if (is_open(self, item, found) && item->particles.steps < least) {
            next = item;
            least = item->particles.steps;
        }
    }
    return next;
}

/* Of two starts that have joined, the one that was longer on the way is dropped, since the other
 * will be there again after a restart. The bulk answers for no direction above s = 2, and no
 * direction for the one that last grew. */
static bool outlasts(const sampled_rate *self, const entry *one, const entry *other)
{
    const start *first = &one->particles;
    const start *second = &other->particles;
    if (first->is_slowest || second->is_slowest) {
        return second->is_slowest;
    }
    bool doubts[2] = {spreading(self, first) > 0, spreading(self, second) > 0};
    if (doubts[0] != doubts[1]) {
        return doubts[1];
    }
    if (self->task.s > 2 && (!first->direction || !second->direction)) {
        return first->direction;
    }
    if (one == self->favourite || other == self->favourite) {
        return one == self->favourite;
    }
    return first->first_value > second->first_value;
}

/* Only at a high order can the slowest axis be drawn into another start's branch for good. */
static bool stands_alone(const sampled_rate *self, const entry *item)
{
    return item->particles.is_slowest &&
           (self->task.s <= 2 || self->task.splitting > 0 || is_long_cycle(&self->task.sgd));
}

static void look_for_joins(sampled_rate *self, entry *moved)
{
    for (entry *other = self->starts; other < self->starts + self->count; other++) {
        if (other == moved || !takes_part(self, other) || !takes_part(self, moved) ||
            !other->particles.has_reading || stands_alone(self, other) ||
            stands_alone(self, moved) ||
            system_overlap(moved->particles.system, other->particles.system) < JOINED) {
            continue;
        }
        bool keeps_moved = outlasts(self, moved, other);
        entry *dropped = keeps_moved ? other : moved;
        entry *kept = keeps_moved ? moved : other;
        const enclosure *own = &kept->particles.limits[WHOLE_NORM];
        if (dropped->particles.limits[WHOLE_NORM].low > own->likely + own->noise / 2) {
            continue;
        }
        dropped->joined_up_to = JOINED_RATIO * self->task.s;
        kept->joined_up_to = 0;
        self->favourite = dropped == self->favourite ? kept : self->favourite;
    }
}

static alphacalc_status prepare(sampled_rate *self)
{
    const setting *run = self->run;
    if (!self->is_prepared) {
        row_law *rows = self->rows;
        alphacalc_status status = rows->prepare ? rows->prepare(rows, run->caller) : ALPHACALC_OK;
        if (status != ALPHACALC_OK) {
            return status;
        }
        recursion sgd = recursion_of(run, self->rows);
        double work = least_steps(&sgd) * (self->rows->draw_work + 200);
        if (work > 3 * MOST_WORK && run->samples == 0) {
            return context_say(
                run->caller, ALPHACALC_INACCURATE,
                "even the smallest populations would take too long: %s, or set "
                "--samples to wait for them",
                sgd.period > 1000
                    ? "shorten the cycle by keeping every tenth stepsize or so"
                    : "lower --b, or give the covariance's eigenvalues as --spectrum");
        }
        if (!moment_init(&self->task, run, self->rows)) {
            return context_no_memory(run->caller);
        }
        self->is_prepared = true;
    }
    return ALPHACALC_OK;
}

/* log lambda is convex, so it lies above its tangent where it last grew. Particles that fall below
 * that have missed the branch. */
static bool is_below_tangent(const sampled_rate *self, double s, enclosure found)
{
    double fall = tangent_slack(found.slope) * self->grown.slope * (self->grown_s - s);
    return s > 2 && found.high <= 0 && self->grown.slope > 0 && s < self->grown_s &&
           s * found.high < self->grown_s * self->grown.low - fall;
}

static void take_note(sampled_rate *self, enclosure found)
{
    double best = 0;
    if (found.low > 0) {
        self->grown_s = self->task.s;
        self->grown = found;
    }
    for (entry *item = self->starts; item < self->starts + self->count; item++) {
        const enclosure *own = &item->particles.limits[WHOLE_NORM];
        item->shrinks_up_to *= !is_below_tangent(self, item->shrinks_up_to, (enclosure){0});
        if (!takes_part(self, item) || !item->particles.has_reading) {
            continue;
        }
        if (own->high < 0) {
            item->shrinks_up_to = larger(item->shrinks_up_to, self->task.s);
        }
        if (own->high > 0 && !item->particles.is_slowest && (best == 0 || own->likely > best)) {
            self->favourite = item;
            best = own->likely;
        }
    }
}

/* Runs the starts until the limits are settled or the effort is spent. False if memory runs out. */
static bool run_starts(sampled_rate *self, double s, enclosure known, enclosure *found)
{
    if (!moment_aim(&self->task, s) || !choose_starts(self, s)) {
        return false;
    }
    for (entry *item = self->starts; item < self->starts + self->count; item++) {
        start_aim(&item->particles, &self->task);
    }
    *found = combine(self, known);
    alphacalc_status status = ALPHACALC_OK;
    entry *next = NULL;
    for (entry *latest = NULL; status == ALPHACALC_OK && !is_settled(self, *found, known) &&
                               (next = next_start(self, *found, known));
         latest = next) {
        uint64_t seed = random_derive(self->seed, (uint64_t)(next - self->starts));
        status = start_advance(&next->particles, &self->task, seed, next != latest);
        if (status == ALPHACALC_OK && next->particles.has_reading) {
            look_for_joins(self, next);
        }
        *found = combine(self, known);
        context_progress(self->run->caller, smaller(next->particles.steps / most_steps(self), 1));
    }
    return status != ALPHACALC_NO_MEMORY;
}

/* Particles that fall well short of one row alone were led astray by the guide. */
static bool falls_short(const sampled_rate *self, enclosure found)
{
    return found.high < 0 && found.high > -INFINITY &&
           found.high < SHORT_RATIO * least_rate_of_rows(&self->task.sgd, self->task.s);
}

static void distrust_starts(sampled_rate *self)
{
    for (entry *item = self->starts; item < self->starts + self->count; item++) {
        item->shrinks_up_to = item->joined_up_to = 0;
    }
    if (self->favourite) {
        start_enlarge(&self->favourite->particles, &self->task);
    }
}

static alphacalc_status enclose(rate *base, double s, enclosure *known)
{
    sampled_rate *self = (sampled_rate *)base;
    call_context *caller = self->run->caller;
    if (context_seconds_left(caller) <= 0) {
        *known = nothing_known();
        return ALPHACALC_OK;
    }
    alphacalc_status status = prepare(self);
    if (status != ALPHACALC_OK) {
        return status;
    }
    s = larger(s, RHO_ORDER);
    self->task.has_sign = s == RHO_ORDER && (known->high < 0 || known->low > 0);
    self->task.is_plain &= s == self->task.s;
    enclosure found = nothing_known();
    bool has_run = run_starts(self, s, *known, &found);
    if (has_run && !self->task.is_plain && falls_short(self, found)) {
        self->task.is_plain = true;
        has_run = run_starts(self, s, *known, &found);
    }
    for (int i = 0; has_run && i < MOST_RETRIES && is_below_tangent(self, s, found); i++) {
        distrust_starts(self);
        has_run = run_starts(self, s, *known, &found);
    }
    if (!has_run) {
        return context_no_memory(caller);
    }
    if (falls_short(self, found) || is_below_tangent(self, s, found)) {
        found.high = INFINITY;
    } else {
        take_note(self, found);
    }
    *known = found;
    return ALPHACALC_OK;
}

static bool refine(rate *base, double factor)
{
    sampled_rate *self = (sampled_rate *)base;
    double first = FIRST_WORK;
    if (self->task.s > 0) {
        first = larger(first, least_steps(&self->task.sgd) * step_work(&self->task));
    }
    if (self->run->samples > 0 || 1.5 * self->effort * first > MOST_WORK) {
        return false;
    }
    self->effort = smaller(self->effort * larger(square(factor), 2), MOST_WORK / first);
    return true;
}

static void destroy(rate *base)
{
    sampled_rate *self = (sampled_rate *)base;
    for (size_t i = 0; i < self->count; i++) {
        start_free(&self->starts[i].particles);
    }
    moment_free(&self->task);
    self->rows->destroy(self->rows);
    free(self);
}

rate *sampled_rate_new(const setting *run, row_law *rows, uint64_t seed)
{
    sampled_rate *self = rows ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        if (rows) {
            rows->destroy(rows);
        }
        return NULL;
    }
    self->base = (rate){.enclose = enclose, .refine = refine, .destroy = destroy, .sampled = true};
    self->run = run;
    self->rows = rows;
    self->seed = seed;
    self->effort = 1;
    return &self->base;
}
