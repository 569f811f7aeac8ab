/* Measured from the ridge solution, the mean step is linear. The noise of a step is the scatter of
 * the rows with their residual, at the second moment of (x, label). So the first two moments of (x,
 * v) follow a closed recursion. A chain has them for each state, times its chance. */
#include "runs/forecast.h"

#include "core/numeric.h"
#include "linalg/vector.h"
#include "runs/mean_step.h"
#include "schedule/walk.h"

#include <stdlib.h>
#include <string.h>

/* The relative error that a step adds, in roundings, and how far a rounding of the stepsize or of a
 * variance is magnified where the mean step all but cancels. Both were found against long double.
 */
#define STEP_ROUNDINGS 32.
#define INPUT_ROUNDINGS 8.

/* The moments are scaled back to 1 when their trace leaves this range. One step multiplies them by
 * at most 1e130. */
#define LARGEST_KEPT 0x1p200
#define SMALLEST_KEPT 0x1p-200

/* The doubles that the moments of all states may take, 2 GB. */
#define MOST_KEPT 2.5e8

/* Steps between two looks at the clock cost about this many multiplications. */
#define CLOCK_COST 2e7

typedef struct {
    const regression *problem;
    setting run; /* on the rows with their residual */
    moment_map map;
    size_t size, width; /* of a second moment, and of it with the mean of x and of v */
    size_t states;
    /* A row for each state. The mean is kept times 2^-exponent, the rest times its square. */
    double *now, *next;
    double *whole, *kick, *copy;
    double exponent;
} recursion;

static double kept(const recursion *self, double value)
{
    return (double)ldexpl(value, (int)clamp(-self->exponent, -1e5, 1e5));
}

/* Writes the second moment of (x, label), with x from the least-squares weights. */
static void measure_from_optimum(const recursion *self, const double *row, double chance)
{
    const regression *problem = self->problem;
    size_t axes = problem->axes;
    size_t stride = self->map.parts * self->map.parts;
    double *offsets = self->copy;
    const double *mean = row + self->size;
    for (size_t i = 0; i <= axes; i++) {
        offsets[i] = i == axes                ? kept(self, problem->label)
                     : problem->ridge[i] != 0 ? kept(self, problem->ridge[i])
                                              : 0;
    }
    for (size_t e = 0; e < self->map.noise.entries; e++) {
        axis_pair at = self->map.noise.pairs[e];
        self->whole[e * stride] = row[e * stride] + mean[at.left] * offsets[at.right] +
                                  offsets[at.left] * (mean[at.right] + chance * offsets[at.right]);
    }
    /* Each copy of an axis feels all the others as it does the label. */
    self->whole[axes * stride] +=
        (problem->copies - 1) * (self->whole[0] + self->whole[axes * stride]);
}

/* after += weight (one step of `row`), given its kick. */
static void add_step(const recursion *self, const double *row, sgd_step step, double weight,
                     double *after)
{
    size_t length = self->problem->axes + 1;
    memcpy(self->copy, row, self->width * sizeof *row);
    moment_advance(&self->map, step, self->kick, self->copy);
    double *x = self->copy + self->size;
    double *v = x + length;
    for (size_t i = 0; i < length; i++) {
        double gradient = self->map.curvature[i] * x[i];
        x[i] -= step.reach * gradient + step.carry * v[i];
        v[i] = step.beta * v[i] + gradient;
    }
    add_multiple(after, weight, self->copy, self->width);
}

static bool find_kick(const recursion *self, const double *row, double chance)
{
    size_t stride = self->map.parts * self->map.parts;
    measure_from_optimum(self, row, chance);
    if (!moment_scatter(&self->map, self->whole, self->kick)) {
        return false;
    }
    for (size_t e = 0; e < self->map.noise.entries; e++) {
        self->kick[e * stride] *= self->map.noise.pairs[e].right < self->problem->axes;
    }
    return true;
}

static double chance_of(const recursion *self, size_t state)
{
    const schedule *plan = &self->run.plan;
    return plan->law == LAW_CHAIN ? plan->weights[state] / plan->total_weight : 1;
}

/* `steps` are those of a schedule that is no chain. */
static bool advance(recursion *self, const sgd_step *steps, size_t count)
{
    const schedule *plan = &self->run.plan;
    memset(self->next, 0, self->states * self->width * sizeof *self->next);
    for (size_t state = 0; state < self->states; state++) {
        const double *row = self->now + state * self->width;
        if (!find_kick(self, row, chance_of(self, state))) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            add_step(self, row, steps[i], 1 / (double)count, self->next);
        }
        for (size_t move = count ? 0 : plan->moves.first[state];
             !count && move < plan->moves.first[state + 1]; move++) {
            double *after = self->next + plan->moves.target[move] * self->width;
            if (move == plan->moves.first[state]) {
                add_step(self, row, moment_step_of(&self->map, state),
                         plan->moves.probability[move], after);
            } else {
                add_multiple(after, plan->moves.probability[move], self->copy, self->width);
            }
        }
    }
    double *done = self->now;
    self->now = self->next;
    self->next = done;
    return true;
}

/* The mean square error, as kept; and a size against which its rounding is measured. */
static alphacalc_estimate mean_square_error(const recursion *self)
{
    const regression *problem = self->problem;
    size_t stride = self->map.parts * self->map.parts;
    alphacalc_estimate sum = {square(kept(self, problem->label)), 0};
    sum.error = sum.value;
    for (size_t state = 0; state < self->states; state++) {
        const double *row = self->now + state * self->width;
        for (size_t i = 0; i < problem->axes; i++) {
            double ridge = problem->ridge[i] != 0 ? kept(self, problem->ridge[i]) : 0;
            double squares = row[i * stride] + chance_of(self, state) * square(ridge);
            sum.value += problem->variances[i] * (squares + 2 * row[self->size + i] * ridge);
            sum.error += problem->variances[i] * (squares + (stride > 1 ? row[i * stride + 3] : 0));
        }
    }
    return sum;
}

static void keep_in_range(recursion *self, double size)
{
    if (size > LARGEST_KEPT || (size < SMALLEST_KEPT && size > 0)) {
        int shift = ilogb(size) / 2;
        for (size_t i = 0; i < self->states * self->width; i++) {
            self->now[i] = ldexp(self->now[i], i % self->width < self->size ? -2 * shift : -shift);
        }
        self->exponent += shift;
    }
}

static void begin(recursion *self)
{
    const regression *problem = self->problem;
    size_t axes = problem->axes;
    double largest = problem->label;
    for (size_t i = 0; i < axes; i++) {
        largest = larger(largest, fabs(problem->start[i]));
    }
    self->exponent = largest > 0 ? ilogb(largest) : 0;
    for (size_t state = 0; state < self->states; state++) {
        double *row = self->now + state * self->width;
        double *mean = row + self->size;
        for (size_t i = 0; i < axes; i++) {
            mean[i] = kept(self, problem->start[i] - problem->ridge[i]);
        }
        for (size_t e = 0; e < self->map.noise.entries; e++) {
            axis_pair at = self->map.noise.pairs[e];
            row[e * self->map.parts * self->map.parts] = mean[at.left] * mean[at.right];
        }
        rescale(row, chance_of(self, state), self->width);
    }
}

/* In the user's units. */
static long double loss_of(const recursion *self, double value)
{
    return ldexpl(value * regression_loss_unit(self->problem),
                  (int)clamp(2 * self->exponent, -1e5, 1e5));
}

static quantity log_loss_of(const recursion *self, alphacalc_estimate loss)
{
    double log_unit = log(regression_loss_unit(self->problem)) + 2 * M_LN2 * self->exponent;
    double rounding = 4 * ROUNDOFF * (fabs(log_unit) + fabs(log(loss.value)));
    if (loss.value == 0 && loss.error == 0) {
        return quantity_near(-INFINITY, 0);
    }
    return quantity_within(log_unit + log(loss.value),
                           (interval){log_unit + log(larger(loss.value - loss.error, 0)) - rounding,
                                      log_unit + log(loss.value + loss.error) + rounding});
}

static void record_step(const recursion *self, size_t step, alphacalc_estimate loss,
                        loss_forecast *result)
{
    loss_series *curve = &result->series[SERIES_MEAN];
    curve->values[step] = (double)loss_of(self, loss.value);
    curve->errors[step] = (double)loss_of(self, loss.error) + (loss.error > 0 ? DBL_TRUE_MIN : 0);
    result->log_final_loss = log_loss_of(self, loss);
    if (step == 0 || result->log_final_loss.known.high > result->log_peak_loss.known.high) {
        result->log_peak_loss = result->log_final_loss;
        result->peak_step = step + 1;
    }
}

static alphacalc_status follow(recursion *self, const walker *stepsizes, loss_forecast *result)
{
    const regression *problem = self->problem;
    const setting *run = problem->run;
    const schedule *plan = &run->plan;
    sgd_step steps[MOST_SIGMA_POINTS];
    size_t count = plan->law == LAW_CHAIN   ? 0
                   : plan->law == LAW_CYCLE ? 1
                                            : sigma_points(run, self->map.reference, steps);
    walk at = {0};
    begin(self);
    double first_mse = mean_square_error(self).value;
    double first = (double)loss_of(self, first_mse);
    double of_labels =
        problem->rounding + (problem->starts_at_ridge ? STEP_ROUNDINGS * ROUNDOFF : 0);
    double log_first = log(first_mse) + 2 * M_LN2 * self->exponent;
    double optimal = regression_loss_unit(problem) * square(problem->label);
    result->first_loss = quantity_near(first, first * (of_labels + 4 * ROUNDOFF));
    result->optimal_loss = quantity_near(
        optimal, 2 * ROUNDOFF * optimal + (of_labels > 0 ? 2 * of_labels * sqrt(optimal * first) +
                                                               square(of_labels) * first
                                                         : 0));
    double per_step = STEP_ROUNDINGS * ROUNDOFF * (1 + sqrt(run->b) / INPUT_ROUNDINGS) +
                      INPUT_ROUNDINGS * problem->rounding;
    size_t between = 1 + (size_t)(CLOCK_COST / (self->map.noise.cost * (double)self->states));
    for (size_t step = 0; step < result->steps; step++) {
        if (step % between == 0) {
            context_progress(run->caller, (double)step / (double)result->steps / 2);
            if (step > 0 && context_seconds_left(run->caller) <= 0) {
                return ALPHACALC_INACCURATE;
            }
        }
        if (plan->law == LAW_CYCLE) {
            size_t state = 0;
            walk_step(stepsizes, &at, NULL, &state);
            steps[0] = moment_step_of(&self->map, state);
        }
        if (!advance(self, steps, count)) {
            return ALPHACALC_NO_MEMORY;
        }
        alphacalc_estimate loss = mean_square_error(self);
        double size = loss.error;
        /* A rounding of the labels is as if they were moved by that share of their size. */
        double moved = of_labels > 0 ? of_labels * exp(log_first / 2 - M_LN2 * self->exponent) : 0;
        loss.error = per_step * (double)(step + 1) * size + moved * (2 * sqrt(size) + moved);
        loss.value = larger(loss.value, 0);
        record_step(self, step, loss, result);
        keep_in_range(self, size + square(moved));
    }
    return ALPHACALC_OK;
}

alphacalc_status forecast_mean(const regression *problem, loss_forecast *result)
{
    const setting *run = problem->run;
    recursion self = {problem, *run, .states = run->plan.law == LAW_CHAIN ? run->plan.states : 1};
    self.run.features = problem->rows;
    walker stepsizes = {0};
    double *memory = NULL;
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (moment_map_init(&self.map, &self.run, run->plan.highest,
                        (double)(result->steps * self.states)) &&
        walker_init(&stepsizes, &run->plan)) {
        self.size = moment_size(&self.map);
        self.width = self.size + 2 * (problem->axes + 1);
        size_t rows = 2 * self.states + 3;
        if ((double)(rows * self.width) > MOST_KEPT) {
            status =
                context_say(run->caller, ALPHACALC_BAD_INPUT,
                            "a forecast keeps a matrix for each of the %zu states of the chain, "
                            "which at %zu columns is past the limit of 2 GB",
                            self.states, problem->axes);
        } else {
            memory = calloc(rows * self.width, sizeof *memory);
        }
    }
    if (memory) {
        self.now = memory;
        self.next = self.now + self.states * self.width;
        self.whole = self.next + self.states * self.width;
        self.kick = self.whole + self.width;
        self.copy = self.kick + self.width;
        status = follow(&self, &stepsizes, result);
    }
    if (status == ALPHACALC_INACCURATE) {
        result->log_final_loss = quantity_between(-INFINITY, INFINITY);
        result->log_peak_loss = quantity_between(result->log_peak_loss.known.low, INFINITY);
        result->peak_step = 0;
    }
    free(memory);
    walker_free(&stepsizes);
    moment_map_free(&self.map);
    return status == ALPHACALC_NO_MEMORY ? context_no_memory(run->caller) : status;
}
