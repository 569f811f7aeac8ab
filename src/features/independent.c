/* The renewal problem for steps that do not depend on the past. D is then the mean of A (x) A' over
 * the schedule, and the resolvent multiplies each entry of S by a number. */
#include "features/renewal.h"

#include "core/numeric.h"
#include "features/pair.h"

/* Below this log lambda, lambda - D is formed directly: the deficits would cancel. */
#define SMALL_LOG (-1)

/* The cells of a mean step, by rows, vary with these: reach, carry, nothing and beta. */
enum { CELLS = 4 };

typedef struct {
    renewal base;
    sgd_step mean;
    double covariance[CELLS][CELLS];
    double eta, log_rate, rate, excess; /* lambda - 1 */
    bool wobbled;
} independent;

static void average_steps(independent *self)
{
    const moment_map *map = &self->base.map;
    const setting *run = map->run;
    const schedule *plan = &run->plan;
    if (plan->law == LAW_UNIFORM) {
        self->mean = sgd_step_of(&run->sgd, plan->mean / map->reference, run->sgd.beta);
        double deviation = (plan->highest - plan->lowest) / map->reference / sqrt(12);
        sgd_step spread = sgd_step_of(&run->sgd, deviation, run->sgd.beta);
        self->covariance[0][0] = square(spread.reach);
        self->covariance[0][1] = self->covariance[1][0] = spread.reach * spread.carry;
        self->covariance[1][1] = square(spread.carry);
        return;
    }
    /* Welford's recurrence, with weights. */
    long double total = 0;
    long double mean[CELLS] = {0};
    long double sums[CELLS][CELLS] = {{0}};
    for (size_t j = 0; j < plan->states; j++) {
        double weight = schedule_weight(plan, j);
        if (weight == 0) {
            continue;
        }
        sgd_step step = moment_step_of(map, j);
        long double offset[CELLS] = {step.reach - mean[0], step.carry - mean[1], 0,
                                     step.beta - mean[3]};
        long double share = weight / (total + weight);
        for (size_t r = 0; r < CELLS; r++) {
            mean[r] += share * offset[r];
            for (size_t c = 0; c < CELLS; c++) {
                sums[r][c] += total * share * offset[r] * offset[c];
            }
        }
        total += weight;
    }
    self->mean = (sgd_step){(double)mean[0], (double)mean[1], (double)mean[3]};
    for (size_t cell = 0; cell < (size_t)CELLS * CELLS; cell++) {
        self->covariance[cell / CELLS][cell % CELLS] =
            (double)(sums[cell / CELLS][cell % CELLS] / total);
    }
}

static double curvature(const independent *self, size_t axis)
{
    const setting *run = self->base.map.run;
    return wobble_curvature(run->features, axis, self->eta * axis_curvature(run, axis),
                            self->wobbled);
}

/* (lambda - D)^-1 for one pair of axes. */
static inline void invert(const independent *self, size_t size, axis_pair axes, double *result)
{
    sgd_step step = wobble_step(self->mean, self->wobbled);
    double t[2] = {curvature(self, axes.left), curvature(self, axes.right)};
    if (self->log_rate < SMALL_LOG) {
        axis_matrix left = axis_mean_step(step, t[0]);
        axis_matrix right = axis_mean_step(step, t[1]);
        pair_product(size, &left, &right, result);
        for (size_t cell = 0; cell < size * size; cell++) {
            result[cell] = (cell % (size + 1) == 0 ? self->rate : 0) - result[cell];
        }
    } else {
        axis_matrix left = axis_deficit(step, t[0]);
        axis_matrix right = axis_deficit(step, t[1]);
        pair_deficit(size, self->excess, &left, &right, result);
    }
    const double slopes[2][CELLS] = {{-t[0], -1, 0, 1}, {-t[1], -1, 0, 1}};
    for (size_t r = 0; r < size; r++) {
        for (size_t c = 0; c < size; c++) {
            size_t left = r / 2 * 2 + c / 2;
            size_t right = r % 2 * 2 + c % 2;
            result[r * size + c] -=
                self->covariance[left][right] * slopes[0][left] * slopes[1][right];
        }
    }
    pair_invert(size, result);
}

static bool is_above_pole(renewal *base, size_t axis)
{
    size_t size = base->map.parts * base->map.parts;
    double inverse[PAIR_CELLS];
    double moment[PAIR_SIZE] = {0};
    invert((independent *)base, size, (axis_pair){(unsigned)axis, (unsigned)axis}, inverse);
    pair_add_product(size, inverse, pair_identity, 1, moment);
    return pair_is_positive(size, moment);
}

/* The xx that a unit of noise leaves behind, summed over all later steps. */
static double response(const independent *self, axis_pair axes)
{
    double inverse[PAIR_CELLS];
    double reach = self->mean.reach;
    double mean_square = square(reach) + self->covariance[0][0];
    if (self->base.map.parts == 1) {
        invert(self, 1, axes, inverse);
        return mean_square * inverse[0];
    }
    invert(self, PAIR_SIZE, axes, inverse);
    return mean_square * inverse[0] - reach * (inverse[1] + inverse[2]) + inverse[3];
}

static void resolve(renewal *base, size_t first, size_t end, matrix sources, matrix images)
{
    for (size_t e = first; e < end; e++) {
        images.cells[e - first] = response((independent *)base, base->map.noise.pairs[e]);
    }
    for (size_t k = sources.rows; k-- > 0;) {
        const double *source = sources.cells + k * sources.stride + first;
        double *image = images.cells + k * images.stride;
#pragma omp simd
        for (size_t e = 0; e < end - first; e++) {
            image[e] = images.cells[e] * source[e];
        }
    }
}

static void aim_at(independent *self, double eta, double log_rate, bool wobbled)
{
    self->eta = eta;
    self->log_rate = log_rate;
    self->rate = exp(log_rate);
    self->excess = expm1(log_rate);
    self->wobbled = wobbled;
    self->base.log_factor = renewal_log_gain(self->base.map.run, eta);
}

static void aim_at_rate(renewal *base, double unknown, bool wobbled)
{
    aim_at((independent *)base, base->map.reference, unknown, wobbled);
}

/* The unknown is -log of eta times the top curvature. */
static void aim_at_stepsize(renewal *base, double unknown, bool wobbled)
{
    aim_at((independent *)base, exp(-unknown) / axis_curvature(base->map.run, 0), 0, wobbled);
}

static alphacalc_status open_either(const setting *run, allowance work, renewal **result)
{
    renewal methods = {.work = work,
                       .states = 1,
                       .parts = 1,
                       .resolve_cost = 10,
                       .factor_cost = optimizer_has_momentum(&run->sgd) ? 2000 : 100,
                       .scatter = renewal_scatter_states,
                       .aim = aim_at_rate,
                       .is_above_pole = is_above_pole,
                       .resolve = resolve,
                       .destroy = renewal_destroy};
    return renewal_new(run, &methods, sizeof(independent), 1, result);
}

alphacalc_status renewal_open_independent(const setting *run, allowance work, renewal **result)
{
    alphacalc_status status = open_either(run, work, result);
    if (status == ALPHACALC_OK) {
        average_steps((independent *)*result);
    }
    return status;
}

alphacalc_status renewal_open_threshold(const setting *run, allowance work, renewal **result)
{
    alphacalc_status status = open_either(run, work, result);
    if (status == ALPHACALC_OK) {
        independent *self = (independent *)*result;
        self->mean = sgd_step_of(&run->sgd, 1, run->sgd.beta);
        self->base.aim = aim_at_stepsize;
        /* The mean step is stable for t up to 4/3, and never past 4. */
        self->base.floor = -log(5);
        self->base.ceiling = 0;
    }
    return status;
}
