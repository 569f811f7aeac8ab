#include "runs/burn_in.h"

#include "core/numeric.h"
#include "core/random.h"
#include "core/threads.h"
#include "linalg/vector.h"
#include "runs/sgd.h"

#include <stdlib.h>
#include <string.h>

enum { PILOTS = 24 };

/* The slowest pilot must shrink its square to this share, and the burn-in is SAFETY times its
 * steps. For a heavy tail that is about eight times the law's relaxation time, in which a run can
 * climb to chances of 1e-12. */
#define FORGOTTEN 1e-3
#define SAFETY 1.5

/* Pilots are looked at after stretches that grow by this factor. */
#define STRETCH 1.1

/* A chain has mixed once a function of its state has lost all but this share of its spread. That is
 * followed for so many moves, and then extrapolated. */
#define MIXED 0.01
#define MOST_MOVES 2e7

/* Their random streams are not those of the sample. */
enum { FIRST_STREAM = 1000 };

typedef struct {
    random_stream stream;
    sgd_run run;
    double squares[OBSERVABLES];
} pilot;

double noise_per_step(const regression *problem)
{
    const setting *run = problem->run;
    double trace = 0;
    for (size_t i = 0; i < problem->axes; i++) {
        trace += problem->copies * problem->variances[i];
    }
    double error = square(problem->label) +
                   weighted_square(problem->variances, problem->ridge, problem->dimension);
    return larger(square(regression_gain(problem) * run->plan.mean) * trace * error / run->b,
                  1e-280);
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

/* Each axis starts with its share of the stationary law. A chain's pilots start in every part of
 * it, as its rare states may be the slow ones. */
static void start_pilots(const simulation *sgd, pilot *pilots, double *memory, double *start)
{
    const regression *problem = sgd->problem;
    const schedule *plan = &problem->run->plan;
    for (size_t i = 0; i < problem->axes; i++) {
        start[i] = sqrt(1 + problem->noisiness[i]);
    }
    for (size_t i = 0; i < PILOTS; i++) {
        gsl_rng *generator =
            random_start_quick(&pilots[i].stream, problem->run->seed, FIRST_STREAM + i);
        sgd_start(sgd, &pilots[i].run, memory + i * 4 * (problem->dimension + 2), start, generator);
        if (plan->law == LAW_CHAIN) {
            pilots[i].run.at.state = plan->states - 1 - i * plan->states / PILOTS;
        }
        measure(problem, &pilots[i]);
    }
}

static void advance_pilots(const simulation *sgd, pilot *pilots, double steps)
{
    const regression *problem = sgd->problem;
#pragma omp parallel for num_threads(                                                              \
    threads_granted(steps * problem->cost > 1e5 ? problem->run->threads : 1))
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

/* With a lazy step, as a periodic chain mixes only on average. NaN if memory runs out. */
static double mixing_steps(const schedule *plan, gsl_rng *generator)
{
    const chain *moves = &plan->moves;
    double *values = schedule_branches(plan) ? malloc(2 * plan->states * sizeof *values) : NULL;
    if (!values) {
        return schedule_branches(plan) ? NAN : 0;
    }
    double *next = values + plan->states;
    for (size_t i = 0; i < plan->states; i++) {
        values[i] = schedule_step(plan, i) / plan->highest + gsl_rng_uniform(generator) / 10;
    }
    size_t most = (size_t)(MOST_MOVES / (double)moves->first[plan->states]);
    double spreads[3] = {0}; /* at first, halfway and now */
    size_t steps = 0;
    for (; steps <= most && spreads[2] >= MIXED * spreads[0]; steps++) {
        interval range = {INFINITY, -INFINITY};
        for (size_t i = 0; i < plan->states; i++) {
            range = (interval){smaller(range.low, values[i]), larger(range.high, values[i])};
            next[i] = values[i] / 2;
            for (size_t move = moves->first[i]; move < moves->first[i + 1]; move++) {
                next[i] += moves->probability[move] * values[moves->target[move]] / 2;
            }
        }
        memcpy(values, next, plan->states * sizeof *values);
        spreads[2] = range.high - range.low;
        spreads[0] = steps == 0 ? spreads[2] : spreads[0];
        spreads[1] = steps == most / 2 ? spreads[2] : spreads[1];
    }
    free(values);
    double pace = larger(log(spreads[1] / spreads[2]), 0) / ((double)most / 2);
    return ((double)steps + (steps > most ? log(spreads[2] / (MIXED * spreads[0])) / pace : 0)) / 2;
}

static alphacalc_status follow(const simulation *sgd, pilot *pilots, double most_steps,
                               burn_in *results)
{
    const regression *problem = sgd->problem;
    const schedule *plan = &problem->run->plan;
    double period = settling_period(plan);
    double far =
        problem->starts_at_ridge ? 0 : dot(problem->start, problem->start, problem->dimension);
    double magnified = larger(far / noise_per_step(problem), 1);
    double first[OBSERVABLES] = {pilots[0].squares[OF_DISTANCE], pilots[0].squares[OF_LOSS]};
    bool awaits_distance = SAFETY * least_steps_for_distance(problem) < most_steps;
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
            if (slowest < FORGOTTEN && isinf(results[kind].remains)) {
                results[kind].remains = exp(mean_log);
                results[kind].steps = period * ceil(SAFETY * done / period);
            }
        }
        if (isfinite(results[OF_LOSS].remains) &&
            (isfinite(results[OF_DISTANCE].remains) || !awaits_distance)) {
            break;
        }
        context_progress(problem->run->caller, NAN);
        if (context_seconds_left(problem->run->caller) <= 0) {
            return ALPHACALC_INACCURATE;
        }
    }
    return ALPHACALC_OK;
}

alphacalc_status find_burn_in(const regression *problem, double most_steps,
                              burn_in results[OBSERVABLES])
{
    results[OF_DISTANCE] = results[OF_LOSS] = (burn_in){most_steps, INFINITY, false};
    simulation sgd = {problem, .is_noiseless = true};
    size_t room = 4 * (problem->dimension + 2); /* x, v and scratch, a cache line apart */
    pilot *pilots = malloc(PILOTS * sizeof *pilots);
    double *memory = calloc((PILOTS + 1) * room, sizeof *memory);
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (pilots && memory && walker_init(&sgd.stepsizes, &problem->run->plan)) {
        start_pilots(&sgd, pilots, memory, memory + PILOTS * room);
        double mixing = mixing_steps(&problem->run->plan, &pilots->stream.generator);
        status = isnan(mixing) ? ALPHACALC_NO_MEMORY : follow(&sgd, pilots, most_steps, results);
        for (observable kind = 0; mixing <= most_steps && kind < OBSERVABLES; kind++) {
            results[kind].steps = larger(results[kind].steps, ceil(mixing));
            results[kind].has_mixed = true;
        }
    }
    walker_free(&sgd.stepsizes);
    free(pilots);
    free(memory);
    return status;
}
