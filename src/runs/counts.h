/* What many independent runs of one length did: how often each observable was how large after the
 * burn-in, and when they first passed each level. An observable is counted as a square that is 0 at
 * the optimum: the squared distance, or the loss above the optimal one, in a regression's units. */
#ifndef ALPHACALC_RUNS_COUNTS_H
#define ALPHACALC_RUNS_COUNTS_H

#include "runs/burn_in.h"

/* Runs are counted in groups, whose scatter gives the errors whatever the clusters within a run. */
enum { RUN_GROUPS = 64 };

enum { OCTAVE_BINS = 256, OCTAVES = 256, BINS = OCTAVES * OCTAVE_BINS };

/* The runs that passed a level. Times count from step 1. */
typedef struct {
    double early, early_times, early_squares; /* within the burn-in */
    double late, late_times;                  /* after it; these times count from its end */
    double in_time;                           /* within the run's `iterations` */
} passages;

typedef struct {
    const regression *problem;
    burn_in settling;
    double length; /* of a run */
    size_t level_count;
    const law_level *levels;
    const double *thresholds; /* each level as a square */

    double runs;  /* that are complete, in all */
    double steps; /* that each group counted */
    double units[OBSERVABLES];
    double *bins[OBSERVABLES];  /* for each group: the steps in each bin or a higher one */
    size_t lowest[OBSERVABLES]; /* the bins that were reached; the others are not filled in */
    size_t highest[OBSERVABLES];
    double *above;       /* for each level and group */
    passages *of_levels; /* for each level */
    passages of_octaves[OBSERVABLES][OCTAVES];
} run_counts;

/* `self` has its first members. OK, NO_MEMORY, or INACCURATE if the time ran out, with what there
 * is; there is no message. It is always safe to free. */
alphacalc_status count_runs(run_counts *self, size_t runs_per_group);
void run_counts_free(run_counts *self);

/* The square at which a bin begins, and the bin of a square. */
double bin_edge(const run_counts *self, observable kind, size_t bin);
size_t bin_of(const run_counts *self, observable kind, double square);

/* For each group, the steps in that bin or a higher one. */
void counts_from_bin(const run_counts *self, observable kind, size_t bin,
                     double counts[RUN_GROUPS]);

#endif
