/* The moments against their recursion, written out step by step, and at the ends of the range. */
#include "models/isotropic/sgd.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Stands for the order in a call of alphacalc_second_moment. */
#define EXACT (-2.0)

static alphacalc_status ask(alphacalc_problem *problem, double s, alphacalc_estimate *moment)
{
    return s == EXACT ? alphacalc_second_moment(problem, moment)
                      : alphacalc_moment_bound(problem, s, moment);
}

/* Each frees the problem. */
static alphacalc_estimate moment_of(double s, alphacalc_problem *problem)
{
    alphacalc_estimate moment;
    if (ask(problem, s, &moment) != ALPHACALC_OK) {
        fail_msg("%s", alphacalc_message(problem));
    }
    alphacalc_free(problem);
    return moment;
}

static void assert_refused(double s, alphacalc_problem *problem, alphacalc_status status,
                           const char *words)
{
    alphacalc_estimate moment;
    assert_int_equal(ask(problem, s, &moment), status);
    assert_true(isnan(moment.value));
    assert_non_null(strstr(alphacalc_message(problem), words));
    alphacalc_free(problem);
}

static void assert_same(alphacalc_estimate one, alphacalc_estimate other, double relative_error)
{
    assert_covers(one, other.value, other.error);
    assert_true(one.error + other.error <= relative_error * one.value);
}

static double h_of(double eta, double s)
{
    if (eta == 0) {
        return 1;
    }
    alphacalc_problem *problem =
        problem_from("d=%d b=%d sigma=%g eta=%.17g tol=1e-13", SGD_D, SGD_B, SGD_SIGMA, eta);
    alphacalc_estimate log_rate;
    assert_int_equal(alphacalc_rate(problem, s, &log_rate, NULL), ALPHACALC_OK);
    alphacalc_free(problem);
    return exp(log_rate.value);
}

static double chi_moment(double n, double s)
{
    return pow(2, s / 2) * tgamma((n + s) / 2) / tgamma(n / 2);
}

/* With noise 3 and start 2. */
static double by_steps(const sgd_schedule *plan, double order, int steps)
{
    double s = fabs(order);
    double power = larger(order, 1);
    double h[SGD_STATES];
    double law[SGD_STATES];
    double arriving[SGD_STATES];
    for (int j = 0; j < SGD_STATES; j++) {
        h[j] = h_of(plan->steps[j], s);
        law[j] = plan->first[j];
        arriving[j] = law[j] * pow(2, s);
    }
    double total = pow(2, s);
    for (int k = 0; k < steps; k++) {
        double next[2][SGD_STATES] = {0};
        total = 0;
        for (int i = 0; i < SGD_STATES; i++) {
            double noise = law[i] * pow(plan->steps[i] * SGD_SIGMA * 3 / SGD_B, s) *
                           chi_moment(SGD_B, s) * chi_moment(SGD_D, s);
            double m = pow(pow(h[i] * arriving[i], 1 / power) + pow(noise, 1 / power), power);
            total += m;
            for (int j = 0; j < SGD_STATES; j++) {
                next[0][j] += m * plan->next[i][j];
                next[1][j] += law[i] * plan->next[i][j];
            }
        }
        memcpy(arriving, next[0], sizeof arriving);
        memcpy(law, next[1], sizeof law);
    }
    return total;
}

static void check_schedule(const sgd_schedule *plan, double s)
{
    /* The last three are whole cycles, and long enough to be the limit. */
    static const char *const options[] = {"iterations=0",
                                          "iterations=1",
                                          "iterations=7",
                                          "iterations=50",
                                          "iterations=1200",
                                          "iterations=6e14",
                                          ""};
    static const int steps[] = {0, 1, 7, 50, 1200, 1200, 1200};
    for (size_t k = 0; k < LENGTH(steps); k++) {
        char text[64];
        snprintf(text, sizeof text, "noise=3 start=2 %s", options[k]);
        double truth = by_steps(plan, s, steps[k]);
        assert_same(moment_of(s, sgd_problem(plan, text)),
                    (alphacalc_estimate){truth, 2e-13 * truth}, 1e-9);
    }
}

TEST(follows_the_recursion_for_any_number_of_steps)
{
    static const double orders[] = {EXACT, 0.4, 1, 1.3, 2, 5};
    for (const sgd_schedule *plan = sgd_schedules; plan < sgd_schedules + SGD_SCHEDULES; plan++) {
        /* Above order 1, independent draws are bounded as one random step, not state by state. */
        double highest = strstr(plan->options, "weights") ? 1 : INFINITY;
        for (size_t i = 0; i < LENGTH(orders) && orders[i] <= highest && plan->jitter == 0; i++) {
            check_schedule(plan, orders[i]);
        }
    }
}

TEST(a_constant_stepsize_has_its_closed_form)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 5, 0);
    for (int i = 0; i < 200; i++) {
        double d = floor(log_uniform(generator, 1, 1e12));
        double b = floor(log_uniform(generator, 1, 1e9));
        double share = log_uniform(generator, 1e-30, 0.99);
        double eta = share * 2 * b / (9 * (d + b + 1));
        double truth = eta * d * 25 / (2 * b * (1 - share));
        alphacalc_estimate moment =
            moment_of(EXACT, problem_from("d=%.0f b=%.0f sigma=3 noise=5 eta=%.17g", d, b, eta));
        assert_same(moment, (alphacalc_estimate){truth, 1e-13 * truth}, 1e-10);
    }
}

TEST(uniform_draws_are_the_limit_of_a_fine_grid)
{
    static const double orders[] = {EXACT, 0.5, 3};
    for (size_t i = 0; i < LENGTH(orders); i++) {
        double uniform = moment_of(orders[i], problem_from("d=20 b=4 schedule=uniform")).value;
        double grid = moment_of(orders[i], problem_from("d=20 b=4 schedule=iid levels=1e4")).value;
        assert_near(grid, uniform, 1e-7 * uniform);
    }
}

/* Within this cycle the moment grows by many orders of magnitude. */
TEST(a_ring_that_never_turns_back_averages_its_cycle)
{
    enum { LEVELS = 60, STATES = 2 * LEVELS - 2 };
    static const double orders[] = {EXACT, 1.5};
    const char *options = "d=2 b=2 eta=0.6 range=0.6";
    for (size_t i = 0; i < LENGTH(orders); i++) {
        alphacalc_estimate ring =
            moment_of(orders[i], problem_from("%s levels=%d schedule=markov p=1", options, LEVELS));
        alphacalc_estimate mean = {0, 0};
        for (int phase = 0; phase < STATES; phase++) {
            alphacalc_estimate moment =
                moment_of(orders[i], problem_from("%s levels=%d schedule=cyclic iterations=%d",
                                                  options, LEVELS, 1000 * STATES + phase));
            mean.value += moment.value / STATES;
            mean.error += moment.error / STATES;
        }
        assert_same(ring, mean, 1e-8);
    }
}

/* Repeating a cycle changes nothing, but makes it long enough to be interpolated. */
TEST(a_long_cycle_keeps_its_digits)
{
    enum { PERIOD = 37, LONG = 200 * PERIOD };
    static double steps[LONG];
    for (int i = 0; i < LONG; i++) {
        steps[i] = 0.9 * sqrt((double)(i % PERIOD) / PERIOD);
    }
    alphacalc_estimate bounds[2];
    for (int i = 0; i < 2; i++) {
        alphacalc_problem *problem = problem_from("d=1 b=1 iterations=10000");
        assert_int_equal(alphacalc_set_array(problem, "steps", steps, i ? LONG : PERIOD, 1),
                         ALPHACALC_OK);
        bounds[i] = moment_of(1.5, problem);
    }
    assert_same(bounds[0], bounds[1], 1e-8);
}

/* With p = 1/2 the chain is independent draws, which have a closed form. */
TEST(a_chain_of_tiny_steps_is_exact_long_before_its_limit)
{
    const char *options = "d=20 b=4 eta=1e-8 start=1e-4 iterations=3e7";
    assert_same(moment_of(EXACT, problem_from("%s schedule=markov p=0.5", options)),
                moment_of(EXACT, problem_from("%s schedule=iid", options)), 1e-6);
    /* Too many steps to take one by one: the bound is looser, but still a bound. */
    assert_true(moment_of(3, problem_from("%s schedule=markov p=0.5", options)).value >=
                moment_of(3, problem_from("%s schedule=iid", options)).value);
}

TEST(large_chains_reach_their_limit_or_say_what_would_help)
{
    const char *ring = "d=20 b=4 schedule=markov p=0.6 levels=1000";
    assert_same(moment_of(EXACT, problem_from("%s eta=0.1 iterations=1e15", ring)),
                moment_of(EXACT, problem_from("%s eta=0.1", ring)), 1e-9);
    assert_refused(EXACT, problem_from("%s eta=1e-9 iterations=1e9", ring), ALPHACALC_INACCURATE,
                   "--iterations");
}

/* A long pause repeats one phase of the cycle, and adds nothing to it. */
TEST(noise_crosses_a_long_run_of_zero_stepsizes)
{
    double steps[300] = {0.2};
    alphacalc_problem *ring = problem_from("d=20 b=4 schedule=markov p=1");
    assert_int_equal(alphacalc_set_array(ring, "steps", steps, LENGTH(steps), 1), ALPHACALC_OK);
    assert_same(moment_of(3, ring), moment_of(3, problem_from("d=20 b=4 eta=0.2")), 1e-8);
}

TEST(moments_from_alpha_up_are_infinite)
{
    const char *headline = "schedule=markov p=0.3 d=20 b=4";
    assert_true(isfinite(moment_of(2.7212, problem_from("%s", headline)).value));
    assert_refused(2.7213, problem_from("%s", headline), ALPHACALC_NONE, "infinite");
    assert_refused(3, problem_from("%s iterations=5", headline), ALPHACALC_NONE, "infinite");
    assert_refused(0.1, problem_from("d=20 b=4 eta=0.4"), ALPHACALC_NONE, "infinite");
    assert_refused(EXACT, problem_from("d=20 b=4 eta=0.33"), ALPHACALC_NONE, "infinite");
}

/* At eta = 0.32, h(2) = 1 exactly, so each step adds eta^2 d / b. */
TEST(the_edge_of_the_variance_is_decided_exactly)
{
    assert_refused(EXACT, problem_from("d=20 b=4 eta=0.32"), ALPHACALC_NONE, "infinite");
    assert_refused(2, problem_from("d=20 b=4 eta=0.32"), ALPHACALC_NONE, "infinite");
    assert_refused(EXACT, problem_from("d=20 b=4 eta=0.31999999999999999999"), ALPHACALC_INACCURATE,
                   "too near");
    assert_same(moment_of(EXACT, problem_from("d=20 b=4 eta=0.32 start=3 iterations=1000")),
                (alphacalc_estimate){9 + 512, 0}, 1e-10);
}

TEST(values_at_the_ends_of_the_range)
{
    assert_near(moment_of(EXACT, problem_from("d=20 b=4 eta=9 noise=0")).value, 0, 0);
    assert_near(moment_of(1, problem_from("d=20 b=4 noise=0 start=5")).value, 0, 0);
    assert_near(moment_of(1, problem_from("d=20 b=4 schedule=markov p=0.3 iterations=0")).value, 0,
                0);
    assert_true(moment_of(1, problem_from("d=20 b=4 noise=0 start=5 iterations=1e9")).value > 0);
    assert_refused(EXACT, problem_from("d=20 b=4 eta=9 iterations=1e6"), ALPHACALC_NONE,
                   "too large");
    assert_refused(EXACT, problem_from("d=20 b=4 eta=9 schedule=markov p=0.3 iterations=1e15"),
                   ALPHACALC_NONE, "too large");
    assert_refused(600, problem_from("d=20 b=4 eta=0.01 schedule=markov p=0.3 range=0.001"),
                   ALPHACALC_NONE, "too large");
    assert_refused(0, problem_from("d=20 b=4"), ALPHACALC_BAD_INPUT, "--s");
    assert_refused(NAN, problem_from("d=20 b=4"), ALPHACALC_BAD_INPUT, "--s");
    assert_refused(EXACT, problem_from("spectrum=1,2 b=4"), ALPHACALC_BAD_INPUT, "isotropic");
}

TEST(contraction_is_the_root_of_lambda)
{
    /* h(2) = 1 - 2 eta + eta^2 (d + b + 1) / b = 0.9424 */
    alphacalc_problem *problem = problem_from("d=20 b=4");
    alphacalc_estimate rate;
    alphacalc_estimate log_rate;
    double steps = 0;
    assert_int_equal(alphacalc_contraction(problem, 2, 1000, &rate, &steps), ALPHACALC_OK);
    assert_covers(rate, sqrt(0.9424), ROUNDOFF);
    assert_near(steps, 233, 0);
    assert_int_equal(alphacalc_contraction(problem, 0.5, 10, &rate, &steps), ALPHACALC_OK);
    assert_int_equal(alphacalc_rate(problem, 0.5, &log_rate, NULL), ALPHACALC_OK);
    assert_covers(rate, exp(log_rate.value), log_rate.error);
    assert_int_equal(alphacalc_contraction(problem, 8, 10, &rate, &steps), ALPHACALC_NONE);
    assert_true(isnan(rate.value) && isnan(steps));
    assert_int_equal(alphacalc_contraction(problem, 2, 1, &rate, &steps), ALPHACALC_BAD_INPUT);
    alphacalc_free(problem);
}

/* One step of E[|x|^2; the state] for two states, at d = 20 and b = 4. */
static void step_two_states(const double eta[2], const double leave[2], double noise, double m[2])
{
    double flow = leave[0] * m[0] - leave[1] * m[1];
    for (int j = 0; j < 2; j++) {
        double share = leave[!j] / (leave[0] + leave[1]);
        m[j] = (1 - 2 * eta[j] + 6.25 * square(eta[j])) * (m[j] + (j ? flow : -flow)) +
               noise * share * 5 * square(eta[j]);
    }
}

/* The steps in which a run from the optimum comes ten times nearer to a stationary one. */
static double steps_of_the_coupling(const double eta[2], const double leave[2])
{
    double m[2] = {0, 0};
    for (int k = 0; k < 20000; k++) {
        step_two_states(eta, leave, 1, m);
    }
    double steps = 0;
    double goal = (m[0] + m[1]) / 100;
    while (m[0] + m[1] > goal) {
        step_two_states(eta, leave, 0, m);
        steps++;
    }
    return steps;
}

/* A stationary iterate is large just when the chain is in a burst of large steps. */
TEST(a_chain_contracts_from_its_stationary_law_in_the_steps_given)
{
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 6, 0);
    double eta[2] = {0.017, 0.35};
    double leave[2] = {0.0003, 0.1};
    assert_near(steps_of_the_coupling(eta, leave), 176, 0);
    for (int trial = 0; trial < 40; trial++) {
        alphacalc_problem *problem =
            problem_from("d=20 b=4 steps=%.17g,%.17g transitions=%.17g,%.17g,%.17g,%.17g", eta[0],
                         eta[1], 1 - leave[0], leave[0], leave[1], 1 - leave[1]);
        alphacalc_estimate rate;
        double steps = 0;
        assert_int_equal(alphacalc_contraction(problem, 2, 10, &rate, &steps), ALPHACALC_OK);
        double needed = steps_of_the_coupling(eta, leave);
        assert_true(steps >= needed && steps < 3 * needed);
        alphacalc_free(problem);
        eta[0] = log_uniform(generator, 0.01, 0.2);
        eta[1] = log_uniform(generator, 0.3, 0.35);
        leave[0] = log_uniform(generator, 1e-4, 0.03);
        leave[1] = log_uniform(generator, 0.1, 1);
    }
}

/* Without noise the moment is start^2 times a power of h(2), which is 1 at eta = 0.32. */
TEST(without_noise_the_edge_of_the_variance_keeps_its_start)
{
    assert_same(moment_of(EXACT, problem_from("d=20 b=4 eta=0.32 noise=0 start=3")),
                (alphacalc_estimate){9, 0}, 1e-14);
    assert_same(moment_of(2, problem_from("d=20 b=4 eta=0.32 noise=0 start=1")),
                (alphacalc_estimate){1, 0}, 1e-14);
    const char *pausing = "d=20 b=4 steps=0,0.32 schedule=markov p=0.3 noise=0 start=3";
    assert_same(moment_of(EXACT, problem_from("%s", pausing)), (alphacalc_estimate){9, 0}, 1e-9);
    assert_refused(EXACT, problem_from("d=20 b=4 eta=0.3200001 noise=0 start=1"), ALPHACALC_NONE,
                   "infinite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_recursion_for_any_number_of_steps),
        cmocka_unit_test(a_constant_stepsize_has_its_closed_form),
        cmocka_unit_test(uniform_draws_are_the_limit_of_a_fine_grid),
        cmocka_unit_test(a_ring_that_never_turns_back_averages_its_cycle),
        cmocka_unit_test(a_long_cycle_keeps_its_digits),
        cmocka_unit_test(a_chain_of_tiny_steps_is_exact_long_before_its_limit),
        cmocka_unit_test(large_chains_reach_their_limit_or_say_what_would_help),
        cmocka_unit_test(noise_crosses_a_long_run_of_zero_stepsizes),
        cmocka_unit_test(moments_from_alpha_up_are_infinite),
        cmocka_unit_test(the_edge_of_the_variance_is_decided_exactly),
        cmocka_unit_test(values_at_the_ends_of_the_range),
        cmocka_unit_test(contraction_is_the_root_of_lambda),
        cmocka_unit_test(a_chain_contracts_from_its_stationary_law_in_the_steps_given),
        cmocka_unit_test(without_noise_the_edge_of_the_variance_keeps_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
