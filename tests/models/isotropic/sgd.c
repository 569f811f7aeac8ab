#include "models/isotropic/sgd.h"

#include "support/check.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>

const sgd_schedule sgd_schedules[SGD_SCHEDULES] = {
    {"eta=1", {1}, {1}, {{1}}, 0},
    {"schedule=cyclic eta=0.8 range=0.6 levels=3",
     {0.2, 0.8, 1.4, 0.8},
     {1},
     {{0, 1}, {0, 0, 1}, {0, 0, 0, 1}, {1}},
     0},
    {"schedule=cosine eta=0.8 range=0.6 levels=3",
     {1.4, 0.8, 0.2, 0.8},
     {1},
     {{0, 1}, {0, 0, 1}, {0, 0, 0, 1}, {1}},
     0},
    {"steps=1.2,0 durations=2,1", {1.2, 1.2, 0}, {1}, {{0, 1}, {0, 0, 1}, {1}}, 0},
    {"steps=0.1,1.4 weights=3,1", {0.1, 1.4}, {0.75, 0.25}, {{0.75, 0.25}, {0.75, 0.25}}, 0},
    {"schedule=uniform eta=0.7 range=0.7", {0.7}, {1}, {{1}}, 0.7},
    {"schedule=markov eta=0.8 range=0.6 p=0.3",
     {0.2, 1.4},
     {0.5, 0.5},
     {{0.7, 0.3}, {0.3, 0.7}},
     0},
    /* The ends move forward; the others do so with probability p. */
    {"schedule=markov eta=0.8 range=0.6 levels=3 p=0.7",
     {0.2, 0.8, 1.4, 0.8},
     {0.25, 0.25, 0.25, 0.25},
     {{0, 1}, {0.3, 0, 0.7}, {0, 0, 0, 1}, {0.7, 0, 0.3}},
     0},
    {"steps=0.2,1.4,0", {0.2, 1.4, 0}, {0.5, 0.25, 0.25}, {{0.5, 0.5}, {0, 0, 1}, {1}}, 0},
};

alphacalc_problem *sgd_problem(const sgd_schedule *plan, const char *more)
{
    alphacalc_problem *problem =
        problem_from("d=%d b=%d sigma=%g %s %s", SGD_D, SGD_B, SGD_SIGMA, plan->options, more);
    if (plan == &sgd_schedules[SGD_SCHEDULES - 1]) {
        double matrix[9];
        for (int i = 0; i < 9; i++) {
            matrix[i] = plan->next[i / 3][i % 3];
        }
        assert_int_equal(alphacalc_set_array(problem, "transitions", matrix, 3, 3), ALPHACALC_OK);
    }
    return problem;
}

double sgd_next_stepsize(const sgd_schedule *plan, gsl_rng *generator, int *state)
{
    const double *law = *state < 0 ? plan->first : plan->next[*state];
    double level = gsl_rng_uniform(generator);
    for (*state = 0; *state + 1 < SGD_STATES && level >= law[*state]; ++*state) {
        level -= law[*state];
    }
    return plan->steps[*state] + gsl_ran_flat(generator, -plan->jitter, plan->jitter);
}

alphacalc_estimate sample_mean(const double *values, size_t count)
{
    return (alphacalc_estimate){gsl_stats_mean(values, 1, count),
                                4 * gsl_stats_sd(values, 1, count) / sqrt((double)count)};
}
