/* The stationary law of any model, from simulated runs. */
#ifndef ALPHACALC_RUNS_SAMPLED_LAW_H
#define ALPHACALC_RUNS_SAMPLED_LAW_H

#include "model/law.h"
#include "runs/regression.h"

/* For a problem that is stable and has noise. OK; INACCURATE, with what is known, if the runs did
 * not settle or the time ran out; or NO_MEMORY. */
alphacalc_status sample_law(const regression *problem, stationary_law *law);

#endif
