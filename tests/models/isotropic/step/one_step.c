#include "models/isotropic/step/one_step.h"
#include "problem/problem.h"

#include "support/check.h"

#include <stdlib.h>

static double pick(gsl_rng *generator, const double *choices, size_t count)
{
    return choices[gsl_rng_uniform_int(generator, count)];
}

step_case random_step_case(gsl_rng *generator)
{
    double d = floor(log_uniform(generator, 1, pick(generator, (double[]){5, 3000, 1e12}, 3)));
    double b = floor(log_uniform(generator, 1, pick(generator, (double[]){5, 100, 1e9}, 3)));
    double variance_end = 2 * b / (d + b + 1);
    double near_one = 1 + pick(generator, (double[]){-1, 1}, 2) * log_uniform(generator, 1e-7, 0.1);
    double steps[6] = {variance_end * near_one, near_one};
    steps[2] = steps[3] = variance_end * log_uniform(generator, 0.3, 3);
    steps[4] = variance_end * log_uniform(generator, 1e-8, 1e3);
    steps[5] = log_uniform(generator, 1e-40, 1e50);
    double step = pick(generator, steps, LENGTH(steps));
    double orders[6] = {0};
    orders[1] = log_uniform(generator, 1e-100, 0.01);
    orders[2] = orders[3] = log_uniform(generator, 0.01, 30);
    orders[4] = smaller(b / step * log_uniform(generator, 0.3, 3), 1e9);
    orders[5] = log_uniform(generator, 1, 1e9);
    return (step_case){d, b, step, pick(generator, orders, LENGTH(orders))};
}

growth one_step(step_method *(*method_new)(const setting *), step_case input, const char *options)
{
    alphacalc_problem *problem =
        problem_from("d=%.0f b=%.0f eta=%.17g threads=1 %s", input.d, input.b, input.step, options);
    const setting *run = NULL;
    assert_int_equal(setting_of(problem, &run), ALPHACALC_OK);
    step_method *method = method_new(run);
    step_point point;
    step_point_init(&point, run, input.step);
    if (evaluate_steps(method, &point, 1, input.s) != ALPHACALC_OK) {
        fail_msg("d=%.0f b=%.0f eta=%.17g s=%.17g: %s", input.d, input.b, input.step, input.s,
                 alphacalc_message(problem));
    }
    point.result.error += method->sampled ? sampling_error(point.deviations) : 0;
    free(method);
    alphacalc_free(problem);
    return point.result;
}
