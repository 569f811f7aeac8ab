#ifndef ALPHACALC_PARTICLES_POPULATION_RATE_H
#define ALPHACALC_PARTICLES_POPULATION_RATE_H

#include "model/rate.h"

/* The rate of `run->features` under `run->plan`. It is exact at s = 2. */
alphacalc_status population_rate_open(const setting *run, rate **result);

#endif
