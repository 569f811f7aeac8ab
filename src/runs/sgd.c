#include "runs/sgd.h"

#include "core/numeric.h"
#include "features/moment.h"
#include "linalg/vector.h"

#include <string.h>

/* A run is scaled back to 1 when a square leaves this range. One step, of at most 1e50 over the
 * variance, then can't overflow, even in the products of four that the isotropic gradient takes. */
#define LARGEST_KEPT 0x1p100
#define SMALLEST_KEPT 0x1p-100

/* Past this a run will not come back within any number of steps that is allowed. */
enum { MOST_EXPONENT = 1 << 29 };

size_t sgd_size(const regression *problem)
{
    return problem->dimension * (optimizer_has_momentum(&problem->run->sgd) ? 2 : 1);
}

static void keep_in_range(const simulation *self, sgd_run *run)
{
    const regression *problem = self->problem;
    size_t size = sgd_size(problem);
    double largest = run->one * problem->label;
    for (size_t i = 0; i < size; i++) {
        largest = larger(largest, fabs(run->x[i]));
    }
    for (size_t i = 0; problem->run->sgd.decay > 0 && i < problem->dimension; i++) {
        largest = larger(largest, run->one * fabs(problem->weights[i]));
    }
    int shift = largest > 0 ? ilogb(largest) : 0;
    for (size_t i = 0; i < size; i++) {
        run->x[i] = ldexp(run->x[i], -shift);
    }
    run->exponent = (int)clamp((double)run->exponent + shift, -MOST_EXPONENT, MOST_EXPONENT);
    run->one = self->is_noiseless ? 0 : smaller(ldexp(1, -run->exponent), 0x1p600);
    run->excess = weighted_square(problem->variances, run->x, problem->dimension);
}

void sgd_start(const simulation *self, sgd_run *run, double *memory, const double *start,
               gsl_rng *generator)
{
    const regression *problem = self->problem;
    size_t d = problem->dimension;
    *run = (sgd_run){.x = memory,
                     .v = sgd_size(problem) > d ? memory + d : NULL,
                     .at = walk_start(&self->stepsizes, generator),
                     .one = !self->is_noiseless};
    memset(memory, 0, sgd_size(problem) * sizeof *memory);
    memcpy(memory, start, d * sizeof *memory);
    run->excess = weighted_square(problem->variances, run->x, d);
    double size = run->excess + square(run->one * problem->label);
    if (!(size < LARGEST_KEPT && size > SMALLEST_KEPT)) {
        keep_in_range(self, run);
    }
}

void sgd_advance(const simulation *self, sgd_run *run, gsl_rng *generator, double *scratch)
{
    const regression *problem = self->problem;
    const setting *given = problem->run;
    size_t d = problem->dimension;
    size_t state = 0;
    double eta =
        regression_gain(problem) * walk_step(&self->stepsizes, &run->at, generator, &state);
    sgd_step step = sgd_step_of(&given->sgd, eta, optimizer_beta(&given->sgd, &given->plan, state));
    double label = run->one * problem->label;
    double *x = run->x;
    double *v = run->v;
    double *g = scratch;
    problem->gradient(problem, x, v, label, generator, g);
    if (given->sgd.decay > 0) {
        double decay = given->sgd.decay / regression_gain(problem);
        for (size_t i = 0; i < d; i++) {
            g[i] += decay * (x[i] + run->one * problem->weights[i]);
        }
    }
    add_multiple(x, -step.reach, g, d);
    for (size_t i = 0; v && i < d; i++) {
        x[i] -= step.carry * v[i];
        v[i] = step.beta * v[i] + g[i];
    }
    run->excess = weighted_square(problem->variances, x, d);
    double size = run->excess + square(label);
    if (size > LARGEST_KEPT || size < SMALLEST_KEPT) {
        keep_in_range(self, run);
    }
}

double sgd_squared_distance(const simulation *self, const sgd_run *run)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < self->problem->dimension; i++) {
        sum += square(run->x[i] - run->one * self->problem->ridge[i]);
    }
    return sum;
}
