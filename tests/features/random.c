/* The exact second moment of seeded random problems, against the whole Kronecker matrix. An
 * argument gives another number of problems. */
#include "features/dense_moment.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t problems = 300;

static alphacalc_estimate log_rate_of(const small_problem *small)
{
    alphacalc_problem *problem = problem_of(small);
    alphacalc_estimate result = {NAN, NAN};
    alphacalc_rate(problem, 2, &result, NULL);
    alphacalc_free(problem);
    return result;
}

TEST(the_growth_is_that_of_the_kronecker_matrix)
{
    int failures = 0;
    for (uint64_t seed = 0; seed < problems; seed++) {
        small_problem small = draw_small_problem(seed);
        alphacalc_estimate truth = dense_log_rate(&small);
        alphacalc_estimate found = log_rate_of(&small);
        if (!is_near(found.value, truth.value, found.error + truth.error) || found.error > 1e-8) {
            print_message("seed %" PRIu64 ": %.17g +- %.2g for %.17g +- %.2g\n", seed, found.value,
                          found.error, truth.value, truth.error);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

/* The sign of log lambda(2) with every step multiplied by `factor`, or 0 if it is lost in rounding.
 */
static int sign_at(small_problem small, double factor)
{
    scale_steps(&small, factor);
    alphacalc_estimate truth = dense_log_rate(&small);
    return (truth.value > truth.error) - (truth.value < -truth.error);
}

TEST(the_kronecker_matrix_is_critical_at_the_end_of_the_variance)
{
    int failures = 0;
    for (uint64_t seed = CONSTANT; seed < problems; seed += LAWS) {
        small_problem small = draw_small_problem(seed);
        alphacalc_problem *problem = problem_of(&small);
        alphacalc_estimate end = {NAN, NAN};
        assert_int_equal(alphacalc_tune(problem, "eta", 2, &end), ALPHACALC_OK);
        alphacalc_free(problem);
        if (!(end.error <= 1e-8 * end.value) ||
            sign_at(small, (end.value - end.error) / small.steps[0]) > 0 ||
            sign_at(small, (end.value + end.error) / small.steps[0]) < 0) {
            print_message("seed %" PRIu64 ": %.17g +- %.2g\n", seed, end.value, end.error);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

int main(int count, char **arguments)
{
    problems = count > 1 ? strtoull(arguments[1], NULL, 10) : problems;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_growth_is_that_of_the_kronecker_matrix),
        cmocka_unit_test(the_kronecker_matrix_is_critical_at_the_end_of_the_variance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
