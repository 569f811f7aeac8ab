/* The stationary law of isotropic data, as it is solved. */
#include "law/moments.h"
#include "law/settings.h"
#include "support/reference.h"
#include "support/sgd.h"

#include <gsl/gsl_statistics_double.h>

enum { SETTINGS = 16 };

static void check_row(const reference_row *row)
{
    found_law found;
    find_law(row->problem, alphacalc_get(row->problem, "above")->values, 1, &found);
    assert_int_equal(found.status, ALPHACALC_OK);
    const law_level *level = &found.levels[0];
    double probability = reference_number(row, "probability");
    assert_near(found.law.log_constant.at.value, log(reference_number(row, "constant")),
                row->tolerance);
    assert_near(level->probability.at.value, probability, row->tolerance * probability);
    assert_true(found.law.log_constant.at.error <= 1e-6);
    assert_true(level->probability.at.error <= 1e-6 * probability);
    if (reference_text(row, "wait")) {
        assert_near(level->wait.at.value, reference_number(row, "wait"),
                    reference_number(row, "wait_error"));
        assert_near(level->risk.at.value, reference_number(row, "risk"),
                    reference_number(row, "risk_error"));
    }
}

TEST(the_reference_rows_are_met)
{
    assert_int_equal(each_reference_row("law.csv", check_row), 10);
}

TEST(the_constant_has_its_closed_form_at_an_even_alpha)
{
    int checked = 0;
    for (unsigned long seed = 0; seed < SETTINGS; seed++) {
        char words[256];
        int n = 1 + (int)(seed / 3 % 4);
        alphacalc_problem *problem = draw_setting(seed, 100, 2 * n, words);
        found_law found;
        if (problem) {
            find_law(problem, NULL, 0, &found);
            assert_int_equal(found.status, ALPHACALC_OK);
            assert_covers(found.law.log_constant.at, exact_log_constant(problem, n), 2e-7);
            alphacalc_free(problem);
            checked++;
        }
    }
    assert_in_range(checked, SETTINGS - 2, SETTINGS);
}

TEST(the_law_has_its_rational_moments)
{
    int checked = 0;
    for (unsigned long seed = 100; seed < 100 + SETTINGS / 2; seed++) {
        char words[256];
        int n = 1 + (int)(seed % 3);
        alphacalc_problem *problem = draw_setting(seed, 100, 5.3 * n + 2, words);
        if (problem) {
            double moment = solved_moment(problem, n);
            assert_near(moment, exact_moment(problem, n), 1e-6 * moment);
            alphacalc_free(problem);
            checked++;
        }
    }
    assert_in_range(checked, SETTINGS / 2 - 1, SETTINGS / 2);
}

TEST(quantiles_and_the_onset_are_where_the_chances_say)
{
    for (unsigned long seed = 200; seed < 204; seed++) {
        char words[256];
        alphacalc_problem *problem = draw_setting(seed, 30, 0.7 + 1.6 * (double)(seed % 4), words);
        found_law found;
        found_law again;
        find_law(problem, NULL, 0, &found);
        const stationary_law *law = &found.law;
        double levels[] = {law->quantiles[OF_DISTANCE][0].at.value,
                           law->quantiles[OF_DISTANCE][3].at.value, law->onset.at.value};
        find_law(problem, levels, LENGTH(levels), &again);
        assert_near(again.levels[0].probability.at.value, 0.5, 1e-6);
        assert_near(again.levels[1].probability.at.value, 1e-4, 2e-10);
        double power = exp(law->log_constant.at.value - law->alpha.value * log(levels[2]));
        assert_near(fabs(again.levels[2].probability.at.value / power - 1), 0.1, 1e-4);
        double r = levels[0] * problem->setting.sigma / problem->setting.noise;
        assert_covers(law->quantiles[OF_LOSS][0].at, 1 + square(r), 1e-12);
        alphacalc_free(problem);
    }
}

/* Row by row, with none of the reductions; from a start above the level too. */
TEST(real_sgd_waits_as_long)
{
    enum { RUNS = 20000, ITERATIONS = 11 };
    static const double starts[] = {0, 1.5, 4};
    static const double steps[] = {0.12, 0.03, 0.2};
    static double waits[RUNS];
    sgd_data data = {.d = 3, .b = 2, .noise = 2, .sigma = 1.5};
    double level = 2;
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 5, 0);
    for (size_t k = 0; k < LENGTH(starts); k++) {
        double risk = 0;
        for (size_t run = 0; run < RUNS; run++) {
            double x[3] = {starts[k]};
            size_t taken = 0;
            do {
                sgd_step(&data, generator, steps[taken++ % LENGTH(steps)], x, 1);
            } while (sgd_length(x, 3) <= level);
            waits[run] = (double)taken;
            risk += (double)(taken <= ITERATIONS) / RUNS;
        }
        alphacalc_problem *problem =
            problem_from("d=3 b=2 noise=2 sigma=1.5 steps=0.12,0.03,0.2 start=%g iterations=%d",
                         starts[k], ITERATIONS);
        found_law found;
        find_law(problem, &level, 1, &found);
        assert_int_equal(found.status, ALPHACALC_OK);
        assert_covers(found.levels[0].wait.at, gsl_stats_mean(waits, 1, RUNS),
                      3.5 * gsl_stats_sd(waits, 1, RUNS) / sqrt(RUNS));
        assert_covers(found.levels[0].risk.at, risk, 3.5 * sqrt(risk * (1 - risk) / RUNS));
        alphacalc_free(problem);
    }
}

/* The stepsize walks in the interval itself, and not on the library's nodes. */
TEST(real_sgd_on_a_walk_waits_as_long)
{
    enum { RUNS = 20000 };
    static double waits[RUNS];
    sgd_data data = {.d = 3, .b = 2, .noise = 1, .sigma = 1};
    double level = 2;
    random_stream stream;
    gsl_rng *generator = random_start(&stream, 6, 0);
    for (size_t run = 0; run < RUNS; run++) {
        double x[3] = {0};
        double eta = 0.1 + 0.8 * gsl_rng_uniform(generator);
        while (sgd_length(x, 3) <= level) {
            waits[run]++;
            sgd_step(&data, generator, eta, x, 1);
            eta = 0.1 + fabs(remainder(eta - 0.1 + gsl_ran_gaussian(generator, 0.2), 1.6));
        }
    }
    alphacalc_problem *problem = problem_from("d=3 b=2 schedule=walk eta=0.5 range=0.4 stride=0.2");
    found_law found;
    find_law(problem, &level, 1, &found);
    assert_int_equal(found.status, ALPHACALC_OK);
    assert_covers(found.levels[0].wait.at, gsl_stats_mean(waits, 1, RUNS),
                  3.5 * gsl_stats_sd(waits, 1, RUNS) / sqrt(RUNS));
    alphacalc_free(problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_rows_are_met),
        cmocka_unit_test(the_constant_has_its_closed_form_at_an_even_alpha),
        cmocka_unit_test(the_law_has_its_rational_moments),
        cmocka_unit_test(quantiles_and_the_onset_are_where_the_chances_say),
        cmocka_unit_test(real_sgd_waits_as_long),
        cmocka_unit_test(real_sgd_on_a_walk_waits_as_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
