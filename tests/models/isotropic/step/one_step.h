/* Single steps from the whole range of inputs, to compare one method with another. */
#ifndef ALPHACALC_TESTS_ONE_STEP_H
#define ALPHACALC_TESTS_ONE_STEP_H

#include "models/isotropic/step/step.h"

#include <gsl/gsl_rng.h>

typedef struct {
    double d, b, step, s;
} step_case;

/* Weighted towards the kink, the edge of stability, s = 0, and where the modes change places. */
step_case random_step_case(gsl_rng *generator);

/* The result, with any sampling error in `error`. `options` are as for problem_from. */
growth one_step(step_method *(*method_new)(const setting *), step_case input, const char *options);

#endif
