/* lambda(s) against products of real random matrices. */
#include "models/isotropic/sgd.h"
#include "support/check.h"

#include <stdlib.h>

/* The first steps let a chain forget how it started. */
enum { PATHS = 30000, SETTLING = 12, STEPS = 12, GROUPS = 30 };

static const double orders[] = {0.5, 1, 2.5};

/* For each order, log of E|M_k ... M_1 e|^s after the last step over the same after settling. */
static void measure(const sgd_schedule *plan, gsl_rng *generator, double log_rates[][GROUPS],
                    int group)
{
    const sgd_data data = {SGD_D, SGD_B, .sigma = SGD_SIGMA};
    double sums[2][LENGTH(orders)] = {0};
    for (int path = 0; path < PATHS / GROUPS; path++) {
        double x[SGD_D] = {1};
        int state = -1;
        for (int k = 1; k <= SETTLING + STEPS; k++) {
            sgd_step(&data, generator, sgd_next_stepsize(plan, generator, &state), x, 1);
            for (size_t i = 0; i < LENGTH(orders) && (k - SETTLING) % STEPS == 0; i++) {
                sums[k > SETTLING][i] += pow(sgd_length(x, SGD_D), orders[i]);
            }
        }
    }
    for (size_t i = 0; i < LENGTH(orders); i++) {
        log_rates[i][group] = log(sums[1][i] / sums[0][i]) / STEPS;
    }
}

static alphacalc_estimate log_rate_of(const sgd_schedule *plan, const char *method, double s)
{
    alphacalc_problem *problem = sgd_problem(plan, method);
    alphacalc_estimate log_rate;
    assert_int_equal(alphacalc_rate(problem, s, &log_rate, NULL), ALPHACALC_OK);
    alphacalc_free(problem);
    return log_rate;
}

TEST(every_schedule_and_method_gives_the_growth_of_products)
{
    static const char *const methods[] = {"method=quad", "method=cubature", "method=mc tol=0.001"};
    for (size_t n = 0; n < SGD_SCHEDULES; n++) {
        random_stream stream;
        gsl_rng *generator = random_start(&stream, 2, n);
        double log_rates[LENGTH(orders)][GROUPS];
        for (int group = 0; group < GROUPS; group++) {
            measure(&sgd_schedules[n], generator, log_rates, group);
        }
        for (size_t i = 0; i < LENGTH(orders); i++) {
            alphacalc_estimate observed = sample_mean(log_rates[i], GROUPS);
            assert_true(observed.error < 0.05 * fabs(observed.value));
            for (size_t m = 0; m < LENGTH(methods); m++) {
                alphacalc_estimate log_rate = log_rate_of(&sgd_schedules[n], methods[m], orders[i]);
                assert_covers(observed, log_rate.value, log_rate.error);
            }
        }
    }
}

/* The comparison above is sharp enough to tell the order of the stepsizes. */
TEST(a_chain_does_not_grow_like_its_stepsizes_in_turn)
{
    const sgd_schedule *sticky = &sgd_schedules[6];
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 3, 0);
    double log_rates[LENGTH(orders)][GROUPS];
    for (int group = 0; group < GROUPS; group++) {
        measure(sticky, generator, log_rates, group);
    }
    alphacalc_estimate observed = sample_mean(log_rates[1], GROUPS);
    assert_true(observed.value - observed.error > log_rate_of(sticky, "p=0.5", orders[1]).value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_schedule_and_method_gives_the_growth_of_products),
        cmocka_unit_test(a_chain_does_not_grow_like_its_stepsizes_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
