/* `tail` and `forecast`, as the command shows them. tests/law checks their numbers. */
#include "cli/run.h"

#include <string.h>

#define FIRST_ROW "tail --d 20 --b 4 --eta 0.32"

static void write_table(void)
{
    write_file("table.csv", "x,z,y\n1,0,2\n2,1,3\n-1,3,0\n0.5,-2,4\n3,1,1\n-2,-1,2.5\n");
}

TEST(tail_opens_with_a_sentence_and_gives_every_key)
{
    const char *opening = "The loss is above 900 times its best on 1 step in 43; the first such "
                          "spike comes after about\n2,200 steps";
    assert_memory_equal(shell("alphacalc " FIRST_ROW " --spike 900").out, opening, strlen(opening));
    ran result = shell("alphacalc tail " HEADLINE
                       " --above 20 --spike 401,0.5 --iterations 1000 --format json");
    assert_int_equal(result.code, 0);
    assert_near(number_at(result.json, "alpha"), 2.721215195, 1e-9);
    assert_near(log(number_at(result.json, "constant")), number_at(result.json, "log_constant"),
                1e-14);
    assert_near(number_at(result.json, "constant"), 19.242256, 4e-5);
    assert_near(number_at(result.json, "quantiles.3.share"), 0.9999, 0);
    assert_near(number_at(result.json, "levels.0.loss_ratio"), 401, 0);
    assert_near(number_at(result.json, "levels.1.distance"), 20, 1e-14);
    assert_near(number_at(result.json, "levels.1.probability"), 5.4573468e-3, 2e-8);
    assert_near(number_at(result.json, "levels.1.wait"), number_at(result.json, "levels.0.wait"),
                1e-6);
    assert_near(number_at(result.json, "levels.0.risk"), 0.25693, 0.0045);
    assert_true(json_is_null(member(result.json, "levels.2.distance")));
    assert_near(number_at(result.json, "levels.2.probability"), 1, 0);
    assert_true(json_is_false(member(result.json, "sampled")));
}

TEST(the_noise_and_the_features_only_set_the_unit)
{
    ran result = shell("alphacalc tail --d 20 --b 4 --eta 0.04 --loss mse --sigma 2 --noise 6 "
                       "--above 90 --format json");
    assert_near(number_at(result.json, "constant"), 9 * 21.256909, 1e-4);
    assert_near(number_at(result.json, "levels.0.probability"), 0.023341799, 3e-8);
    assert_near(number_at(result.json, "levels.0.loss_ratio"), 901, 1e-12);
    assert_null(member(result.json, "levels.0.risk"));
}

TEST(a_level_beyond_the_mesh_follows_the_power_law_or_is_bounded)
{
    ran result =
        shell("alphacalc " FIRST_ROW " --above 1e40,1e300 --iterations 1e15 --format json");
    assert_int_equal(result.code, 0);
    assert_near(number_at(result.json, "levels.0.probability"), 21.256909e-80, 3e-85);
    assert_true(json_is_null(member(result.json, "levels.0.wait")));
    assert_true(number_at(result.json, "levels.0.wait_low") > 1e78);
    assert_true(number_at(result.json, "levels.1.probability_high") < 1e-300);
}

TEST(what_a_sample_did_not_see_is_bounded_or_said_to_be_extrapolated)
{
    ran result =
        shell("alphacalc " FIRST_ROW " --method mc --samples 4e6 --above 1e5 --format json");
    assert_true(json_is_true(member(result.json, "levels.0.extrapolated")));
    assert_near(number_at(result.json, "levels.0.probability"), 2.1256909e-9,
                number_at(result.json, "levels.0.probability_error"));
    assert_contains(shell("alphacalc " FIRST_ROW " --method mc --samples 4e6 --above 1e5").out,
                    "extrapolated");
    result = shell("alphacalc tail --d 20 --b 4 --eta 0.1 --method mc --samples 1e5 --spike 100 "
                   "--format json");
    assert_int_equal(result.code, 0);
    assert_true(json_is_null(member(result.json, "levels.0.probability")));
    assert_true(number_at(result.json, "levels.0.probability_high") < 0.01);
    assert_true(json_is_null(member(result.json, "constant")));
}

static void assert_within(json_t *json, const char *low, const char *high, double truth)
{
    assert_true(number_at(json, low) <= truth);
    assert_true(json_is_null(member(json, high)) || number_at(json, high) >= truth);
}

/* A chain that is slower than the iterate, and a start from which nearly every run is above the
 * level.
 */
TEST(a_sampled_wait_allows_for_the_runs_that_take_long)
{
    static const char *const lines[] = {
        "--schedule markov --p 1e-4 --steps 0.1,0.31 --spike 100 --iterations 5000",
        "--eta 0.3 --start 100 --above 58 --iterations 5000"};
    for (size_t i = 0; i < LENGTH(lines); i++) {
        ran solved = shell("alphacalc tail --d 20 --b 4 %s --format json", lines[i]);
        double wait = (number_at(solved.json, "levels.0.wait_low") +
                       number_at(solved.json, "levels.0.wait_high")) /
                      2;
        double risk = number_at(solved.json, "levels.0.risk_low");
        ran sampled = shell(
            "alphacalc tail --d 20 --b 4 %s --method mc --samples 1e6 --format json", lines[i]);
        assert_within(sampled.json, "levels.0.wait_low", "levels.0.wait_high", wait);
        assert_true(number_at(sampled.json, "levels.0.risk_high") >= risk);
        assert_true(number_at(sampled.json, "levels.0.risk_low") <= risk + 0.01);
    }
}

/* The second feature has 4e-6 of the variance, and nearly all of the loss's noise. */
TEST(a_slow_axis_with_large_residuals_keeps_the_loss_from_settling)
{
    ran result = shell(
        "awk 'BEGIN { print \"a,b,y\"; for (i = 0; i < 5000; i++) print 1, 0, i %% 2 / 50; "
        "print 0, 0.1, 50; print 0, 0.1, -50 }' | tr ' ' , >slow.csv && alphacalc tail --data "
        "slow.csv --target y --b 8 --eta 0.2 --spike 1.0005 --budget 1 --format json");
    assert_int_equal(result.code, 3);
    assert_near(number_at(result.json, "levels.0.probability_high"), 1, 0);
}

TEST(an_exact_step_leaves_a_loss_of_zero)
{
    write_file("one.csv", "a,b,y\n1,2,3\n");
    ran result =
        shell("alphacalc forecast --data one.csv --target y --b 1 --eta 0.2 --iterations 3");
    assert_int_equal(result.code, 0);
    assert_null(strstr(result.out, "nan"));
}

TEST(an_unstable_setting_has_no_law_but_a_forecast)
{
    ran result = shell("alphacalc tail --d 20 --b 4 --eta 3 --above 5 --format json");
    assert_int_equal(result.code, 0);
    assert_string_equal(text_at(result.json, "status"), "unstable");
    assert_true(json_is_null(member(result.json, "levels.0.probability")));
    assert_contains(shell("alphacalc tail --d 20 --b 4 --eta 3").out, "no stationary law");
    /* E |x|^2 = 45 (51.25^k - 1) / 50.25 */
    result = shell(
        "alphacalc forecast --d 20 --b 4 --eta 3 --iterations 400 --samples 100 --format json");
    assert_int_equal(result.code, 0);
    assert_near(number_at(result.json, "curve.0"), 23, 1e-12);
    assert_true(json_is_null(member(result.json, "final_loss")));
    assert_near(number_at(result.json, "log_final_loss"), 400 * log(51.25) + log(22.5 / 50.25),
                1e-9);
    assert_true(json_is_true(member(result.json, "rests_on_rare_runs")));
    result = shell("alphacalc forecast --d 20 --b 4 --eta 3 --iterations 400 --samples 100");
    assert_contains(result.out, "The mean rests on rare runs");
    assert_null(strstr(result.out, "nan"));
}

TEST(a_table_has_a_level_of_one_kind_and_one_answer_on_any_threads)
{
    write_table();
    const char *line =
        "--data table.csv --target y --intercept --b 2 --eta 0.1 --spike 1.5 --format json";
    ran result = shell("alphacalc tail %s --above 1 --samples 1e5", line);
    assert_int_equal(result.code, 0);
    assert_true(json_is_null(member(result.json, "levels.0.loss_ratio")));
    assert_true(json_is_null(member(result.json, "levels.1.distance")));
    assert_null(member(result.json, "input.noise"));
    assert_int_equal(shell("for c in 'tail --samples 1e5' 'forecast --iterations 30'; do "
                           "alphacalc $c %s --threads 1 >one && alphacalc $c %s --threads 3 | cmp "
                           "- one || exit 1; done",
                           line, line)
                         .code,
                     0);
    result = shell("alphacalc forecast %s --iterations 3", line);
    assert_near(number_at(result.json, "starting_loss"), 36.25 / 12, 1e-13);
    assert_int_equal(json_array_size(member(result.json, "band_high")), 3);
}

TEST(a_list_runs_once_and_csv_has_a_row_for_each_step)
{
    ran result = shell("alphacalc forecast --d 2 --b 1 --steps 0.5,0.25 --durations 1,2 --format "
                       "csv | cut -d, -f1-3");
    assert_string_equal(result.out, "step,stepsize,curve\n1,0.5,0.75\n2,0.25,0.75\n3,0.25,0.75\n");
}

TEST(both_answer_for_many_problems)
{
    write_file("cases.csv", "name,eta,spike,iterations\nfirst,0.32,901 5,1000\nwild,3,2,10\n");
    ran result = shell("alphacalc tail --d 20 --b 4 --cases cases.csv --format json");
    assert_near(number_at(result.json, "0.levels.0.probability"), 0.023341799, 3e-8);
    assert_string_equal(text_at(result.json, "1.status"), "unstable");
    assert_string_equal(
        shell("alphacalc forecast --d 20 --b 4 --cases cases.csv --samples 50 --format csv | wc -l")
            .out,
        "4\n");
    result = shell("alphacalc forecast --d 20 --b 4 --vary iterations=2,5 --format json");
    assert_int_equal(json_array_size(member(result.json, "1.curve")), 5);
}

TEST(a_spent_budget_gives_what_is_known)
{
    ran result = shell(
        "alphacalc forecast --d 20 --b 4 --iterations 2e5 --spike 1e9 --budget 0.2 --format json");
    assert_int_equal(result.code, 3);
    assert_string_equal(text_at(result.json, "status"), "inaccurate");
    assert_near(number_at(result.json, "curve.0"), 0.70736, 1e-12);
    assert_true(json_is_null(member(result.json, "median.199999")));
    assert_near(number_at(result.json, "levels.0.risk_high"), 1, 0);
    result = shell("alphacalc tail --schedule cosine --levels 100 --d 20 --b 4 --above 9 --budget "
                   "0.01 --format json");
    assert_int_equal(result.code, 3);
    assert_contains(result.err, "budget");
}

TEST(both_draw_a_figure)
{
    if (shell("type gnuplot").code != 0) {
        skip();
    }
    assert_contains(shell("alphacalc " FIRST_ROW " --plot a.svg >/dev/null && cat a.svg").out,
                    "power law");
    ran result =
        shell("alphacalc forecast --d 2 --b 1 --eta 9 --iterations 400 --samples 400 --plot b.svg "
              ">/dev/null && "
              "grep -o -e median -e '99%% of runs' -e '>stepsize' b.svg | sort -u | wc -l");
    assert_string_equal(result.out, "3\n");
}

TEST(bad_input_names_its_cause)
{
    static const char *const lines[][2] = {
        {"tail --d 2 --b 1 --above 0", "--above takes up to 100 distances above 0"},
        {"forecast --d 2 --b 1 --iterations 5 --spike 3,-1", "--spike takes"},
        {"tail --data table.csv --b 1", "--target"},
        {"forecast --data table.csv --b 1 --iterations 5", "--target"},
        {"forecast --data table.csv --target y --b 1 --iterations 5 --start 2",
         "--start has no use"},
        {"forecast --d 2 --b 1", "needs --iterations"},
        {"forecast --d 2 --b 1 --iterations 1e9", "1e7 steps"},
        {"forecast --d 2 --b 1 --iterations 5 --above 1", "it belongs to: tail"},
        {"forecast --d 2 --b 1 --iterations 5 --noise 1e-200", "past the limit"},
        {"tail --d 2 --b 1 --noise 0", "--noise is 0"},
        {"tail --d 2 --b 1 --vary eta=0.1,0.2 --plot a.svg", "conflicts with --vary"},
    };
    write_table();
    for (size_t i = 0; i < LENGTH(lines); i++) {
        ran result = shell("alphacalc %s", lines[i][0]);
        assert_int_equal(result.code, 2);
        assert_string_equal(result.out, "");
        assert_contains(result.err, lines[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tail_opens_with_a_sentence_and_gives_every_key),
        cmocka_unit_test(the_noise_and_the_features_only_set_the_unit),
        cmocka_unit_test(a_level_beyond_the_mesh_follows_the_power_law_or_is_bounded),
        cmocka_unit_test(what_a_sample_did_not_see_is_bounded_or_said_to_be_extrapolated),
        cmocka_unit_test(a_sampled_wait_allows_for_the_runs_that_take_long),
        cmocka_unit_test(a_slow_axis_with_large_residuals_keeps_the_loss_from_settling),
        cmocka_unit_test(an_exact_step_leaves_a_loss_of_zero),
        cmocka_unit_test(an_unstable_setting_has_no_law_but_a_forecast),
        cmocka_unit_test(a_table_has_a_level_of_one_kind_and_one_answer_on_any_threads),
        cmocka_unit_test(a_list_runs_once_and_csv_has_a_row_for_each_step),
        cmocka_unit_test(both_answer_for_many_problems),
        cmocka_unit_test(a_spent_budget_gives_what_is_known),
        cmocka_unit_test(both_draw_a_figure),
        cmocka_unit_test(bad_input_names_its_cause),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
