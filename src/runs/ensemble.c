/* Many runs side by side, a block of steps at a time, so that memory does not grow with the steps.
 */
#include "runs/forecast.h"

#include "core/numeric.h"
#include "core/random.h"
#include "core/threads.h"
#include "runs/confidence.h"
#include "runs/sgd.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

/* Each group of runs has its own random stream, so no result depends on the threads. */
enum { GROUPS = 40 };

/* A block takes about this many nanoseconds, and holds at most this many losses. */
#define BLOCK_COST 2e7
#define BLOCK_LOSSES 1e6

static const double shares[SERIES_COUNT] = {
    [SERIES_MEDIAN] = 0.5,
    [SERIES_LOW] = (1 - BAND_SHARE) / 2,
    [SERIES_HIGH] = (1 + BAND_SHARE) / 2,
};

typedef struct {
    simulation sgd;
    size_t count;
    random_stream streams[GROUPS];
    sgd_run *runs;
    double *vectors, *scratch;
    double *losses; /* a row of runs for each step of the block */
    double *peaks;  /* of each run so far */
    interval ranks[SERIES_COUNT];
} ensemble;

static void advance_group(ensemble *self, size_t group, size_t first_step, size_t steps)
{
    const regression *problem = self->sgd.problem;
    double unit = regression_loss_unit(problem);
    double optimal = unit * square(problem->label);
    gsl_rng *generator = first_step == 0
                             ? random_start_quick(&self->streams[group], problem->run->seed, group)
                             : &self->streams[group].generator;
    for (size_t i = group * self->count / GROUPS; i < (group + 1) * self->count / GROUPS; i++) {
        sgd_run *run = &self->runs[i];
        if (first_step == 0) {
            sgd_start(&self->sgd, run, self->vectors + i * sgd_size(problem), problem->start,
                      generator);
        }
        for (size_t step = 0; step < steps; step++) {
            sgd_advance(&self->sgd, run, generator,
                        self->scratch + group * (problem->dimension + 8));
            double loss = optimal + sgd_true_square(run, run->excess, unit);
            self->losses[step * self->count + i] = loss;
            self->peaks[i] = larger(self->peaks[i], loss);
        }
    }
}

/* The order statistic of a rank, where those below `*sorted` are already the smallest. */
static double select_rank(double *losses, size_t count, double rank, size_t *sorted)
{
    if (isinf(rank)) {
        return larger(rank, 0);
    }
    *sorted = (size_t)rank < *sorted ? 0 : *sorted;
    double found = gsl_stats_select(losses + *sorted, 1, count - *sorted, (size_t)rank - *sorted);
    *sorted = (size_t)rank;
    return found;
}

static void summarize_step(const ensemble *self, double *losses, size_t step, loss_forecast *result)
{
    static const series_id rising[] = {SERIES_LOW, SERIES_MEDIAN, SERIES_HIGH};
    size_t sorted = 0;
    for (size_t i = 0; i < LENGTH(rising); i++) {
        series_id id = rising[i];
        double rank = round(shares[id] * (double)(self->count - 1));
        double low = select_rank(losses, self->count, self->ranks[id].low, &sorted);
        double value = select_rank(losses, self->count, rank, &sorted);
        double high = select_rank(losses, self->count, self->ranks[id].high, &sorted);
        result->series[id].values[step] = value;
        result->series[id].lows[step] = smaller(low, 0x1p1023);
        result->series[id].errors[step] =
            isinf(value) ? value
                         : larger(value - low, high - value) +
                               (double)(step + 16) * (DBL_EPSILON * value + DBL_TRUE_MIN);
    }
}

static void find_risks(const ensemble *self, bool is_finished, loss_forecast *result)
{
    for (spike_level *level = result->levels; level < result->levels + result->level_count;
         level++) {
        double passed = 0;
        for (size_t i = 0; i < self->count; i++) {
            passed += self->peaks[i] > level->loss_ratio * result->first_loss.at.value;
        }
        interval known = binomial_interval(passed, (double)self->count);
        level->risk = is_finished ? quantity_within(passed / (double)self->count, known)
                                  : quantity_between(known.low, 1);
    }
}

static alphacalc_status follow(ensemble *self, size_t block, loss_forecast *result)
{
    const setting *run = self->sgd.problem->run;
    size_t done = 0;
    for (series_id id = SERIES_MEDIAN; id < SERIES_COUNT; id++) {
        self->ranks[id] = quantile_ranks(shares[id], self->count);
    }
    while (done < result->steps && context_seconds_left(run->caller) > 0) {
        size_t steps = result->steps - done < block ? result->steps - done : block;
#pragma omp parallel num_threads(threads_granted(run->threads))
        {
#pragma omp for schedule(dynamic)
            for (size_t group = 0; group < GROUPS; group++) {
                advance_group(self, group, done, steps);
            }
#pragma omp for
            for (size_t step = 0; step < steps; step++) {
                summarize_step(self, self->losses + step * self->count, done + step, result);
            }
        }
        done += steps;
        context_progress(run->caller, (1 + (double)done / (double)result->steps) / 2);
    }
    find_risks(self, done == result->steps, result);
    return done == result->steps ? ALPHACALC_OK : ALPHACALC_INACCURATE;
}

alphacalc_status forecast_runs(const regression *problem, loss_forecast *result)
{
    size_t count = result->runs;
    size_t block = 1 + (size_t)(smaller(BLOCK_COST / problem->cost, BLOCK_LOSSES) / (double)count);
    ensemble *self = calloc(1, sizeof *self);
    if (!self) {
        return context_no_memory(problem->run->caller);
    }
    self->sgd.problem = problem;
    self->count = count;
    self->runs = malloc(count * sizeof *self->runs);
    self->vectors = malloc(count * sgd_size(problem) * sizeof *self->vectors);
    /* A cache line lies between two groups' parts. */
    self->scratch = malloc(GROUPS * (problem->dimension + 8) * sizeof *self->scratch);
    self->losses = malloc(block * count * sizeof *self->losses);
    self->peaks = calloc(count, sizeof *self->peaks);
    alphacalc_status status = self->runs && self->vectors && self->scratch && self->losses &&
                                      self->peaks &&
                                      walker_init(&self->sgd.stepsizes, &problem->run->plan)
                                  ? follow(self, block, result)
                                  : context_no_memory(problem->run->caller);
    walker_free(&self->sgd.stepsizes);
    free(self->runs);
    free(self->vectors);
    free(self->scratch);
    free(self->losses);
    free(self->peaks);
    free(self);
    return status;
}
