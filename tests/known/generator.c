/* The known problems' own mathematics, against values found in other ways. */
#include "known/draw.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

static double even_rate(const known_problem *known, size_t s)
{
    even_moments *moments = even_moments_new(known, s);
    double log_rate = even_moments_log_rate(moments, &known->schedule);
    even_moments_free(moments);
    return log_rate;
}

/* log lambda(s) of one axis with one length, or its rho for s = 0. */
static double on_axis(double length, size_t count, size_t rows, size_t b, known_schedule schedule,
                      double s)
{
    axis line = {.lengths = 1, .length = {length}, .count = {count}};
    axis_enumerate(&line, rows, b);
    double result = s > 0 ? axis_log_rate(&line, &schedule, s) : axis_rho(&line, &schedule);
    axis_free(&line);
    return result;
}

static known_schedule constant(double eta)
{
    return (known_schedule){KNOWN_CONSTANT, 1, .steps = {eta}};
}

TEST(values_computed_elsewhere)
{
    known_problem spectrum = {.d = 3, .b = 1000, .cells = (double[]){1, 0.5, 0.1}};
    spectrum.schedule = (known_schedule){KNOWN_CYCLE, 2, .steps = {1, 5.910124592}};
    assert_near(even_rate(&spectrum, 8), 0, 2e-9);

    assert_near(on_axis(2.4, 4, 33, 64, constant(2.04), 6.023778), 0, 1e-6);
    assert_near(on_axis(2.4, 4, 33, 64, constant(2.04), 8), 1.012859, 1e-6);
    assert_near(on_axis(1, 1, 200, 8, constant(15.817), 0.313605), 0, 1e-9);
    assert_near(on_axis(1, 1, 200, 8, constant(15.817), 0), -1.469e-4, 1e-7);
    known_schedule slow = {KNOWN_LONG_CYCLE, 2, .steps = {1.8, 6}, .weights = {1000, 1000}};
    assert_near(on_axis(0.3, 1, 2, 16, slow, 0), -0.201876, 1e-6);
}

/* Over every law of the stepsizes. */
TEST(flat_spectra_match_the_quadrature)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < 60; i++) {
        known_problem known = {.d = between(random, 1, 3), .cells = (double[]){1, 1, 1}};
        known.b = spread_whole(random, 1, 1000);
        known.schedule = draw_schedule(random, spread(random, 0.1, 2));
        size_t s = 2 * between(random, 1, 3);
        alphacalc_problem *problem = problem_from("d=%zu b=%zu", known.d, known.b);
        pose_schedule(problem, &known.schedule);
        alphacalc_estimate log_rate;
        assert_int_equal(alphacalc_rate(problem, (double)s, &log_rate, NULL), ALPHACALC_OK);
        assert_covers(log_rate, even_rate(&known, s), 1e-9);
        alphacalc_free(problem);
    }
    gsl_rng_free(random);
}

TEST(the_two_methods_agree_on_rotated_axes)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    double cells[] = {0.6, 0.8, -0.6, -0.8, 0.3, 0.4, -0.96, 0.72};
    for (int i = 0; i < 60; i++) {
        known_problem known = {.d = 2, .rows = 4, .cells = cells, .b = between(random, 1, 40)};
        do {
            known.schedule = draw_schedule(random, spread(random, 1, 5));
        } while (known.schedule.law == KNOWN_LONG_CYCLE);
        size_t s = 2 * between(random, 1, 5);
        axis line = {.lengths = 2, .length = {1, 0.5}, .count = {2, 1}};
        axis_enumerate(&line, known.rows, known.b);
        assert_near(even_rate(&known, s),
                    fmax(axis_log_rate(&line, &known.schedule, (double)s),
                         on_axis(1.2, 1, 4, known.b, known.schedule, (double)s)),
                    1e-9);
        /* rho is the slope of log lambda at 0. */
        assert_near(axis_rho(&line, &known.schedule),
                    axis_log_rate(&line, &known.schedule, 1e-8) / 1e-8, 1e-4);
        axis_free(&line);
    }
    gsl_rng_free(random);
}

/* x⊗x⊗x⊗x for d = 2, after a step with rows i and j, is added to `next`. */
static void add_batch(const known_problem *known, size_t i, size_t j, double eta, double chance,
                      const double *tensor, double *next)
{
    const double *u = known->cells + 2 * i;
    const double *v = known->cells + 2 * j;
    for (size_t entry = 0; entry < 256; entry++) {
        double term = chance * tensor[entry % 16];
        for (size_t bit = 0; bit < 4; bit++) {
            size_t row = entry >> (4 + bit) & 1;
            size_t column = entry >> bit & 1;
            term *= (row == column) - eta * (u[row] * u[column] + v[row] * v[column]) / 2;
        }
        next[entry / 16] += term;
    }
}

/* log lambda(4) for a chain of three states and b = 2, by following E x⊗x⊗x⊗x over every batch. */
static double enumerated_rate(const known_problem *known)
{
    double tensor[3][16] = {{1}};
    double sum = 0;
    for (int step = 0; step < 600; step++) {
        double next[3][16] = {{0}};
        for (size_t move = 0; move < 9; move++) {
            for (size_t batch = 0; batch < 9; batch++) {
                add_batch(known, batch / 3, batch % 3, known->schedule.steps[move % 3],
                          known->schedule.transitions[move] / 9, tensor[move / 3], next[move % 3]);
            }
        }
        double norm = next[0][0] + next[1][0] + next[2][0];
        for (size_t i = 0; i < 48; i++) {
            tensor[i / 16][i % 16] = next[i / 16][i % 16] / norm;
        }
        sum += step >= 597 ? log(norm) : 0;
    }
    return sum / 3;
}

TEST(steps_that_do_not_commute_match_every_batch_enumerated)
{
    known_problem known = {.d = 2, .b = 2, .rows = 3, .cells = (double[]){1, 0.2, -0.4, 0.9, 1, 1}};
    known.schedule = (known_schedule){KNOWN_MATRIX, 3, .steps = {0.3, 2.5, 1.1},
                                      .transitions = {0.1, 0.8, 0.1, 0, 0.3, 0.7, 0.9, 0.1, 0}};
    assert_near(even_rate(&known, 4), enumerated_rate(&known), 1e-11);
    memcpy(known.schedule.transitions, (double[]){0, 1, 0, 0, 0, 1, 1, 0, 0}, 9 * sizeof(double));
    known.schedule.law = KNOWN_CYCLE;
    assert_near(even_rate(&known, 4), enumerated_rate(&known), 1e-11);
}

/* The cells as they are handed over, against the axes that they were written from. */
TEST(drawn_problems_are_valid_and_cross_at_their_alpha)
{
    size_t crossings = 0;
    for (unsigned long seed = 0; seed < 150; seed++) {
        known_problem known = known_draw(seed);
        alphacalc_problem *problem = known_pose(&known);
        assert_int_equal(alphacalc_validate(problem), ALPHACALC_OK);
        alphacalc_free(problem);
        if (known.d <= 4 && known.alpha > 2 && known.schedule.law != KNOWN_LONG_CYCLE) {
            size_t below = known.alpha > 4 ? 4 : 2;
            assert_true(even_rate(&known, below) < 0);
            assert_true(known.alpha >= 6 || even_rate(&known, below + 2) > -1e-9);
            crossings++;
        }
        known_free(&known);
    }
    assert_true(crossings >= 40);
}

static known_verdict verdict(alphacalc_status truth, alphacalc_status status, double alpha,
                             double seconds)
{
    known_outcome outcome = {status, {alpha, 0.1}, .seconds = seconds};
    known_judge(&(known_problem){.status = truth, .alpha = 4, .rho = NAN}, 5, &outcome);
    return outcome.verdict;
}

static known_outcome bracketed(alphacalc_status truth, double low, double high)
{
    known_outcome outcome = {ALPHACALC_INACCURATE, .alpha_bracket = {low, high},
                             .rho_bracket = {-2, low}};
    known_judge(&(known_problem){.status = truth, .alpha = 4, .rho = -1}, 5, &outcome);
    return outcome;
}

TEST(brackets_must_hold_the_truth)
{
    assert_int_equal(bracketed(ALPHACALC_OK, 2, 5).verdict, KNOWN_UNANSWERED);
    assert_int_equal(bracketed(ALPHACALC_OK, 2, 3.9).verdict, KNOWN_WRONG);
    assert_int_equal(bracketed(ALPHACALC_OK, NAN, 5).verdict, KNOWN_WRONG);
    assert_int_equal(bracketed(ALPHACALC_LIGHT, 2, INFINITY).verdict, KNOWN_UNANSWERED);
    assert_int_equal(bracketed(ALPHACALC_LIGHT, 2, 1e9).verdict, KNOWN_WRONG);
    assert_int_equal(bracketed(ALPHACALC_UNSTABLE, 0, 2).verdict, KNOWN_UNANSWERED);
    assert_int_equal(bracketed(ALPHACALC_UNSTABLE, 0.1, 2).verdict, KNOWN_WRONG);
    assert_int_equal(bracketed(ALPHACALC_OK, 2, 5).rho_verdict, KNOWN_UNANSWERED);
    assert_int_equal(bracketed(ALPHACALC_OK, -1.5, 5).rho_verdict, KNOWN_WRONG);
    assert_false(bracketed(ALPHACALC_OK, 2, INFINITY).loose);
    assert_true(bracketed(ALPHACALC_OK, 0, 5).loose);
    assert_true(bracketed(ALPHACALC_UNSTABLE, 0, 5).loose);
}

TEST(the_judge_keeps_the_rule)
{
    assert_int_equal(verdict(ALPHACALC_OK, ALPHACALC_OK, 4.09, 1), KNOWN_WITHIN);
    assert_int_equal(verdict(ALPHACALC_OK, ALPHACALC_OK, 3.85, 1), KNOWN_OUTSIDE);
    assert_int_equal(verdict(ALPHACALC_OK, ALPHACALC_OK, 4.21, 9), KNOWN_WRONG);
    assert_int_equal(verdict(ALPHACALC_OK, ALPHACALC_OK, NAN, 1), KNOWN_WRONG);
    assert_int_equal(verdict(ALPHACALC_OK, ALPHACALC_OK, 4, 9), KNOWN_UNANSWERED);
    assert_int_equal(verdict(ALPHACALC_OK, ALPHACALC_UNSTABLE, NAN, 1), KNOWN_WRONG);
    assert_int_equal(verdict(ALPHACALC_LIGHT, ALPHACALC_OK, 4, 1), KNOWN_WRONG);
    assert_int_equal(verdict(ALPHACALC_LIGHT, ALPHACALC_LIGHT, NAN, 1), KNOWN_WITHIN);
    assert_int_equal(verdict(ALPHACALC_UNSTABLE, ALPHACALC_BORDERLINE, NAN, 1), KNOWN_UNANSWERED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_computed_elsewhere),
        cmocka_unit_test(flat_spectra_match_the_quadrature),
        cmocka_unit_test(the_two_methods_agree_on_rotated_axes),
        cmocka_unit_test(steps_that_do_not_commute_match_every_batch_enumerated),
        cmocka_unit_test(drawn_problems_are_valid_and_cross_at_their_alpha),
        cmocka_unit_test(brackets_must_hold_the_truth),
        cmocka_unit_test(the_judge_keeps_the_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
