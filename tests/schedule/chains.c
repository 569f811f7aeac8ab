#include "linalg/perron.h"
#include "schedule/combine.h"
#include "schedule/ring.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>

static random_stream stream;

TEST(two_states_match_their_closed_forms_at_any_scale)
{
    gsl_rng *generator = random_start(&stream, 2, 0);
    for (int trial = 0; trial < 3000; trial++) {
        double p = trial % 10 ? log_uniform(generator, 1e-12, 1) : 1;
        double scale = log_uniform(generator, 1e-14, 1e9);
        double log_h[2] = {-scale * gsl_rng_uniform(generator),
                           scale * (gsl_rng_uniform(generator) - 0.3)};
        double closed_sensitivity[2];
        double sensitivity[2];
        chain moves;
        assert_true(chain_ring(&moves, 2, p));
        perron *solver = perron_new(&moves);
        alphacalc_estimate closed = two_state_log_root(log_h, p, closed_sensitivity);
        assert_covers(perron_log_root(solver, log_h, sensitivity), closed.value, closed.error);
        assert_near(sensitivity[0], closed_sensitivity[0], 1e-6);
        if (scale < 10) {
            double weight = two_state_regeneration(log_h, p);
            assert_near(perron_regeneration(solver, (double[]){0.5, 0.5}, 0), weight,
                        isinf(weight) ? 0 : 1e-9 * weight);
        }
        perron_free(solver);
        chain_free(&moves);
    }
}

TEST(the_rings_shares_are_stationary)
{
    gsl_rng *generator = random_start(&stream, 3, 0);
    for (size_t levels = 2; levels <= 1000; levels += 1 + levels / 2) {
        double p = gsl_rng_uniform_pos(generator);
        static double shares[2000];
        double next[2000] = {0};
        double total = 0;
        chain moves;
        assert_true(chain_ring(&moves, levels, p));
        ring_shares(levels, p, shares);
        for (size_t i = 0; i < moves.states; i++) {
            total += shares[i];
            for (size_t move = moves.first[i]; move < moves.first[i + 1]; move++) {
                next[moves.target[move]] += shares[i] * moves.probability[move];
            }
        }
        assert_near(total, 1, 1e-12);
        for (size_t i = 0; i < moves.states; i++) {
            assert_near(next[i], shares[i], 1e-12 * shares[i] + 1e-300);
        }
        chain_free(&moves);
    }
}

TEST(a_ring_that_always_moves_on_is_the_cycle)
{
    static const char *const settings[] = {"levels=7", "levels=300", "levels=5 eta=1e-8",
                                           "levels=60 eta=1e-4"};
    for (size_t i = 0; i < LENGTH(settings); i++) {
        alphacalc_estimate cycle = alpha_of("schedule=cyclic d=20 b=4 %s", settings[i]);
        assert_covers(alpha_of("schedule=markov p=1 d=20 b=4 %s", settings[i]), cycle.value,
                      cycle.error);
    }
}

TEST(a_slow_ring_keeps_the_digits_of_a_tiny_alpha)
{
    alphacalc_problem *problem = problem_from("schedule=markov p=0.3 levels=30 d=20 b=4");
    char digits[2][64];
    assert_int_equal(alphacalc_solve_digits(problem, 18, digits[0], digits[1], 64), ALPHACALC_OK);
    alphacalc_estimate alpha = alpha_of("schedule=markov p=0.3 levels=30 d=20 b=4");
    assert_covers(alpha, strtod(digits[0], NULL), 0);
    assert_true(alpha.value < 1e-9 && alpha.error < 1e-6 * alpha.value);
    alphacalc_free(problem);
    alpha = alpha_of("schedule=markov p=0.01 levels=200 d=20 b=4");
    assert_true(alpha.value + alpha.error <= 1e-100);
}

TEST(the_papers_quantities_are_one_at_alpha)
{
    static const char *const schedules[] = {
        "schedule=markov p=0.3", "schedule=markov p=0.7 levels=5", "schedule=cyclic levels=4",
        "steps=0.1,0.3,0.4 transitions=.5,.5,0,0,.2,.8,.9,0,.1"};
    static const double periods[] = {2, 8, 6, 3};
    for (size_t i = 0; i < LENGTH(schedules); i++) {
        alphacalc_problem *problem = problem_from("d=20 b=4 %s", schedules[i]);
        alphacalc_estimate log_rate;
        alphacalc_estimate h;
        double period = 0;
        double alpha = alpha_of("d=20 b=4 tol=1e-13 %s", schedules[i]).value;
        assert_int_equal(alphacalc_rate(problem, alpha, &log_rate, &h), ALPHACALC_OK);
        assert_covers(h, 1, 1e-12);
        assert_true(h.error < 1e-9);
        assert_int_equal(alphacalc_rate(problem, 10 * alpha, &log_rate, &h), ALPHACALC_OK);
        assert_true(i == 2 ? isfinite(h.value) : isinf(h.value));
        assert_int_equal(alphacalc_period(problem, &period), ALPHACALC_OK);
        assert_near(period, periods[i], 0);
        alphacalc_free(problem);
    }
}

static double upper_share(const char *schedule, double alpha)
{
    alphacalc_problem *problem = problem_from("d=20 b=4 %s", schedule);
    double stepsizes[2];
    double shares[2];
    size_t count = 0;
    assert_int_equal(alphacalc_tail_shares(problem, alpha, stepsizes, shares, 2, &count),
                     ALPHACALC_OK);
    assert_near(stepsizes[1], 0.36, 1e-15);
    assert_near(shares[0] + shares[1], 1, 1e-14);
    alphacalc_free(problem);
    return shares[1];
}

TEST(tail_shares_are_the_left_perron_vector)
{
    double alpha = alpha_of("schedule=markov p=0.3 d=20 b=4").value;
    alphacalc_problem *upper = problem_from("eta=0.36 d=20 b=4");
    alphacalc_estimate log_rate;
    alphacalc_estimate h;
    assert_int_equal(alphacalc_rate(upper, alpha, &log_rate, &h), ALPHACALC_OK);
    alphacalc_free(upper);
    double share = upper_share("schedule=markov p=0.3", alpha);
    assert_near(h.value * (0.7 * share + 0.3 * (1 - share)), share, 1e-9);
    alpha = alpha_of("schedule=iid d=20 b=4").value;
    assert_near(upper_share("schedule=iid", alpha), upper_share("schedule=markov p=0.5", alpha),
                1e-9);
    alpha = alpha_of("schedule=cyclic d=20 b=4").value;
    assert_near(upper_share("schedule=cyclic", alpha), upper_share("schedule=markov p=1", alpha),
                1e-9);
    alpha = alpha_of("steps=0.2,0.36 durations=3,2 d=20 b=4").value;
    assert_near(upper_share("steps=0.2,0.36 durations=3,2", alpha),
                upper_share("steps=0.2,0.2,0.2,0.36,0.36", alpha), 1e-9);
}

/* The truths are products of the four exact even moments. */
TEST(the_papers_h_keeps_its_digits_when_it_is_large)
{
    static const double truths[][2] = {{14, 347587625951.0397}, {20, 7.895553536257012e22}};
    alphacalc_problem *problem =
        problem_from("schedule=markov p=1 levels=3 eta=0.4 range=0.2 d=20 b=4");
    for (size_t i = 0; i < LENGTH(truths); i++) {
        alphacalc_estimate log_rate;
        alphacalc_estimate h;
        assert_int_equal(alphacalc_rate(problem, truths[i][0], &log_rate, &h), ALPHACALC_OK);
        assert_covers(h, truths[i][1], 0);
        assert_true(h.error < 1e-9 * h.value);
    }
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_states_match_their_closed_forms_at_any_scale),
        cmocka_unit_test(the_rings_shares_are_stationary),
        cmocka_unit_test(a_ring_that_always_moves_on_is_the_cycle),
        cmocka_unit_test(a_slow_ring_keeps_the_digits_of_a_tiny_alpha),
        cmocka_unit_test(the_papers_quantities_are_one_at_alpha),
        cmocka_unit_test(tail_shares_are_the_left_perron_vector),
        cmocka_unit_test(the_papers_h_keeps_its_digits_when_it_is_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
