/* How long a run takes to forget its start. Two runs on the same batches differ by a run without
 * noise, so that is timed until it has shrunk. */
#ifndef ALPHACALC_RUNS_BURN_IN_H
#define ALPHACALC_RUNS_BURN_IN_H

#include "model/law.h"
#include "runs/regression.h"

typedef struct {
    double steps; /* whole cycles */

    /* The share of each observable's square that the start may still account for; infinite if it is
     * not forgotten. The distance rests on slow axes that the loss does not feel. */
    double remains[OBSERVABLES];
} burn_in;

/* Within `most_steps`. OK, NO_MEMORY, or INACCURATE if the time ran out; there is no message. */
alphacalc_status find_burn_in(const regression *problem, double most_steps, burn_in *result);

/* The first x of a run that is to settle. */
static inline const double *settling_start(const regression *problem)
{
    return problem->starts_at_ridge ? problem->ridge : problem->start;
}

/* Roughly, and from below, the squared distance that one step's noise adds. */
double noise_scale(const regression *problem);

#endif
