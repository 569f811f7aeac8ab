/* The exact second moment of seeded random problems, against the whole Kronecker matrix. An
 * argument gives another number of problems. */
#include "features/dense_moment.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t problems = 200;

enum { EARLIER_POINTS = 40 };
#define EARLIER_RATIO 0.93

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

/* A cycle or a chain can lose its variance and regain it, so smaller stepsizes are tried too. */
static bool ends_earlier(const small_problem *small, double factor)
{
    for (int k = 1; k <= EARLIER_POINTS; k++) {
        small_problem slower = *small;
        scale_steps(&slower, factor * pow(EARLIER_RATIO, k));
        alphacalc_estimate found = log_rate_of(&slower);
        if (!(found.value <= found.error)) {
            print_message("log lambda(2) = %g at %g of the end\n", found.value,
                          pow(EARLIER_RATIO, k));
            return true;
        }
    }
    return false;
}

TEST(the_kronecker_matrix_is_first_critical_at_the_end_of_the_variance)
{
    int failures = 0;
    for (uint64_t seed = 0; seed < problems / 5; seed++) {
        small_problem small = draw_small_problem(seed);
        small.law = small.law == UNIFORM ? CYCLIC : small.law; /* its range would not scale */
        alphacalc_problem *problem = problem_of(&small);
        assert_int_equal(alphacalc_validate(problem), ALPHACALC_OK);
        double eta = alphacalc_get(problem, "eta")->number;
        alphacalc_estimate end = {NAN, NAN};
        alphacalc_regime_end(problem, 2, &end);
        alphacalc_free(problem);
        if (!(end.error <= 1e-8 * end.value) || sign_at(small, (end.value - end.error) / eta) > 0 ||
            sign_at(small, (end.value + end.error) / eta) < 0 ||
            ends_earlier(&small, end.value / eta)) {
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
        cmocka_unit_test(the_kronecker_matrix_is_first_critical_at_the_end_of_the_variance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
