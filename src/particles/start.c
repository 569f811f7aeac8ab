#include "particles/start.h"

#include "core/numeric.h"
#include "linalg/vector.h"

#include <gsl/gsl_statistics_double.h>

/* A first reading has four windows of this many generations, or of the momentum's memory, or two
 * periods of a longer cycle. */
enum { FEWEST_MEMBERS = 8, SHORTEST_WINDOW = 8 };

/* At s = 0 nothing is selected, and along a long cycle this many members are plenty. */
enum { FRUGAL_MEMBERS = 2 };

/* Draws of more nanoseconds than this begin with as few. */
#define DEAR_DRAW 3e4

/* Limits on a population, in particles and in doubles of all replicas' states. */
enum { MOST_MEMBERS = 8192 };
#define MOST_COORDINATES 8e6

/* The bulk's particles are kept for an order within this ratio. Those of a direction are only near
 * the root of a rising branch, and only so many of them for a larger population: a small one loses
 * its direction by chance, and seldom finds it again. */
#define NEARBY_ORDER 1.1
enum { MEMBERS_TO_KEEP = 32 };

/* Particles whose moment has fallen by this much, in the log, stand for no direction any more. */
#define ASTRAY_FALL 20

/* A direction is close to carrying the moment if noise gives back this share of what the mean step
 * takes. Fewer members than these lost such a direction in trials on a table of images. */
#define CLOSE_GAIN 0.85
enum { MEMBERS_IF_CLOSE = 16, MEMBERS_IF_LOST = 128 };

/* At a high order and a small batch, a table's moment can rest on particular runs of rows, which
 * the guide misjudges by a power of s. So a log lambda within NEAR_ONE below 0 is believed only of
 * so many members for each unit of s, and one within VERY_NEAR_ONE only after so many generations:
 * as far as SURENESS_WORK nanoseconds allow. */
#define SMALL_BATCH 8
#define NEAR_ONE 1.0
#define VERY_NEAR_ONE 0.05
#define AGE_PER_ORDER 6
#define MEMBERS_PER_ORDER 4
#define SURENESS_WORK 5e7

/* A negative rate that has grown by this factor in size is of another branch. */
#define LOST_RATIO 4

/* A start's first generations can mislead. Within this share of s from the root, by its own slope,
 * no sign is taken from fewer than MATURE_WORK nanoseconds. */
#define NEAR_THE_ROOT 0.12
#define MATURE_WORK 1.8e7

/* Nor is a growth of less than SURE_GROWTH, in the log of the length, believed before this age. */
#define SURE_GROWTH 0.5
#define MATURE_AGE 128

/* Where a chain's states are misvalued, a collapsed population can show a growth of several times
 * its estimated bias. */
#define COLLAPSED_BIAS 3

/* The share of its gain from noise by which an axis that has not relaxed is taken to be off. */
#define UNRELAXED_SHARE 0.5

/* The share of that by which a start along a row can be too low. */
#define ROW_RISE 0.2

/* With momentum, or along a long cycle, the guide fits less well. On known problems the bias of a
 * finite population was then up to this many times its estimate. */
#define MISFIT_BIAS 2

/* The ratio of a chain's stepsizes counts up to this. */
#define MOST_MISFIT 100

/* From this momentum, a chain's particles can lose the state that carries the moment: one guide for
 * all states makes their weights swing. On known problems they then missed up to this share of what
 * noise gives back, once s log(ratio of the stepsizes) had reached FULL_SWING. */
#define SWINGING_MOMENTUM 0.8
#define MISSED_SHARE 0.35
#define FULL_SWING 1.5

/* Particles count as spread over the axes once 1 - sum of share^2 is 1 over this. */
#define MIXING 3

static bool has_few_batches(const moment *task)
{
    return !task->sgd.rows->is_gaussian && task->sgd.run->b <= SMALL_BATCH;
}

static size_t first_window(const recursion *sgd)
{
    size_t least = (size_t)larger(SHORTEST_WINDOW, 1 / (1 - sgd->run->sgd.beta));
    return (least + sgd->period - 1) / sgd->period * sgd->period;
}

static size_t fewest_windows(const recursion *sgd)
{
    return !is_long_cycle(sgd) || first_window(sgd) > sgd->period ? 4 : 2;
}

/* A step is dear when its batch is large, and then it has little noise. */
static size_t fewest_members(const recursion *sgd)
{
    return sgd->rows->draw_work > DEAR_DRAW && !sgd->rows->is_gaussian ? FRUGAL_MEMBERS
                                                                       : FEWEST_MEMBERS;
}

double least_steps(const recursion *sgd)
{
    return (double)(REPLICAS * fewest_members(sgd)) *
           (double)(first_window(sgd) * fewest_windows(sgd));
}

void start_free(start *self)
{
    system_free(self->system);
}

void start_aim(start *self, const moment *task)
{
    if (self->s == task->s && self->guide_s == task->norms.s) {
        return;
    }
    bool is_nearby =
        task->s < NEARBY_ORDER * self->restart_s && self->restart_s < NEARBY_ORDER * task->s;
    const enclosure *last = &self->limits[WHOLE_NORM];
    bool is_near_root = fabs(last->likely) < NEAR_THE_ROOT * last->slope && isfinite(last->high);
    self->is_kept &= is_nearby && (!self->direction || is_near_root) &&
                     self->splitting == floor(task->splitting) && self->guide_s == task->norms.s;
    bool is_frugal = task->s == RHO_ORDER && is_long_cycle(&task->sgd) &&
                     (task->has_sign || !task->reads_both || self->is_slowest);
    self->least_members = is_nearby   ? self->least_members
                          : is_frugal ? FRUGAL_MEMBERS
                                      : fewest_members(&task->sgd);
    self->members = self->is_kept ? self->members : self->least_members;
    self->guide_s = task->norms.s;
    self->splitting = floor(task->splitting);
    self->past.count = 0;
    self->s = task->s;
    self->steps = self->least_age = 0;
    self->has_reading = self->skips_burn_in = false;
    self->limits[WHOLE_NORM] = self->limits[FAST_NORM] = nothing_known();
}

static double room_for_members(const moment *task)
{
    return MOST_COORDINATES / (double)(REPLICAS * task->sgd.order * task->sgd.rows->dimension);
}

void start_enlarge(start *self, const moment *task)
{
    bool has_room = (double)(4 * self->members) <= smaller(room_for_members(task), MOST_MEMBERS);
    self->least_members = self->members *= has_room ? 4 : 1;
    self->least_age = larger(self->least_age, 2 * self->age);
    self->past.count = 0;
    self->has_reading = self->is_kept = false;
    self->limits[WHOLE_NORM] = self->limits[FAST_NORM] = nothing_known();
}

static bool begin(start *self, const moment *task, uint64_t seed)
{
    if (!self->system) {
        self->system = system_new(task, self->direction, self->is_slowest, seed);
    }
    self->past.length = first_window(&task->sgd);
    self->grown_age = 0;
    if (self->is_kept) {
        system_carry_on(self->system);
        return true;
    }
    self->restart_s = task->s;
    self->age = self->height = self->fall = 0;
    return self->is_kept = self->system && system_restart(self->system, self->members);
}

/* The mean, over the generations that were kept, of what is left of a start that fades at this
 * pace. */
static double left_of_start(const start *self, const summary *found, double pace)
{
    double length = (double)found->generations;
    pace += larger(found->slope, 0);
    return exp(-pace * (self->age - length)) * -expm1(-pace * length) / (pace * length);
}

/* The mean step takes 1 / decay generations to settle an axis among the others, or less if the
 * moment's growth under the tilt outruns it; and 1 / (1 - beta) to settle v beside x. Until then
 * the particles show what noise adds to the axis only roughly. */
static double unrelaxed_error(const start *self, const moment *task, const summary *found)
{
    const row_law *rows = task->sgd.rows;
    const double *shares = system_profile(self->system);
    double spread = MIXING * (1 - dot(shares, shares, rows->dimension));
    spread = rows_are_isotropic(rows) ? 0 : clamp(spread, 0, 1);
    double velocity =
        task->sgd.order == 2 ? left_of_start(self, found, 1 - task->sgd.run->sgd.beta) : 0;
    double decay = 0;
    double unrelaxed = 0;
    for (size_t i = 0; i < rows->dimension; i++) {
        double own = task->norms.decay[i];
        decay += shares[i] * own;
        unrelaxed +=
            shares[i] * own * larger(spread * left_of_start(self, found, 2 * own), velocity);
    }
    double gain = smaller(fabs(found->value + decay), fabs(found->value + unrelaxed));
    return UNRELAXED_SHARE * smaller(unrelaxed, gain);
}

/* With momentum, the worth of v changes with the stepsize, and the guide has one value for all
 * states of a chain. Until the particles have settled among the states, that shows as growth. */
static double unsettled_error(const start *self, const moment *task, const summary *found)
{
    const schedule *plan = &task->sgd.run->plan;
    if (task->sgd.order == 1 || plan->law != LAW_CHAIN) {
        return 0;
    }
    double staying = 0;
    for (size_t j = 0; j < plan->states; j++) {
        for (size_t m = plan->moves.first[j]; m < plan->moves.first[j + 1]; m++) {
            staying = larger(staying, plan->moves.target[m] == j ? plan->moves.probability[m] : 0);
        }
    }
    double length = (double)found->generations;
    double misfit = log(smaller(plan->highest / plan->lowest, MOST_MISFIT));
    return misfit * pow(staying, self->age - length) / length;
}

static double missed_gain(const start *self, const moment *task, const summary *found)
{
    const setting *run = task->sgd.run;
    if (run->sgd.beta < SWINGING_MOMENTUM || !schedule_branches(&run->plan) || task->s <= 2 ||
        self->is_slowest) {
        return 0;
    }
    double swing = task->s * log(run->plan.highest / run->plan.lowest) / FULL_SWING;
    return MISSED_SHARE * smaller(swing, 1) * fabs(found->value + self->last_decay);
}

/* A start along a row has that row's whole noise from the first step, and the guide overvalues what
 * leaks from it at s > 2. So relaxing mostly lowers its rate. */
static enclosure limits_of(const start *self, const moment *task, const summary *found,
                           double unrelaxed)
{
    bool is_on_row = self->direction && self->direction->row && task->s > 2 && task->sgd.order == 1;
    double bias =
        found->bias * (task->sgd.order == 2 || is_long_cycle(&task->sgd) ? MISFIT_BIAS : 1);
    double sampled = found->noise + bias + 1e-12 * fabs(found->value);
    double error = sampled + unrelaxed;
    /* In a chain, a rate that falls can be that of particles who have left their best state. */
    double drift = task->sgd.run->plan.law == LAW_CHAIN ? fabs(found->drift) : found->drift;
    double rise = sampled + unrelaxed * (is_on_row ? ROW_RISE : 1) + larger(2 * drift, 0) +
                  missed_gain(self, task, found);
    if (isnan(found->value + rise)) {
        return nothing_known();
    }
    bool is_collapsed = task->sgd.run->plan.law == LAW_CHAIN && bias > found->noise;
    return (enclosure){.low = found->value - error - is_collapsed * COLLAPSED_BIAS * bias +
                              smaller(2 * found->drift, 0),
                       .high = found->value + rise,
                       .likely = found->value,
                       .noise = error + fabs(found->drift),
                       .slope = found->slope};
}

static bool is_astray(const start *self, const moment *task)
{
    bool has_left = task->sgd.period == 1 && self->fall > ASTRAY_FALL;
    return (!self->direction || has_left) && !rows_are_isotropic(task->sgd.rows);
}

/* A direction that all but sustained itself at first may have been lost only by chance, and the
 * more so if the particles have since left it for slower axes. */
static size_t members_to_be_sure(const start *self, const moment *task, const summary *found)
{
    if (self->is_slowest || task->s < 2 || is_long_cycle(&task->sgd)) {
        return 0;
    }
    size_t members = 0;
    if (self->direction && self->first_value > (CLOSE_GAIN - 1) * self->first_decay) {
        members = self->last_decay < self->first_decay / 2 ? MEMBERS_IF_LOST : MEMBERS_IF_CLOSE;
    }
    size_t more = FEWEST_MEMBERS;
    double work = least_steps(&task->sgd) * step_work(task) / FEWEST_MEMBERS;
    while (has_few_batches(task) && found->value > -NEAR_ONE / task->s &&
           (double)more < MEMBERS_PER_ORDER * task->s && 2 * (double)more * work < SURENESS_WORK) {
        more *= 2;
    }
    return more > members && more > FEWEST_MEMBERS ? more : members;
}

static bool is_too_young(const start *self, const moment *task, const summary *found)
{
    double work = self->steps * step_work(task);
    if (fabs(found->value) < NEAR_THE_ROOT * found->slope && work < MATURE_WORK) {
        return true;
    }
    if (found->value > 0 && !rows_are_isotropic(task->sgd.rows)) {
        return found->value * (double)found->generations < SURE_GROWTH && self->age < MATURE_AGE &&
               work < 2 * SURENESS_WORK;
    }
    return has_few_batches(task) && !self->is_slowest && found->value < 0 &&
           found->value > -VERY_NEAR_ONE / task->s && self->age < AGE_PER_ORDER * task->s &&
           work < 2 * SURENESS_WORK;
}

/* The rate rises with s. One far below the start's own at a lower order has lost its branch. */
static bool has_lost_branch(start *self, const summary *found)
{
    enclosure own = self->limits[WHOLE_NORM];
    if (self->branch_s > 0 && self->s >= self->branch_s &&
        own.high < LOST_RATIO * self->branch_low) {
        return self->members / 4 < MEMBERS_IF_LOST;
    }
    if (self->direction && found->slope > 0 && own.high < 0 && own.low > 2 * own.high) {
        self->branch_s = self->s;
        self->branch_low = own.low;
    }
    return false;
}

/* Decides on a larger population for the next window, if its bias is what stands in the way. */
static void consider_growing(start *self, const moment *task, const summary *found,
                             double unrelaxed)
{
    double room = room_for_members(task);
    bool has_room = (double)(2 * self->members) <= smaller(room, MOST_MEMBERS);
    bool is_first = self->age <= (double)(first_window(&task->sgd) * fewest_windows(&task->sgd));
    size_t needed = members_to_be_sure(self, task, found);
    bool is_too_few = found->value < 0 && self->members < needed && (double)needed <= room;
    if (is_too_few || has_lost_branch(self, found) ||
        (!is_astray(self, task) && found->value < 0 && history_is_uneven(&self->past))) {
        self->limits[WHOLE_NORM].high = INFINITY;
        self->least_members = self->members =
            is_too_few ? needed : self->members * (has_room ? 2 : 1);
        self->is_kept = false;
        self->past.count = 0;
    } else if (has_room && fewest_windows(&task->sgd) == 2 && task->s > RHO_ORDER &&
               found->bias > 0.3 * found->noise && found->bias > unrelaxed) {
        self->members *= (double)(4 * self->members) <= smaller(room, MOST_MEMBERS) ? 4 : 2;
        self->past.count = 0;
        self->skips_burn_in = true;
    } else if (has_room && !is_first && found->drift == 0 && self->age >= 2 * self->grown_age &&
               found->bias > larger(0.6 * found->noise, unrelaxed)) {
        bool is_far = found->bias > 2 * found->noise &&
                      (double)(4 * self->members) <= smaller(room, MOST_MEMBERS);
        self->is_kept = !self->direction || self->members >= MEMBERS_TO_KEEP;
        self->members *= is_far ? 4 : 2;
        if (is_far || !self->is_kept) {
            self->least_age = self->age;
            self->past.count = 0;
        } else {
            self->grown_age = self->age;
        }
    }
}

static void take_reading(start *self, const moment *task)
{
    summary whole =
        history_summary(&self->past, WHOLE_NORM,
                        (reading_rules){task->s, !task->reads_both, is_astray(self, task)});
    summary fast = history_summary(
        &self->past, FAST_NORM,
        (reading_rules){task->s, task->splitting <= task->s, is_astray(self, task)});
    double unrelaxed = unrelaxed_error(self, task, &whole) +
                       (self->is_slowest ? 0 : unsettled_error(self, task, &whole));
    self->limits[WHOLE_NORM] = limits_of(self, task, &whole, unrelaxed);
    self->limits[FAST_NORM] = limits_of(self, task, &fast, unrelaxed);
    /* From a slow axis the fast norm grows at first, whatever its rate. */
    const candidate *along = self->direction;
    if (along && !along->row && task->norms.pace[along->axis] < 1) {
        self->limits[FAST_NORM].low =
            smaller(self->limits[FAST_NORM].low, self->limits[WHOLE_NORM].low);
    }
    self->has_reading = true;
    if (whole.has_vanished && task->s <= RHO_ORDER && !task->sgd.rows->is_gaussian) {
        self->limits[WHOLE_NORM] = self->limits[FAST_NORM] =
            (enclosure){-INFINITY, -INFINITY, -INFINITY, 0, NAN};
    }
    if (is_too_young(self, task, &whole)) {
        for (enclosure *own = self->limits; own < self->limits + NORMS; own++) {
            own->low = smaller(own->low, -whole.value);
            own->high = larger(own->high, -whole.value);
        }
    }
    consider_growing(self, task, &whole, unrelaxed);
}

alphacalc_status start_advance(start *self, const moment *task, uint64_t seed, bool is_resumed)
{
    if (self->past.count == 0 && !begin(self, task, seed)) {
        return ALPHACALC_NO_MEMORY;
    }
    if (!system_grow(self->system, self->members)) {
        return ALPHACALC_NO_MEMORY;
    }
    if (is_resumed) {
        system_resume(self->system);
    }
    window latest;
    size_t generations = self->past.length;
    alphacalc_status status = system_run(self->system, generations, &latest);
    if (status != ALPHACALC_OK) {
        self->is_kept = false;
        self->past.count = 0;
        return status;
    }
    self->last_decay = latest.decay / (double)generations;
    if (self->age == 0) {
        self->first_decay = self->last_decay;
        self->first_value =
            gsl_stats_mean(latest.values[WHOLE_NORM], 1, REPLICAS) / (double)generations;
    }
    if (self->skips_burn_in) {
        history_add(&self->past, &latest);
        self->skips_burn_in = false;
    }
    history_add(&self->past, &latest);
    self->steps += latest.steps;
    self->age += (double)generations;
    for (int r = 0; r < REPLICAS; r++) {
        self->height += larger(task->s, task->splitting) * latest.values[FAST_NORM][r] / REPLICAS;
    }
    self->height = smaller(self->height, 0);
    self->fall = larger(self->fall, -self->height);
    if (self->past.count >= fewest_windows(&task->sgd) && self->age >= self->least_age) {
        take_reading(self, task);
    }
    return ALPHACALC_OK;
}
