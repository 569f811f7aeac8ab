/* A high moment rests on rare batches. So batches come from a mixture, and are weighted by their
 * chance under the true law over that under the whole mixture, which bounds the weights. Its parts:
 *
 * - the true law;
 * - that law with one draw taken evenly in the log of its rank from either end, so that no outlier
 *   goes unseen;
 * - for each side of the curvature at which the factor is 0, the law tilted by e^(theta mean), with
 *   the theta that minimises Chernoff's bound on that side's part of h.
 *
 * A sample serves every stepsize and order that its tilts suit. */
#include "models/curvatures/sampler.h"

#include "core/numeric.h"
#include "core/random.h"
#include "linalg/vector.h"
#include "scalar/factor.h"

#include <stdlib.h>

/* Independent parts of a sample, whose spread gives the error; and Student's t for 99% of them. */
enum { GROUPS = 16 };
#define STUDENT_T 2.947

/* Two sides for each end of an interval of stepsizes, after the first two parts of the mixture. */
enum { PLAIN, RANKED, FIRST_TILT, MOST_PARTS = FIRST_TILT + 4 };

/* A tilt suits while Newton's step to the best one is below this, squared, in standard deviations.
 * A side needs none if its bound is NEGLIGIBLE below the other's, in the log. */
#define FARTHEST_SQUARED 0.5
#define NEGLIGIBLE 40.0

/* Theta is placed to 1e-9 of itself, a thousandth of a standard deviation at b = 1e9 or less. */
enum { BISECTIONS = 30, CALIBRATION_STEPS = 3 };

/* A binomial variate costs as much as this many single draws. */
#define DRAWS_PER_BINOMIAL 3.0

/* Draws and terms of one evaluation, at about 40 ns each, unless there is a budget. */
#define MOST_WORK 3e8

/* The law of a draw in proportion to chance e^(-theta distance / b), where the distance is from the
 * highest curvature on side 1, and from the lowest on side 0. */
typedef struct {
    int side;
    double theta;
    double log_mass;           /* b times the log of the sum of those products */
    double distance, variance; /* of a batch's mean */
} tilt;

/* The part of h from one side of the curvature at which a stepsize's factor is 0. */
typedef struct {
    int side;
    double reach; /* from that curvature to the extreme one of the side */
    double log_eta, s;
} target;

struct batch_sampler {
    const setting *run;
    const draw_law *draw;
    double mean;
    double *chances, *rising; /* for each part, of each kind, and their running sums */
    tilt tilts[MOST_PARTS];
    size_t parts; /* 0 if there is no sample */
    atom *atoms;  /* group after group */
    size_t group_size;
    uint64_t samples_drawn;
};

static double distance_of(const draw_law *draw, size_t kind, int side)
{
    return fabs(draw->kinds[kind].curvature - draw->kinds[side ? draw->count - 1 : 0].curvature);
}

/* Also writes the tilted chances, up to a factor. */
static tilt tilt_by(const batch_sampler *self, int side, double theta, double *chances)
{
    double b = self->run->b;
    double sums[3] = {0};
    for (size_t i = 0; i < self->draw->count; i++) {
        double distance = distance_of(self->draw, i, side);
        chances[i] = self->draw->kinds[i].chance * exp(-theta * distance / b);
        sums[0] += chances[i];
        sums[1] += chances[i] * distance;
        sums[2] += chances[i] * square(distance);
    }
    double mean = sums[1] / sums[0];
    return (tilt){side, theta, b * log(sums[0]), mean,
                  larger(sums[2] / sums[0] - square(mean), 0) / b};
}

/* From u^s <= (s / (e theta))^s e^(theta u). It is convex in theta. */
static double log_bound(const tilt *law, const target *goal)
{
    return law->log_mass + law->theta * goal->reach +
           goal->s * (goal->log_eta + log(goal->s / law->theta) - 1);
}

static double bound_slope(const tilt *law, const target *goal)
{
    return goal->reach - law->distance - goal->s / law->theta;
}

static tilt best_tilt(const batch_sampler *self, const target *goal, double *chances)
{
    tilt law = tilt_by(self, goal->side, goal->s / goal->reach, chances);
    double low = law.theta;
    while (bound_slope(&law, goal) < 0 && law.theta < DBL_MAX / 4) {
        low = law.theta;
        law = tilt_by(self, goal->side, 2 * low, chances);
    }
    double high = law.theta;
    for (int i = 0; i < BISECTIONS; i++) {
        law = tilt_by(self, goal->side, (low + high) / 2, chances);
        *(bound_slope(&law, goal) < 0 ? &low : &high) = law.theta;
    }
    return law;
}

/* Writes those of a stepsize, and returns their number. One tilt serves all orders up to 1. */
static size_t list_targets(const batch_sampler *self, double eta, double s, target *goals)
{
    const draw_law *draw = self->draw;
    double root = 1 / eta - self->run->sgd.decay;
    double reach[2] = {root - draw->kinds[0].curvature,
                       draw->kinds[draw->count - 1].curvature - root};
    size_t count = 0;
    for (int side = 0; side < 2; side++) {
        if (isfinite(root) && reach[side] > INPUT_ROUNDING / eta) {
            goals[count++] = (target){side, reach[side], log(eta), larger(s, 1)};
        }
    }
    return count;
}

static bool sample_suits(const batch_sampler *self, const target *goals, size_t count)
{
    double top[2] = {-INFINITY, -INFINITY}; /* of the bounds without a tilt that suits, and with */
    for (const target *goal = goals; goal < goals + count; goal++) {
        double bound = INFINITY;
        bool suits = false;
        for (const tilt *law = self->tilts + FIRST_TILT; law < self->tilts + self->parts; law++) {
            if (law->side == goal->side) {
                double bend = law->variance + goal->s / law->theta / law->theta;
                suits |= square(bound_slope(law, goal)) <= FARTHEST_SQUARED * bend;
                bound = smaller(bound, log_bound(law, goal));
            }
        }
        top[suits] = larger(top[suits], bound);
    }
    return self->parts > 0 && top[0] <= top[1] - NEGLIGIBLE;
}

static double *chances_of(const batch_sampler *self, size_t part)
{
    return self->chances + part * self->draw->count;
}

/* Scales a part's chances to sum to 1. */
static void settle_part(batch_sampler *self, size_t part)
{
    size_t count = self->draw->count;
    double *chances = chances_of(self, part);
    double *rising = self->rising + part * count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        rising[i] = sum += chances[i];
    }
    rescale(chances, 1 / sum, count);
    rescale(rising, 1 / sum, count);
}

/* Sums over a batch's draws. The distances are kept apart, since a steep tilt needs them exact. */
typedef struct {
    double curvature, size, distances[2];
    double ranked; /* of the chance by rank over the true one */
} batch_totals;

static void add_kind(const batch_sampler *self, batch_totals *batch, size_t kind, double times)
{
    const draw_kind *drawn = &self->draw->kinds[kind];
    batch->curvature += times * drawn->curvature;
    batch->size += times * fabs(drawn->curvature);
    batch->distances[0] += times * distance_of(self->draw, kind, 0);
    batch->distances[1] += times * distance_of(self->draw, kind, 1);
    batch->ranked += times * chances_of(self, RANKED)[kind] / drawn->chance;
}

static size_t kind_at(const batch_sampler *self, size_t part, double level)
{
    return first_above(self->rising + part * self->draw->count, self->draw->count, level);
}

/* The first draw is that at `level` of its law, so that the caller can stratify it. */
static batch_totals draw_batch(const batch_sampler *self, size_t part, double level,
                               gsl_rng *generator)
{
    batch_totals batch = {0};
    size_t count = self->draw->count;
    unsigned left = (unsigned)self->run->b - 1;
    add_kind(self, &batch, kind_at(self, part, level), 1);
    part = part == RANKED ? PLAIN : part;
    if (left > DRAWS_PER_BINOMIAL * (double)count) {
        /* Downwards, each kind takes its share of what is left to it and those below. */
        const double *rising = self->rising + part * count;
        for (size_t i = count - 1; left > 0; i--) {
            double share = i > 0 ? smaller(chances_of(self, part)[i] / rising[i], 1) : 1;
            unsigned times = share < 1 ? random_binomial(generator, share, left) : left;
            add_kind(self, &batch, i, times);
            left -= times;
        }
    }
    for (; left > 0; left--) {
        add_kind(self, &batch, kind_at(self, part, gsl_rng_uniform(generator)), 1);
    }
    return batch;
}

/* The batches that a part gives to each group. */
static size_t quota(const batch_sampler *self, size_t part)
{
    return (self->group_size + self->parts - 1 - part) / self->parts;
}

static atom weighted(const batch_sampler *self, const batch_totals *batch)
{
    double b = self->run->b;
    double log_density =
        log((double)quota(self, PLAIN) + (double)quota(self, RANKED) * batch->ranked / b);
    for (size_t part = FIRST_TILT; part < self->parts; part++) {
        const tilt *law = &self->tilts[part];
        log_density = log_add(log_density, log((double)quota(self, part)) - law->log_mass -
                                               law->theta * batch->distances[law->side] / b);
    }
    return (atom){batch->curvature / b, batch->size / b, -log_density};
}

/* Tilts the weights a little, until they have the true total and mean. That takes the noise out of
 * the first two terms of h in eta, which are nearly all of it when the steps are small. */
static void calibrate(atom *atoms, size_t count, double mean)
{
    for (int step = 0; step <= CALIBRATION_STEPS; step++) {
        long double total = 0;
        double offset = 0;
        double spread = 0;
        for (size_t i = 0; i < count; i++) {
            double weight = exp(atoms[i].log_chance);
            total += weight;
            offset += weight * (atoms[i].curvature - mean);
            spread += weight * square(atoms[i].curvature - mean);
        }
        double lean = step < CALIBRATION_STEPS && spread > 0 ? -offset / spread : 0;
        double log_total = (double)logl(total);
        for (size_t i = 0; i < count; i++) {
            atoms[i].log_chance += clamp(lean * (atoms[i].curvature - mean), -1, 1) - log_total;
        }
    }
}

static void draw_sample(batch_sampler *self, const target *goals, size_t count)
{
    self->parts = FIRST_TILT + count;
    for (size_t part = FIRST_TILT; part < self->parts; part++) {
        self->tilts[part] = best_tilt(self, &goals[part - FIRST_TILT], chances_of(self, part));
        settle_part(self, part);
    }
    random_stream stream;
    gsl_rng *generator = random_start_quick(&stream, self->run->seed, self->samples_drawn++);
    for (size_t group = 0; group < GROUPS; group++) {
        atom *next = self->atoms + group * self->group_size;
        for (size_t part = 0; part < self->parts; part++) {
            size_t strata = quota(self, part);
            for (size_t i = 0; i < strata; i++) {
                if (context_stops_at(self->run->caller, i)) {
                    self->parts = 0;
                    return;
                }
                /* Strata in every part could leave the groups too alike to show their error. */
                double level = gsl_rng_uniform(generator);
                level = part == RANKED ? ((double)i + level) / (double)strata : level;
                batch_totals batch = draw_batch(self, part, level, generator);
                *next++ = weighted(self, &batch);
            }
        }
        calibrate(next - self->group_size, self->group_size, self->mean);
    }
}

static alphacalc_estimate mean_of_groups(const double values[GROUPS])
{
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < GROUPS; i++) {
        mean += values[i] / GROUPS;
    }
    for (size_t i = 0; i < GROUPS; i++) {
        squares += square(values[i] - mean);
    }
    return (alphacalc_estimate){mean, STUDENT_T * sqrt(squares / (GROUPS * (GROUPS - 1)))};
}

growth batch_sampler_step(batch_sampler *self, interval eta, double s)
{
    target goals[MOST_PARTS - FIRST_TILT];
    size_t count = list_targets(self, eta.low, s, goals);
    count += eta.low < eta.high ? list_targets(self, eta.high, s, goals + count) : 0;
    if (!sample_suits(self, goals, count)) {
        draw_sample(self, goals, count);
    }
    if (self->parts == 0) {
        return (growth){.value = NAN};
    }
    double values[GROUPS];
    double slopes[GROUPS];
    double rounding = 0;
    for (size_t group = 0; group < GROUPS; group++) {
        batch_law law = {self->atoms + group * self->group_size, self->group_size, 8 * DBL_EPSILON};
        growth own = factor_moment(&law, self->run->sgd.decay, eta, s);
        if (own.value == -INFINITY) {
            return own;
        }
        values[group] = own.value;
        slopes[group] = own.slope;
        rounding += own.rounding / GROUPS;
    }
    alphacalc_estimate value = mean_of_groups(values);
    alphacalc_estimate slope = mean_of_groups(slopes);
    return (growth){value.value, value.error, rounding, slope.value, slope.error};
}

static bool resize(batch_sampler *self, double batches)
{
    size_t group_size = (size_t)ceil(clamp(batches, FEWEST_BATCHES, MOST_BATCHES) / GROUPS);
    atom *atoms = realloc(self->atoms, GROUPS * group_size * sizeof *atoms);
    if (atoms) {
        self->atoms = atoms;
        self->group_size = group_size;
        self->parts = 0;
    }
    return atoms != NULL;
}

bool batch_sampler_refine(batch_sampler *self, double factor, size_t stepsizes)
{
    const setting *run = self->run;
    double draws = smaller(run->b, DRAWS_PER_BINOMIAL * (double)self->draw->count);
    double seconds = context_seconds_left(run->caller);
    double most = isinf(seconds) ? MOST_WORK / (draws + (double)stepsizes) : MOST_BATCHES;
    double now = (double)(GROUPS * self->group_size);
    double batches = smaller(now * square(factor), smaller(most, MOST_BATCHES));
    return run->samples == 0 && seconds > 0 && batches > now + GROUPS && resize(self, batches);
}

batch_sampler *batch_sampler_new(const setting *run, const draw_law *draw)
{
    batch_sampler *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (batch_sampler){.run = run,
                            .draw = draw,
                            .mean = draw_moments_of(run).mean,
                            .chances = malloc(draw->count * MOST_PARTS * sizeof(double)),
                            .rising = malloc(draw->count * MOST_PARTS * sizeof(double))};
    if (!self->chances || !self->rising || !resize(self, run->samples)) {
        batch_sampler_free(self);
        return NULL;
    }
    double below = 0;
    for (size_t i = 0; i < draw->count; i++) {
        double chance = chances_of(self, PLAIN)[i] = draw->kinds[i].chance;
        double rank = below + chance / 2;
        chances_of(self, RANKED)[i] = chance / smaller(rank, 1 - rank);
        below += chance;
    }
    settle_part(self, PLAIN);
    settle_part(self, RANKED);
    return self;
}

void batch_sampler_free(batch_sampler *self)
{
    if (self) {
        free(self->chances);
        free(self->rising);
        free(self->atoms);
        free(self);
    }
}
