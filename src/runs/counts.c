#include "runs/counts.h"

#include "core/numeric.h"
#include "core/random.h"
#include "core/threads.h"
#include "linalg/vector.h"
#include "runs/sgd.h"

#include <stdlib.h>
#include <string.h>

/* The bins begin this many octaves below one step's noise. */
enum { OCTAVES_BELOW = 48 };

/* The nanoseconds that a group works between two looks at the clock, and that counting a step
 * takes.
 */
#define SLICE_COST 1e6
#define COUNTING_COST 20.

/* The largest share of the counted steps that may come from an unfinished cycle. */
#define LARGEST_PART 1e-3

typedef struct {
    random_stream stream;
    sgd_run run;
    double *memory; /* the run's vectors, scratch, and for each level a first time and a count */
    size_t lowest[OBSERVABLES], highest[OBSERVABLES];
    size_t reached[OBSERVABLES]; /* by the present run: the octaves that have a first time */
    double first_times[OBSERVABLES][OCTAVES];
} group;

/* A bin is the exponent of a double and the first bits of its fraction. */
static size_t bin_of_ratio(double ratio)
{
    uint64_t bits = 0;
    memcpy(&bits, &ratio, sizeof bits);
    uint64_t bin = bits / ((UINT64_C(1) << (DBL_MANT_DIG - 1)) / OCTAVE_BINS);
    uint64_t first = (uint64_t)(DBL_MAX_EXP - 1 - OCTAVES_BELOW) * OCTAVE_BINS;
    return bin < first ? 0 : bin - first < BINS ? bin - first : BINS - 1;
}

size_t bin_of(const run_counts *self, observable kind, double square)
{
    return bin_of_ratio(larger(square, 0) / self->units[kind]);
}

double bin_edge(const run_counts *self, observable kind, size_t bin)
{
    double fraction = 1 + (double)(bin % OCTAVE_BINS) / OCTAVE_BINS;
    return bin == 0 ? 0
           : bin >= BINS
               ? INFINITY
               : self->units[kind] * ldexp(fraction, (int)(bin / OCTAVE_BINS) - OCTAVES_BELOW);
}

void counts_from_bin(const run_counts *self, observable kind, size_t bin, double counts[RUN_GROUPS])
{
    for (size_t g = 0; g < RUN_GROUPS; g++) {
        counts[g] = bin <= self->lowest[kind]   ? self->steps
                    : bin > self->highest[kind] ? 0
                                                : self->bins[kind][g * BINS + bin];
    }
}

static double *level_times(const run_counts *self, const group *own)
{
    return own->memory + 3 * self->problem->dimension;
}

/* Takes the steps after `done`, within one run. */
static void advance_group(const run_counts *self, const simulation *sgd, group *own, size_t index,
                          size_t done, size_t steps)
{
    const regression *problem = self->problem;
    gsl_rng *generator = &own->stream.generator;
    double *first_times = level_times(self, own);
    double *above = first_times + self->level_count;
    double per_unit[OBSERVABLES] = {1 / self->units[OF_DISTANCE], 1 / self->units[OF_LOSS]};
    if (done == 0) {
        sgd_start(sgd, &own->run, own->memory, settling_start(problem), generator);
        memset(first_times, 0, self->level_count * sizeof *first_times);
        memset(own->reached, 0, sizeof own->reached);
    }
    for (size_t step = done + 1; step <= done + steps; step++) {
        sgd_advance(sgd, &own->run, generator, own->memory + 2 * problem->dimension);
        double time = (double)step;
        bool is_counted = time > self->settling.steps;
        double squares[OBSERVABLES] = {
            sgd_true_square(&own->run, sgd_squared_distance(sgd, &own->run), 1),
            sgd_true_square(&own->run, own->run.excess, 1)};
        for (observable kind = 0; kind < OBSERVABLES; kind++) {
            size_t bin = bin_of_ratio(squares[kind] * per_unit[kind]);
            while (own->reached[kind] <= bin / OCTAVE_BINS) {
                own->first_times[kind][own->reached[kind]++] = time;
            }
            if (is_counted) {
                self->bins[kind][index * BINS + bin]++;
                own->lowest[kind] = bin < own->lowest[kind] ? bin : own->lowest[kind];
                own->highest[kind] = bin > own->highest[kind] ? bin : own->highest[kind];
            }
        }
        for (size_t i = 0; i < self->level_count; i++) {
            if (squares[self->levels[i].kind] > self->thresholds[i]) {
                above[i] += is_counted;
                first_times[i] = first_times[i] > 0 ? first_times[i] : time;
            }
        }
    }
}

static void add_passage(const run_counts *self, passages *all, double time)
{
    double late = time - self->settling.steps;
    if (late > 0) {
        all->late++;
        all->late_times += late;
    } else {
        all->early++;
        all->early_times += time;
        all->early_squares += square(time);
    }
    all->in_time += time <= self->problem->run->iterations;
}

/* Every sum is of whole numbers, so it is the same in any order. */
static void close_run(run_counts *self, const group *own)
{
#pragma omp critical
    {
        for (size_t i = 0; i < self->level_count; i++) {
            if (level_times(self, own)[i] > 0) {
                add_passage(self, &self->of_levels[i], level_times(self, own)[i]);
            }
        }
        for (observable kind = 0; kind < OBSERVABLES; kind++) {
            for (size_t octave = 0; octave < own->reached[kind]; octave++) {
                add_passage(self, &self->of_octaves[kind][octave], own->first_times[kind][octave]);
            }
        }
    }
}

static void gather(run_counts *self, const group *groups)
{
    for (observable kind = 0; kind < OBSERVABLES; kind++) {
        size_t lowest = BINS - 1;
        size_t highest = 0;
        for (const group *own = groups; own < groups + RUN_GROUPS; own++) {
            lowest = own->lowest[kind] < lowest ? own->lowest[kind] : lowest;
            highest = own->highest[kind] > highest ? own->highest[kind] : highest;
        }
        for (size_t g = 0; g < RUN_GROUPS; g++) {
            double *bins = self->bins[kind] + g * BINS;
            for (size_t bin = highest; bin > lowest; bin--) {
                bins[bin - 1] += bins[bin];
            }
        }
        self->lowest[kind] = lowest;
        self->highest[kind] = highest;
    }
    for (size_t i = 0; i < self->level_count * RUN_GROUPS; i++) {
        self->above[i] =
            level_times(self, &groups[i % RUN_GROUPS])[self->level_count + i / RUN_GROUPS];
    }
}

/* All groups keep the same time, so that they have counted alike whenever the work stops. */
static alphacalc_status follow(run_counts *self, const simulation *sgd, group *groups, size_t runs)
{
    const setting *run = self->problem->run;
    size_t length = (size_t)self->length;
    size_t slice = 1 + (size_t)(SLICE_COST / (self->problem->cost + COUNTING_COST));
    size_t total = runs * length;
    size_t done = 0;
    while (done < total && context_seconds_left(run->caller) > 0) {
        size_t end = done + slice < total ? done + slice : total;
#pragma omp parallel for schedule(dynamic) num_threads(threads_granted(run->threads))
        for (size_t g = 0; g < RUN_GROUPS; g++) {
            for (size_t at = done, steps = 0; at < end; at += steps) {
                steps = length - at % length < end - at ? length - at % length : end - at;
                advance_group(self, sgd, &groups[g], g, at % length, steps);
                if ((at + steps) % length == 0) {
                    close_run(self, &groups[g]);
                }
            }
        }
        done = end;
        context_progress(run->caller, (double)done / (double)total);
    }
    size_t complete = done / length;
    self->runs = (double)(complete * RUN_GROUPS);
    self->steps = (double)complete * (self->length - self->settling.steps) +
                  larger((double)(done % length) - self->settling.steps, 0);
    /* Part of a cycle is no sample of the whole. */
    double part = fmod(self->steps, settling_period(&run->plan));
    self->steps = part > LARGEST_PART * self->steps ? 0 : self->steps;
    gather(self, groups);
    return done == total ? ALPHACALC_OK : ALPHACALC_INACCURATE;
}

alphacalc_status count_runs(run_counts *self, size_t runs_per_group)
{
    const regression *problem = self->problem;
    simulation sgd = {.problem = problem};
    size_t room = 3 * problem->dimension + 2 * self->level_count + 8; /* a cache line apart */
    self->units[OF_DISTANCE] = noise_per_step(problem);
    self->units[OF_LOSS] = self->units[OF_DISTANCE] +
                           weighted_square(problem->variances, problem->ridge, problem->dimension);
    self->bins[OF_DISTANCE] = calloc((size_t)OBSERVABLES * RUN_GROUPS * BINS, sizeof(double));
    self->above = calloc(self->level_count * RUN_GROUPS + 1, sizeof *self->above);
    self->of_levels = calloc(self->level_count + 1, sizeof *self->of_levels);
    group *groups = calloc(RUN_GROUPS, sizeof *groups);
    double *memory = calloc(RUN_GROUPS * room, sizeof *memory);
    alphacalc_status status = ALPHACALC_NO_MEMORY;
    if (self->bins[OF_DISTANCE] && self->above && self->of_levels && groups && memory &&
        walker_init(&sgd.stepsizes, &problem->run->plan)) {
        self->bins[OF_LOSS] = self->bins[OF_DISTANCE] + (size_t)RUN_GROUPS * BINS;
        for (size_t g = 0; g < RUN_GROUPS; g++) {
            random_start_quick(&groups[g].stream, problem->run->seed, g);
            groups[g].memory = memory + g * room;
            groups[g].lowest[OF_DISTANCE] = groups[g].lowest[OF_LOSS] = BINS - 1;
        }
        status = follow(self, &sgd, groups, runs_per_group);
    }
    walker_free(&sgd.stepsizes);
    free(groups);
    free(memory);
    return status;
}

void run_counts_free(run_counts *self)
{
    free(self->bins[OF_DISTANCE]);
    free(self->above);
    free(self->of_levels);
}
