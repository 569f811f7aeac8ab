#include "particles/system.h"

#include "core/numeric.h"
#include "core/random.h"
#include "core/threads.h"
#include "linalg/vector.h"
#include "particles/population.h"
#include "particles/workload.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

/* Above this order, a table's best run of rows can begin with steps that cost nearly all of a
 * particle's weight. */
#define SCOUTING_ORDER 20

/* The sampler of batches may spend this share of a generation's work on fitting itself. */
#define ADAPTING_SHARE 0.2

/* In a long cycle, so many of those fits are for the start's own direction. */
#define REMINDING_SHARE 0.3

/* Threads meet after every generation, which pays from this many nanoseconds of work. */
#define THREADED_WORK 3e5

/* A step that leaves less than exp of this has left only rounding. */
#define LOG_VANISHED (-32)

typedef struct {
    random_stream stream;
    double *scratch; /* four numbers for each axis */
    double log_mass; /* the growth of its weight in the last step */
} replica;

struct particle_system {
    const moment *task;
    const candidate *direction;
    bool at_rest;
    size_t width;         /* of a state */
    size_t members, most; /* of a replica: now, and in the busiest part of a cycle */
    workload parts;
    particle *particles;
    double *states;
    transition *moves[NORMS];
    replica replicas[REPLICAS];
    random_stream stream; /* for what the replicas share */
    stepsize_sampler *stepsizes;
    estimator estimators[NORMS];

    size_t phase, cycle_state, repeats; /* the next step of a cycle */
    size_t since_restart, since_aim;
};

/* Measured on an AMD EPYC, as the row laws' figures are. */
double step_work(const moment *task)
{
    double norms = task->reads_both ? 2 : 1;
    double entries = (double)task->norms.width;
    return task->sgd.rows->draw_work + norms * (200 + entries);
}

particle_system *system_new(const moment *task, const candidate *direction, bool at_rest,
                            uint64_t seed)
{
    particle_system *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    size_t d = task->sgd.rows->dimension;
    self->task = task;
    self->direction = direction;
    self->at_rest = at_rest;
    self->parts.period = task->sgd.period;
    self->width = task->sgd.order * d;
    random_start_quick(&self->stream, seed, REPLICAS);
    bool fits = !has_random_steps(&task->sgd) || (self->stepsizes = stepsizes_new(&task->sgd));
    for (size_t r = 0; r < REPLICAS; r++) {
        random_start_quick(&self->replicas[r].stream, seed, r);
        fits = fits && (self->replicas[r].scratch = malloc(4 * d * sizeof(double)));
    }
    if (!fits) {
        system_free(self);
        return NULL;
    }
    return self;
}

void system_free(particle_system *self)
{
    if (self) {
        for (size_t r = 0; r < REPLICAS; r++) {
            free(self->replicas[r].scratch);
        }
        stepsizes_free(self->stepsizes);
        free(self->particles);
        free(self->states);
        free(self->moves[0]);
        free(self);
    }
}

static double *state_of(const particle_system *self, size_t index)
{
    return self->states + index * self->width;
}

static population population_of(const particle_system *self, size_t r)
{
    size_t first = r * self->members;
    return (population){self->particles + first, state_of(self, first), self->members, self->width};
}

/* ---- Starting ---- */

static bool make_room(particle_system *self, size_t members)
{
    size_t count = REPLICAS * members;
    particle *particles = realloc(self->particles, count * sizeof *particles);
    self->particles = particles ? particles : self->particles;
    double *states = realloc(self->states, count * self->width * sizeof *states);
    self->states = states ? states : self->states;
    transition *moves = realloc(self->moves[0], NORMS * count * sizeof *moves);
    self->moves[0] = moves ? moves : self->moves[0];
    if (!particles || !states || !moves) {
        return false;
    }
    self->moves[FAST_NORM] = moves + count;
    self->most = members;
    return true;
}

static void draw_start(const particle_system *self, gsl_rng *generator, double *z)
{
    const recursion *sgd = &self->task->sgd;
    const guide *norms = &self->task->norms;
    const candidate *along = self->direction;
    size_t d = sgd->rows->dimension;
    double swing = self->at_rest ? 1 : gsl_ran_gaussian_ziggurat(generator, 1);
    for (size_t i = 0; i < d; i++) {
        double l = sgd->rows->spectrum[i];
        if (along) {
            z[i] = along->row ? along->row[i] / sqrt(along->largest) : i == along->axis;
        } else {
            /* The stationary variance, except that a slow axis has not filled up. */
            double variance = l * norms->pace[i] * (norms->decay[0] / norms->decay[i]);
            z[i] = gsl_ran_gaussian_ziggurat(generator, sqrt(variance));
            swing = gsl_ran_gaussian_ziggurat(generator, 1);
        }
        if (sgd->order == 2) {
            /* v / x in a steady descent, or else in an oscillation. */
            double curvature = (along ? along->mean : l) + sgd->decay;
            z[d + i] = z[i] * swing *
                       smaller(curvature / (1 - sgd->run->sgd.beta),
                               sqrt(curvature / (sgd->run->plan.mean * sgd->unit)));
        }
    }
}

static void set_importance(const moment *task, particle *member, double fast)
{
    member->fast = larger(fast, task->least_fast);
    member->boost = task->reads_both      ? pow(member->fast, task->splitting / 2)
                    : task->splitting > 0 ? member->fast
                                          : 1;
}

static void normalize(const particle_system *self, size_t index, size_t phase)
{
    const moment *task = self->task;
    guide_norm norm = guide_at(&task->norms, phase);
    double *z = state_of(self, index);
    rescale(z, 1 / sqrt(state_product(&task->sgd, norm, task->factors[WHOLE_NORM], z, z)),
            self->width);
    set_importance(task, &self->particles[index],
                   state_product(&task->sgd, norm, task->factors[FAST_NORM], z, z));
}

static void place_in_chain(particle_system *self, bool alike)
{
    gsl_rng *generator = &self->stream.generator;
    for (size_t i = 0; self->stepsizes && i < REPLICAS * self->members; i++) {
        double u =
            ((double)(i % self->members) + gsl_rng_uniform(generator)) / (double)self->members;
        self->particles[i].state = stepsizes_state(self->stepsizes, u, alike);
    }
}

bool system_restart(particle_system *self, size_t members)
{
    if (!make_room(self, members)) {
        return false;
    }
    self->members = members;
    for (size_t i = 0; i < REPLICAS * members; i++) {
        self->particles[i] = (particle){.mass = 1 / (double)members};
        draw_start(self, &self->replicas[i / members].stream.generator, state_of(self, i));
        normalize(self, i, 0);
    }
    if (self->stepsizes) {
        stepsizes_aim(self->stepsizes, self->task->s, true);
    }
    place_in_chain(self, true);
    memset(self->estimators, 0, sizeof self->estimators);
    self->phase = self->cycle_state = self->repeats = 0;
    self->since_restart = self->since_aim = 0;
    system_resume(self);
    return true;
}

bool system_grow(particle_system *self, size_t members)
{
    return members == self->most || make_room(self, members);
}

void system_carry_on(particle_system *self)
{
    for (size_t i = 0; i < REPLICAS * self->members; i++) {
        normalize(self, i, 0);
    }
    if (self->stepsizes) {
        stepsizes_aim(self->stepsizes, self->task->s, false);
    }
    self->since_aim = 0;
}

void system_resume(particle_system *self)
{
    row_law *rows = self->task->sgd.rows;
    if (rows->forget) {
        rows->forget(rows);
    }
}

/* ---- One generation ---- */

/* What all particles share in one step. */
typedef struct {
    step_norm norms[NORMS];
    step_draw fixed; /* the step of a cycle */
    size_t next_phase;
} generation;

static generation next_generation(particle_system *self)
{
    const moment *task = self->task;
    const recursion *sgd = &task->sgd;
    generation now = {.next_phase = (self->phase + 1) % sgd->period};
    for (int n = 0; n < NORMS; n++) {
        now.norms[n] = (step_norm){guide_at(&task->norms, self->phase),
                                   guide_at(&task->norms, now.next_phase), task->factors[n]};
    }
    if (!self->stepsizes) {
        now.fixed = (step_draw){step_of_state(sgd, self->cycle_state),
                                .group = class_of_state(sgd, self->cycle_state), .ratio = 1};
        if ((double)++self->repeats >= schedule_weight(&sgd->run->plan, self->cycle_state)) {
            self->cycle_state = (self->cycle_state + 1) % sgd->run->plan.states;
            self->repeats = 0;
        }
    }
    self->phase = now.next_phase;
    return now;
}

static step_draw draw_step(const particle_system *self, const generation *now, size_t index,
                           double u, gsl_rng *generator)
{
    return self->stepsizes
               ? stepsizes_draw(self->stepsizes, self->particles[index].state, u, generator)
               : now->fixed;
}

static batch_target target_of(const particle_system *self, const generation *now, const double *z,
                              double fast, const step_draw *drawn, double *scratch)
{
    const moment *task = self->task;
    batch_target target =
        step_target(&task->sgd, &drawn->step,
                    &now->norms[task->reads_both ? FAST_NORM : WHOLE_NORM], z, scratch);
    /* The exponent of the fast norm in the importance, which on the fast axes is the whole norm. */
    double slow_share = 1 - smaller(fast, 1);
    target.s = task->s + larger(task->splitting - task->s, 0) * slow_share;
    target.kind = kind_of_class(&task->sgd, drawn->group);
    return target;
}

/* The chain's state says what lies ahead for the fast axes alone. So the whole norm takes its
 * factor r to the power of the particle's fast share. */
static void spare_slow_axes(transition *move, double log_end, double before, double after, double s)
{
    move->weight *= exp(s * (before - 1) * (log_end - move->log_value));
    move->log_value *= before;
    move->moved.log_ratio += (after - before) * log_end;
}

/* Returns the log of the factor on the particle's mass. */
static double move_particle(particle_system *self, const generation *now, size_t index, double u)
{
    const moment *task = self->task;
    const recursion *sgd = &task->sgd;
    replica *home = &self->replicas[index / self->members];
    gsl_rng *generator = &home->stream.generator;
    particle *member = &self->particles[index];
    double *z = state_of(self, index);
    double *h = home->scratch + 2 * sgd->rows->dimension;

    step_draw drawn = draw_step(self, now, index, u, generator);
    batch_target target = target_of(self, now, z, member->fast, &drawn, home->scratch);
    batch rows = sgd->rows->draw(sgd->rows, &target, generator, h);
    transition *whole = &self->moves[WHOLE_NORM][index];
    *whole = (transition){.weight = member->mass / member->boost,
                          .group = drawn.group,
                          .step_ratio = drawn.ratio,
                          .log_value = drawn.log_value,
                          .step_control = drawn.control,
                          .log_batch_ratio = rows.log_ratio};
    whole->moved = step_stretch(sgd, &drawn.step, &now->norms[WHOLE_NORM], z, 1, h, &rows);
    double log_factor =
        whole->log_batch_ratio + task->s * (whole->moved.log_ratio + drawn.log_value);
    if (task->reads_both) {
        transition *fast = &self->moves[FAST_NORM][index];
        *fast = *whole;
        fast->weight = task->s >= 1 ? member->mass : whole->weight * pow(member->fast, task->s / 2);
        fast->moved =
            step_stretch(sgd, &drawn.step, &now->norms[FAST_NORM], z, member->fast, h, &rows);
        double was_fast = member->fast;
        set_importance(task, member, fast->moved.after / larger(whole->moved.after, DBL_MIN));
        log_factor += task->splitting * (fast->moved.log_ratio - whole->moved.log_ratio);
        spare_slow_axes(whole, drawn.log_end, was_fast, member->fast, task->s);
    }
    member->state = drawn.state;
    if (whole->moved.after > 1e-200) {
        step_apply(sgd, &drawn.step, h, 1 / sqrt(whole->moved.after), z);
    } else {
        draw_start(self, generator, z);
        normalize(self, index, now->next_phase);
    }
    if (task->splitting > 0 && !task->reads_both) {
        member->mass /= member->boost;
        set_importance(
            task, member,
            state_product(sgd, now->norms[FAST_NORM].after, task->factors[FAST_NORM], z, z));
        member->mass *= member->boost;
    }
    return log_factor + log(member->mass * drawn.ratio);
}

static void follow_workload(particle_system *self)
{
    size_t members = workload_members(&self->parts, self->phase, self->most);
    for (size_t k = 0; members != self->members && k < REPLICAS; k++) {
        /* The replicas lie end to end, so they grow from the last and shrink from the first. */
        size_t r = members > self->members ? REPLICAS - 1 - k : k;
        population resized = {self->particles + r * members, state_of(self, r * members), members,
                              self->width};
        population_resize(population_of(self, r), resized, &self->replicas[r].stream.generator);
    }
    self->members = members;
}

static void move_replica(particle_system *self, const generation *now, size_t r)
{
    gsl_rng *generator = &self->replicas[r].stream.generator;
    size_t first = r * self->members;
    particle *members = self->particles + first;
    /* The stepsizes are stratified along Kronecker's sequence for the golden ratio. */
    double u = self->stepsizes ? gsl_rng_uniform(generator) : 0;
    for (size_t i = 0; i < self->members; i++) {
        u += u < 0.3819660112501051 ? 0.6180339887498949 : -0.3819660112501051;
        members[i].mass = move_particle(self, now, first + i, u);
    }
    bool has_scouts = self->task->s > SCOUTING_ORDER && !self->task->sgd.rows->is_gaussian;
    self->replicas[r].log_mass = population_normalize(population_of(self, r));
    self->replicas[r].log_mass += population_select(population_of(self, r), has_scouts, generator);
}

static size_t typical_particle(const particle_system *self, size_t r, double u)
{
    return r * self->members + population_quantile(population_of(self, r), u);
}

static bool show_typical_particle(particle_system *self, const generation *now,
                                  const step_draw *drawn, double work)
{
    row_law *rows = self->task->sgd.rows;
    gsl_rng *generator = &self->stream.generator;
    size_t r = gsl_rng_uniform_int(generator, REPLICAS);
    size_t index = typical_particle(self, r, gsl_rng_uniform(generator));
    double *scratch = self->replicas[0].scratch;
    double *z = state_of(self, index);
    double fast = self->particles[index].fast;
    /* A quiet part of a cycle erases the start's direction. The batches that lead back to it must
     * still be drawn. */
    if (self->direction && !self->at_rest && is_long_cycle(&self->task->sgd) &&
        gsl_rng_uniform(generator) < REMINDING_SHARE) {
        z = scratch + 2 * rows->dimension;
        fast = 1;
        draw_start(self, generator, z);
    }
    batch_target target = target_of(self, now, z, fast, drawn, scratch);
    return rows->adapt(rows, &target, generator, work);
}

/* Every kind of random step is shown, at its largest, even if the moment seems not to need it: that
 * may only be for want of the right batches. */
static bool adapt_batches(particle_system *self, const generation *now, double work)
{
    const recursion *sgd = &self->task->sgd;
    if (!self->stepsizes) {
        return show_typical_particle(self, now, &now->fixed, work);
    }
    double kinds = (double)kind_of_class(sgd, sgd->class_count - 1) + 1;
    size_t shown = MOST_STEP_KINDS;
    for (size_t c = sgd->class_count; c-- > 0;) {
        const step_class *group = &sgd->classes[c];
        if (group->share > 0 && kind_of_class(sgd, c) != shown) {
            step_draw drawn = {step_with(sgd, group->eta, group->beta), .group = c};
            shown = kind_of_class(sgd, c);
            if (!show_typical_particle(self, now, &drawn, work / kinds)) {
                return false;
            }
        }
    }
    return true;
}

/* A weight holds the factor r of its state. Left as it was, it would stand for another law of the
 * states, from which a sticky chain takes long to recover. */
static void revalue(particle_system *self)
{
    for (size_t r = 0; r < REPLICAS; r++) {
        particle *members = self->particles + r * self->members;
        for (size_t i = 0; i < self->members; i++) {
            members[i].mass =
                log(members[i].mass) + stepsizes_revaluation(self->stepsizes, members[i].state);
        }
        population_normalize(population_of(self, r));
    }
}

/* The law of the stepsizes is renewed at intervals that double. */
static void adapt_stepsizes(particle_system *self)
{
    size_t age = ++self->since_aim;
    size_t until_renewal = 1;
    while (until_renewal < age) {
        until_renewal *= 2;
    }
    /* A quarter of a long interval is enough to learn from. */
    for (size_t i = 0; until_renewal - age <= until_renewal / 8 + 4 && i < REPLICAS * self->members;
         i++) {
        const transition *move = &self->moves[self->task->reads_both ? FAST_NORM : WHOLE_NORM][i];
        stepsizes_observe(self->stepsizes, move->group, move->weight, move->log_batch_ratio,
                          &move->moved);
    }
    if (until_renewal == age) {
        stepsizes_learn(self->stepsizes);
        revalue(self);
    }
    if (++self->since_restart == 4) {
        place_in_chain(self, false);
    }
}

static void record(particle_system *self, window *result)
{
    const moment *task = self->task;
    generation_estimate found = {0};
    for (int n = 0; n < NORMS; n++) {
        if (n == WHOLE_NORM || task->reads_both) {
            found =
                estimate_generation(&self->estimators[n], self->moves[n], self->members, task->s);
        }
        for (size_t r = 0; r < REPLICAS; r++) {
            result->values[n][r] += found.values[r];
        }
        result->jitter[n] += found.jitter;
        result->slope += n == WHOLE_NORM ? found.slope : 0;
    }
    double log_masses[REPLICAS];
    for (size_t r = 0; r < REPLICAS; r++) {
        result->log_mass[r] += log_masses[r] = self->replicas[r].log_mass;
    }
    result->steps += (double)(REPLICAS * self->members);
    if (is_long_cycle(&task->sgd)) {
        workload_observe(&self->parts, (self->phase + task->sgd.period - 1) % task->sgd.period,
                         (double)self->members * gsl_stats_variance(log_masses, 1, REPLICAS));
    }
    for (size_t i = 0; i < REPLICAS * self->members; i++) {
        result->has_vanished |= self->moves[WHOLE_NORM][i].moved.log_ratio < LOG_VANISHED;
    }
}

static double mean_decay(particle_system *self)
{
    return dot(system_profile(self), self->task->norms.decay, self->task->sgd.rows->dimension);
}

alphacalc_status system_run(particle_system *self, size_t generations, window *result)
{
    const setting *run = self->task->sgd.run;
    int threads = threads_granted(run->threads < REPLICAS ? run->threads : REPLICAS);
    *result = (window){.decay = mean_decay(self)};
    for (size_t t = 0; t < generations; t++) {
        if (context_seconds_left(run->caller) <= 0) {
            return ALPHACALC_INACCURATE;
        }
        follow_workload(self);
        double work = step_work(self->task) * (double)(REPLICAS * self->members);
        generation now = next_generation(self);
        if (self->task->sgd.rows->adapt && !adapt_batches(self, &now, ADAPTING_SHARE * work)) {
            return ALPHACALC_NO_MEMORY;
        }
#pragma omp parallel for num_threads(threads) if (threads > 1 && work > THREADED_WORK)
        for (size_t r = 0; r < REPLICAS; r++) {
            move_replica(self, &now, r);
        }
        record(self, result);
        if (self->stepsizes) {
            adapt_stepsizes(self);
        }
    }
    result->decay = sqrt(result->decay * mean_decay(self)) * (double)generations;
    return ALPHACALC_OK;
}

/* ---- Looking at the particles, between periods ---- */

const double *system_profile(particle_system *self)
{
    double *shares = self->replicas[0].scratch;
    const moment *task = self->task;
    size_t d = task->sgd.rows->dimension;
    const double *q = guide_at(&task->norms, 0).entries;
    double total = 0;
    memset(shares, 0, d * sizeof *shares);
    for (size_t k = 0; k < REPLICAS * self->members; k++) {
        const double *z = state_of(self, k);
        double weight = self->particles[k].mass / self->particles[k].boost;
        total += weight;
        for (size_t i = 0; i < d; i++) {
            double part = q[i] * z[i] * z[i];
            if (task->sgd.order == 2) {
                part += (2 * q[d + i] * z[i] + q[2 * d + i] * z[d + i]) * z[d + i];
            }
            shares[i] += weight * task->factors[WHOLE_NORM][i] * part;
        }
    }
    rescale(shares, 1 / total, d);
    return shares;
}

/* The sum of squared cosines between particles of different replicas. */
static double affinity(const particle_system *first, const particle_system *second)
{
    enum { QUANTILES = 3 };
    const moment *task = first->task;
    const double *states[2][REPLICAS * QUANTILES];
    for (size_t k = 0; k < (size_t)REPLICAS * QUANTILES; k++) {
        double u = ((double)(k % QUANTILES) + 0.5) / QUANTILES;
        states[0][k] = state_of(first, typical_particle(first, k / QUANTILES, u));
        states[1][k] = state_of(second, typical_particle(second, k / QUANTILES, u));
    }
    double sum = 0;
    for (size_t k = 0; k < (size_t)REPLICAS * QUANTILES; k++) {
        for (size_t j = 0; j < k / QUANTILES * QUANTILES; j++) {
            sum += square(state_product(&task->sgd, guide_at(&task->norms, 0),
                                        task->factors[WHOLE_NORM], states[0][k], states[1][j]));
        }
    }
    return sum;
}

double system_overlap(const particle_system *first, const particle_system *second)
{
    return (affinity(first, second) + affinity(second, first)) /
           (affinity(first, first) + affinity(second, second));
}
