/* How long a run takes to forget its start. Two runs on the same batches differ by a run without
 * noise, so that is timed until it has shrunk. */
#ifndef ALPHACALC_RUNS_BURN_IN_H
#define ALPHACALC_RUNS_BURN_IN_H

#include "model/law.h"
#include "runs/regression.h"

typedef struct {
    double steps;   /* whole cycles */
    double remains; /* the share of the square that the start may still account for; or infinite */
    bool has_mixed; /* a chain has forgotten its first state too, so a hazard is level */
} burn_in;

/* For each observable, within `most_steps`: the distance rests on slow axes that the loss does not
 * feel. OK, NO_MEMORY, or INACCURATE if the time ran out; there is no message. */
alphacalc_status find_burn_in(const regression *problem, double most_steps,
                              burn_in results[OBSERVABLES]);

/* The steps after which a cycle repeats; 1 for another schedule. */
static inline double settling_period(const schedule *plan)
{
    return plan->law == LAW_CYCLE && plan->states > 1 ? plan->total_weight : 1;
}

/* The first x of a run that is to settle. */
static inline const double *settling_start(const regression *problem)
{
    return problem->starts_at_ridge ? problem->ridge : problem->start;
}

/* Roughly, and from below, the squared distance that one step's noise adds. */
double noise_per_step(const regression *problem);

#endif
