#include "runs/burn_in.h"

#include "core/numeric.h"
#include "core/random.h"
#include "core/threads.h"
#include "linalg/vector.h"
#include "runs/sgd.h"

#include <stdlib.h>

enum { PILOTS = 24 };

/* The slowest pilot must shrink its square to this share, and the burn-in is SAFETY times its
 * steps. For a heavy tail that is about eight times the law's relaxation time, in which a run can
 * climb to chances of 1e-12. */
#define FORGOTTEN 1e-3
#define SAFETY 1.5

/* Pilots are looked at after stretches that grow by this factor. */
#define STRETCH 1.1

/* Their random streams are not those of the sample. */
enum { FIRST_STREAM = 1000 };

typedef struct {
    random_stream stream;
    sgd_run run;
    double squares[OBSERVABLES];
} pilot;

double noise_scale(const regression *problem)
{
    const setting *run = problem->run;
    double trace = 0;
    for (size_t i = 0; i < problem->axes; i++) {
        trace += problem->copies * problem->variances[i];
    }
    double error = square(problem->label) +
                   weighted_square(problem->variances, problem->ridge, problem->dimension);
    return square(regression_gain(problem) * run->plan.mean) * trace * error / run->b;
}

/* With momentum, x passes through 0 as it swings, and v then holds what it will be. */
static void measure(const regression *problem, pilot *self)
{
    const sgd_run *run = &self->run;
    size_t d = problem->dimension;
    double reach = square(regression_gain(problem) * problem->run->plan.mean);
    double of_distance = dot(run->x, run->x, d) + (run->v ? reach * dot(run->v, run->v, d) : 0);
    double of_loss =
        run->excess + (run->v ? reach * weighted_square(problem->variances, run->v, d) : 0);
    self->squares[OF_DISTANCE] = sgd_true_square(run, of_distance, 1);
    self->squares[OF_LOSS] = sgd_true_square(run, of_loss, 1);
}

/* A chain's pilots start in every part of it, as its rare states may be the slow ones. */
static void start_pilots(const simulation *sgd, pilot *pilots, double *memory, double *ones)
{
    const regression *problem = sgd->problem;
    const schedule *plan = &problem->run->plan;
    for (size_t i = 0; i < problem->axes; i++) {
        ones[i] = 1;
    }
    for (size_t i = 0; i < PILOTS; i++) {
        gsl_rng *generator =
            random_start_quick(&pilots[i].stream, problem->run->seed, FIRST_STREAM + i);
        sgd_start(sgd, &pilots[i].run, memory + i * 4 * (problem->dimension + 2), ones, generator);
        if (plan->law == LAW_CHAIN) {
            pilots[i].run.at.state = plan->states - 1 - i * plan->states / PILOTS;
        }
        measure(problem, &pilots[i]);
    }
}

static void advance_pilots(const simulation *sgd, pilot *pilots, double steps)
{
    const regression *problem = sgd->problem;
    int threads = steps * problem->cost > 1e5 ? problem->run->threads : 1;
#pragma omp parallel for num_threads(threads_granted(threads))
    for (size_t i = 0; i < PILOTS; i++) {
        for (size_t step = 0; step < (size_t)steps; step++) {
            sgd_advance(sgd, &pilots[i].run, &pilots[i].stream.generator,
                        pilots[i].run.x + 2 * problem->dimension);
        }
        measure(problem, &pilots[i]);
    }
}

/* The steps in which the slowest axis could shrink so far, were the mean step all there is. */
static double least_steps_for_distance(const regression *problem)
{
    const setting *run = problem->run;
    double curvature =
        regression_gain(problem) * problem->variances[problem->axes - 1] + run->sgd.decay;
    double shrinking = -log(FORGOTTEN * (double)problem->axes);
    return shrinking * (1 - run->sgd.beta) / (2 * run->plan.mean * curvature);
}

static alphacalc_status follow(const simulation *sgd, pilot *pilots, double most_steps,
                               burn_in *result)
{
    const regression *problem = sgd->problem;
    const schedule *plan = &problem->run->plan;
    double period = plan->law == LAW_CYCLE && plan->lowest < plan->highest ? plan->total_weight : 1;
    double far =
        problem->starts_at_ridge ? 0 : dot(problem->start, problem->start, problem->dimension);
    double magnified = larger(far / noise_scale(problem), 1);
    double first[OBSERVABLES] = {pilots[0].squares[OF_DISTANCE], pilots[0].squares[OF_LOSS]};
    bool awaits_distance = SAFETY * least_steps_for_distance(problem) < most_steps;
    *result = (burn_in){most_steps, {INFINITY, INFINITY}};
    for (double done = 0; SAFETY * (done + period) <= most_steps;) {
        double steps = period * ceil((STRETCH - 1) * (done + 1) / period);
        advance_pilots(sgd, pilots, steps);
        done += steps;
        for (observable kind = 0; kind < OBSERVABLES; kind++) {
            double slowest = 0;
            double mean_log = 0;
            for (size_t i = 0; i < PILOTS; i++) {
                double share = magnified * pilots[i].squares[kind] / first[kind];
                slowest = larger(slowest, share);
                mean_log += log(share) / PILOTS;
            }
            if (slowest < FORGOTTEN && isinf(result->remains[kind])) {
                result->remains[kind] = exp(mean_log);
                result->steps = period * ceil(SAFETY * done / period);
            }
        }
        if (isfinite(result->remains[OF_LOSS]) &&
            (isfinite(result->remains[OF_DISTANCE]) || !awaits_distance)) {
            break;
        }
        context_progress(problem->run->caller, NAN);
        if (context_seconds_left(problem->run->caller) <= 0) {
            return ALPHACALC_INACCURATE;
        }
    }
    return ALPHACALC_OK;
}

alphacalc_status find_burn_in(const regression *problem, double most_steps, burn_in *result)
{
    simulation sgd = {problem, .is_noiseless = true};
    size_t room = 4 * (problem->dimension + 2); /* x, v and scratch, a cache line apart */
    pilot *pilots = malloc(PILOTS * sizeof *pilots);
    double *memory = calloc((PILOTS + 1) * room, sizeof *memory);
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (pilots && memory && walker_init(&sgd.stepsizes, &problem->run->plan)) {
        start_pilots(&sgd, pilots, memory, memory + PILOTS * room);
        status = follow(&sgd, pilots, most_steps, result);
    }
    walker_free(&sgd.stepsizes);
    free(pilots);
    free(memory);
    return status;
}
