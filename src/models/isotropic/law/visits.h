/* The mean number of visits to each node in each state, until the run is stopped or reaches the
 * sink: one node in the graph's anchor. From the sink itself that is one excursion, which without
 * stopping is in proportion to the stationary law. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_LAW_VISITS_H
#define ALPHACALC_MODELS_ISOTROPIC_LAW_VISITS_H

#include "models/isotropic/law/kernels.h"

/* Each of `count` laws has a row for each state, of where runs begin; in a cycle only that of state
 * 0 is read. They are overwritten by the visits, with 0 for what is stopped. OK, NO_MEMORY or
 * INACCURATE, without a message. */
alphacalc_status count_visits(const kernels *steps, size_t sink, double *laws, size_t count);

/* The part of that for a chain. */
alphacalc_status count_chain_visits(const kernels *steps, size_t sink, double *laws, size_t count);

#endif
